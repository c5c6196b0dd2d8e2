"""Text normalisation: numbers, units, signs, dates and times become words before any voice gets them."""

"""The schedule's grammar: days, dates and times as people type them."""

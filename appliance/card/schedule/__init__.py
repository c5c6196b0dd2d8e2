"""The card's times, days and dates, read with `language/timing`. What could mean two things is refused."""

"""One module for each format that a form may come in. Each fills a `Draft`."""

"""The store, the memory, the timeline and the reports."""

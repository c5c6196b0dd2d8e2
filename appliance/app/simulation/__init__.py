"""A simulated patient in a simulated room."""

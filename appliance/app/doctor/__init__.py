"""`bedside doctor`: each part tried for real, with a cure for each failure."""

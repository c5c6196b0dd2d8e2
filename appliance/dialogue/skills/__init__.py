"""One module for each thing that the device does."""

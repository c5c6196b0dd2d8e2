"""What the device knows of a patient: keep, recall, correct, forget."""

"""What the patient confides: talking it over with them, and passing it on."""

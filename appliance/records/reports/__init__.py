"""What the clinician gets."""

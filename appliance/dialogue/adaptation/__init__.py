"""Learning how this patient is best spoken to."""

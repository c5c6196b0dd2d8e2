"""Text to route, value, urgency and affect."""

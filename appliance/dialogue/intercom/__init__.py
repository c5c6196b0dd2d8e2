"""Who may speak with the patient over the intercom, and the life of one such call."""

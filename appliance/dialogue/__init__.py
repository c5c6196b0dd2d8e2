"""The session, its questions, the interview frame, the skills, and how the device speaks."""

"""The sound card, echo, recognition, voices, and the speaker's print."""

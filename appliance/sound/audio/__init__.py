"""The sound card, echo cancelling, speech detection and playback."""

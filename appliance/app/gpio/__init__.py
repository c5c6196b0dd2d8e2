"""The call button, the mute switch, the light and the shutdown button."""

"""The language packs, and text to meaning and back."""

"""One data pack a language."""

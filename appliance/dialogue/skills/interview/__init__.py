"""Asking a form."""

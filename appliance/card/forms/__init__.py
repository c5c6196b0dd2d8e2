"""Questionnaires as people write them."""

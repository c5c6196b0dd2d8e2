"""Fetching, converting and verifying models."""

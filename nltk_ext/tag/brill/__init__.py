"""Brill's transformation-based tagger."""

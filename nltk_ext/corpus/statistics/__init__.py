"""Statistics of tagged text, and searches in it."""

"""Models as the bytes of a file, and back."""

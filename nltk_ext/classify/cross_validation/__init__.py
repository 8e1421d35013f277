"""Cross-validating a counted classifier while reading each document only once."""

"""Putting corpora where NLTK finds them."""

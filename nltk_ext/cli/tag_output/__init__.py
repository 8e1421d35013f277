"""What `nltk-ext tag` writes."""

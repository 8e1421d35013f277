"""NLTK's decision tree. `stumps` chooses what each node tests, and `growing` makes the nodes."""

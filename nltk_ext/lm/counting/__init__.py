"""From sentences to the counts of their n-grams."""

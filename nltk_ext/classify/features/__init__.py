"""From documents to the counts of their features."""

"""Classifiers that add up a weight for each feature."""

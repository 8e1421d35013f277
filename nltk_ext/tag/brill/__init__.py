"""Brill's transformation-based tagger. Start at `learner.py`, which has the training loop."""

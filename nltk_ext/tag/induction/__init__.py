"""Learning a constraint grammar, for `ConstraintTagger.train`. Start at `learner.py`."""

"""From words and their Penn tags to the columns of Universal Dependencies' English treebanks.

`upos.py` has the parts of speech, `features.py` the features, and `annotation.py` the lemmas and
the whole row.
"""

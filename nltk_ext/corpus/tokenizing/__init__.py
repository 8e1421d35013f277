"""Raw text to sentences and words, with nothing to download.

`lines.py` finds the lines that belong together, `sentences.py` divides them, and `words.py` divides
each sentence with the rules of NLTK's that `treebank.py` applies. `first_release.py` is only for
the models that were trained before these.
"""

"""A tagger that gives whole readings: a lemma, a part of speech and features.

tagger.py       the public class; start here
lexicon.py      stage 1: the tags that a word may have, with the evidence for each
ranking.py      its kernel, which adds the evidence up and keeps the likeliest tags
tagset.py       a whole tag as its parts
features.py     what the weights can ask about a word, its neighbours and the evidence
crf.py          stage 2: scoring, decoding and learning
edits.py        how a word's spelling differs from its lemma's
lemmas.py       stage 3: the lemmas that a word may have, once it has its tag
training.py     the examples from which the weights are learned
explanation.py  the weights that decided a word, in words
"""

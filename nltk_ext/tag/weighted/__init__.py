"""The tagger of weighted constraints, and the averaged perceptron that trains it.

    score(tag) = Σ weight(feature, tag), over the features of the word in its sentence

An attribute is a property of one word, such as its last two letters. A template tests attributes
of up to three nearby words, and a feature is a template with the values that it found. A feature,
a tag and their weight make a constraint, which is the name that users see.
"""

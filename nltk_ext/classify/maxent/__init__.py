"""NLTK's maximum entropy classifier, which is multinomial logistic regression.

    P(label | featureset) ∝ 2 ^ Σ weight(f) × f(featureset, label), over the joint features f

An encoding of NLTK's says what the joint features are. `encodings` puts those of the training data
in a matrix, and `training` has the solver of `classify.linear` find their weights.
"""

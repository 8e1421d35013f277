"""The hidden Markov model: P(tags, words) = Π P(tag | the tags before) × P(word | tag).

`tag_model` learns the transitions, `transitions` stores their logarithms, and `emissions` gives
P(word | tag). `decoding.viterbi` multiplies the two to find the likeliest tags.
"""

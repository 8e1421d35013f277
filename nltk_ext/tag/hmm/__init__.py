"""The hidden Markov model: P(tags, words) = Π P(tag | the tags before) × P(word | tag).

`tag_model` learns the transitions, `transitions` stores their logarithms, and `emissions` gives
P(word | tag). `decoding.viterbi` multiplies the two to find the likeliest tags. `working` makes
the Viterbi, forward and backward tables.

A bigram model can also be given as `tables`, or be learned from untagged text in `unsupervised`.
Either makes a `table_tagger`, whose algorithms on matrices are in `bigram_search` and `baum_welch`.
"""

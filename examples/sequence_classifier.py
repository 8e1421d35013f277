"""Tagging as classifying: one word at a time, then with the tags already chosen, then all at once.

The first two steps are listings of the NLTK book's chapter 6: the tagger that sees the word before,
and the consecutive one that also sees its tag.
"""

import nltk
from nltk.corpus import brown

from nltk_ext.classify import NaiveBayesClassifier
from nltk_ext.evaluate import compare, evaluate, split_data
from nltk_ext.tag import WeightedConstraintTagger

news = list(brown.tagged_sents(categories="news"))


def alone(words, i, history):
    """The book's features: three endings, and the word before."""
    endings = {f"last {n}": words[i][-n:] for n in (1, 2, 3)}
    return {**endings, "previous word": words[i - 1] if i else "<START>"}


def with_history(words, i, history):
    return {**alone(words, i, history), "previous tag": history[-1] if i else "<START>"}


def with_the_word(words, i, history):
    return {**with_history(words, i, history), "word": words[i].lower()}


labeled = [
    (alone(words, i, ()), tag)
    for sentence in news
    for words in [nltk.untag(sentence)]
    for i, (_, tag) in enumerate(sentence)
]
tenth = len(labeled) // 10
classifier = NaiveBayesClassifier.train(labeled[tenth:])
print("The book's figure:", evaluate(classifier, labeled[:tenth]).accuracy)

# NLTK's ClassifierBasedTagger goes from left to right, and gives the features its own earlier tags.
train, test, _ = split_data(news, dev=500, test=2500)  # a part of the news, to be quick
taggers = {
    features.__name__: nltk.ClassifierBasedTagger(features, train, NaiveBayesClassifier.train)
    for features in (alone, with_history, with_the_word)
}
# Such a tagger can never take a choice back. Viterbi's algorithm weighs whole sequences, and
# weights learnt from errors do not count overlapping features twice.
taggers["whole sequences"] = WeightedConstraintTagger.train(train)
table = compare(taggers, test, known=train)
print(f"\n{table}")

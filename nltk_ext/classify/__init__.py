"""Naive Bayes classifiers for featuresets, token lists and strings, as NLTK classifiers."""

from nltk_ext.classify.categorical import NaiveBayesClassifier
from nltk_ext.classify.features.tokenizer import tokenize
from nltk_ext.classify.language_models import LanguageModelClassifier
from nltk_ext.classify.linear.explanation import Explanation
from nltk_ext.classify.matrices import Vectorizer
from nltk_ext.classify.naive_bayes import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
)
from nltk_ext.classify.nbsvm import NBSVMClassifier

__all__ = [
    "BernoulliNBClassifier",
    "ComplementNBClassifier",
    "Explanation",
    "LanguageModelClassifier",
    "MultinomialNBClassifier",
    "NBSVMClassifier",
    "NaiveBayesClassifier",
    "Vectorizer",
    "tokenize",
]

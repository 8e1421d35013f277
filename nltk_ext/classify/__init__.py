"""Naive Bayes classifiers for featuresets, token lists and strings, as NLTK classifiers."""

from nltk_ext.classify.categorical import NaiveBayesClassifier
from nltk_ext.classify.explanation import Explanation
from nltk_ext.classify.language_models import LanguageModelClassifier
from nltk_ext.classify.maxent.classifier import MaxentClassifier
from nltk_ext.classify.naive_bayes import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
)
from nltk_ext.classify.nbsvm import NBSVMClassifier
from nltk_ext.classify.tree.classifier import DecisionTreeClassifier
from nltk_ext.classify.vectorizer import Vectorizer
from nltk_ext.core.tokenizer import tokenize

__all__ = [
    "BernoulliNBClassifier",
    "ComplementNBClassifier",
    "DecisionTreeClassifier",
    "Explanation",
    "LanguageModelClassifier",
    "MaxentClassifier",
    "MultinomialNBClassifier",
    "NBSVMClassifier",
    "NaiveBayesClassifier",
    "Vectorizer",
    "tokenize",
]

"""Classifiers for featuresets, token lists and strings, with NLTK's interfaces."""

from nltk_ext.classify.adapters import as_estimator
from nltk_ext.classify.best import train_best
from nltk_ext.classify.categorical import NaiveBayesClassifier
from nltk_ext.classify.explanation import Explanation
from nltk_ext.classify.language_models import LanguageModelClassifier
from nltk_ext.classify.maxent.classifier import MaxentClassifier
from nltk_ext.classify.multi_label import LabelProbabilities, MultiLabelClassifier
from nltk_ext.classify.naive_bayes import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
)
from nltk_ext.classify.nbsvm import NBSVMClassifier
from nltk_ext.classify.svm import SVMClassifier
from nltk_ext.classify.tree.classifier import DecisionTreeClassifier
from nltk_ext.classify.vectorizer import Vectorizer
from nltk_ext.core.model_file.pickles import pickle_by_public_name
from nltk_ext.core.tokenizer import tokenize

__all__ = [
    "BernoulliNBClassifier",
    "ComplementNBClassifier",
    "DecisionTreeClassifier",
    "Explanation",
    "LabelProbabilities",
    "LanguageModelClassifier",
    "MaxentClassifier",
    "MultiLabelClassifier",
    "MultinomialNBClassifier",
    "NBSVMClassifier",
    "NaiveBayesClassifier",
    "SVMClassifier",
    "Vectorizer",
    "as_estimator",
    "tokenize",
    "train_best",
]

pickle_by_public_name(__name__, LabelProbabilities)

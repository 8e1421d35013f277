"""Smoothing, Naive Bayes and constraint tagging for NLTK.

The packages, such as `nltk_ext.classify`, and the classes that replace NLTK's, such as
`nltk_ext.NaiveBayesClassifier`, are imported when they are first used.
"""

from nltk_ext.core.errors import (
    ArpaError,
    CorpusError,
    DataFileError,
    DataFileWarning,
    GrammarError,
    InvalidTypeError,
    InvalidValueError,
    MissingExtraError,
    ModelFileError,
    NltkExtError,
    UnsavableError,
)
from nltk_ext.core.model_file.pickles import pickle_by_public_name, restore_result
from nltk_ext.core.preparation import Preparation, Sentence
from nltk_ext.core.saving import load, load_old_pickle, restore_model, save
from nltk_ext.core.table import Table
from nltk_ext.shortcuts import (
    pos_tag,
    pos_tag_sents,
    sent_spans,
    sent_tokenize,
    word_spans,
    word_tokenize,
)

# These stay out of `__all__`, so that `import *` loads nothing heavy. "X as X" exports them.
lazy from nltk_ext import cg as cg
lazy from nltk_ext import classify as classify
lazy from nltk_ext import corpus as corpus
lazy from nltk_ext import distributed as distributed
lazy from nltk_ext import english as english
lazy from nltk_ext import evaluate as evaluate
lazy from nltk_ext import lexicon as lexicon
lazy from nltk_ext import lm as lm
lazy from nltk_ext import probability as probability
lazy from nltk_ext import tag as tag
lazy from nltk_ext.classify import BernoulliNBClassifier as BernoulliNBClassifier
lazy from nltk_ext.classify import ComplementNBClassifier as ComplementNBClassifier
lazy from nltk_ext.classify import DecisionTreeClassifier as DecisionTreeClassifier
lazy from nltk_ext.classify import MaxentClassifier as MaxentClassifier
lazy from nltk_ext.classify import MultinomialNBClassifier as MultinomialNBClassifier
lazy from nltk_ext.classify import NaiveBayesClassifier as NaiveBayesClassifier
lazy from nltk_ext.lm import MLE as MLE
lazy from nltk_ext.lm import AbsoluteDiscountingInterpolated as AbsoluteDiscountingInterpolated
lazy from nltk_ext.lm import KneserNeyInterpolated as KneserNeyInterpolated
lazy from nltk_ext.lm import Laplace as Laplace
lazy from nltk_ext.lm import Lidstone as Lidstone
lazy from nltk_ext.lm import ModifiedKneserNey as ModifiedKneserNey
lazy from nltk_ext.lm import StupidBackoff as StupidBackoff
lazy from nltk_ext.lm import WittenBellInterpolated as WittenBellInterpolated
lazy from nltk_ext.probability import SimpleGoodTuringProbDist as SimpleGoodTuringProbDist
lazy from nltk_ext.tag import BrillTagger as BrillTagger
lazy from nltk_ext.tag import BrillTaggerTrainer as BrillTaggerTrainer
lazy from nltk_ext.tag import HMMTagger as HMMTagger
lazy from nltk_ext.tag import WeightedConstraintTagger as WeightedConstraintTagger

__version__ = "0.1.0"

__all__ = [
    "ArpaError",
    "CorpusError",
    "DataFileError",
    "DataFileWarning",
    "GrammarError",
    "InvalidTypeError",
    "InvalidValueError",
    "MissingExtraError",
    "ModelFileError",
    "NltkExtError",
    "Preparation",
    "Sentence",
    "Table",
    "UnsavableError",
    "load",
    "load_old_pickle",
    "pos_tag",
    "pos_tag_sents",
    "restore_model",
    "restore_result",
    "save",
    "sent_spans",
    "sent_tokenize",
    "word_spans",
    "word_tokenize",
]

pickle_by_public_name(__name__, *(globals()[name] for name in __all__ if name[0].isupper()))

"""Smoothing, Naive Bayes and constraint tagging for NLTK.

The packages, such as `nltk_ext.classify`, and the classes that replace NLTK's, such as
`nltk_ext.NaiveBayesClassifier`, are imported when they are first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
from nltk_ext.shortcuts import pos_tag, pos_tag_sents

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
]

pickle_by_public_name(__name__, *(globals()[name] for name in __all__ if name[0].isupper()))

if TYPE_CHECKING:  # "X as X" tells a type checker that X is exported
    from nltk_ext import cg as cg
    from nltk_ext import classify as classify
    from nltk_ext import corpus as corpus
    from nltk_ext import distributed as distributed
    from nltk_ext import english as english
    from nltk_ext import evaluate as evaluate
    from nltk_ext import lexicon as lexicon
    from nltk_ext import lm as lm
    from nltk_ext import probability as probability
    from nltk_ext import tag as tag
    from nltk_ext.classify import BernoulliNBClassifier as BernoulliNBClassifier
    from nltk_ext.classify import ComplementNBClassifier as ComplementNBClassifier
    from nltk_ext.classify import MultinomialNBClassifier as MultinomialNBClassifier
    from nltk_ext.classify import NaiveBayesClassifier as NaiveBayesClassifier
    from nltk_ext.lm import MLE as MLE
    from nltk_ext.lm import AbsoluteDiscountingInterpolated as AbsoluteDiscountingInterpolated
    from nltk_ext.lm import KneserNeyInterpolated as KneserNeyInterpolated
    from nltk_ext.lm import Laplace as Laplace
    from nltk_ext.lm import Lidstone as Lidstone
    from nltk_ext.lm import ModifiedKneserNey as ModifiedKneserNey
    from nltk_ext.lm import StupidBackoff as StupidBackoff
    from nltk_ext.lm import WittenBellInterpolated as WittenBellInterpolated
    from nltk_ext.probability import SimpleGoodTuringProbDist as SimpleGoodTuringProbDist
    from nltk_ext.tag import BrillTagger as BrillTagger
    from nltk_ext.tag import BrillTaggerTrainer as BrillTaggerTrainer
    from nltk_ext.tag import HMMTagger as HMMTagger
    from nltk_ext.tag import WeightedConstraintTagger as WeightedConstraintTagger
else:
    _PACKAGES = "cg classify corpus distributed english evaluate lexicon lm probability tag".split()
    _REPLACEMENTS = {
        "classify": "NaiveBayesClassifier MultinomialNBClassifier BernoulliNBClassifier "
        "ComplementNBClassifier",
        "lm": "MLE Laplace Lidstone StupidBackoff WittenBellInterpolated "
        "AbsoluteDiscountingInterpolated KneserNeyInterpolated ModifiedKneserNey",
        "probability": "SimpleGoodTuringProbDist",
        "tag": "BrillTagger BrillTaggerTrainer HMMTagger WeightedConstraintTagger",
    }
    _PACKAGE_OF = {
        name: package for package in _REPLACEMENTS for name in _REPLACEMENTS[package].split()
    }

    def __getattr__(name: str) -> Any:
        if name in _PACKAGES:
            return import_module(f"{__name__}.{name}")
        if name in _PACKAGE_OF:
            return getattr(__getattr__(_PACKAGE_OF[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, *_PACKAGES, *_PACKAGE_OF, "__version__"})

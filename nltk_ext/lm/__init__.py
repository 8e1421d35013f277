"""N-gram language models with the interface of `nltk.lm`, and ARPA files."""

from nltk.lm import NgramCounter, Vocabulary

from nltk_ext.lm.additive import MLE, Laplace, Lidstone
from nltk_ext.lm.arpa.model import ArpaModel
from nltk_ext.lm.arpa.reader import load_arpa
from nltk_ext.lm.comparison import adjusted_counts
from nltk_ext.lm.interpolated import (
    AbsoluteDiscountingInterpolated,
    KneserNeyInterpolated,
    ModifiedKneserNey,
    WittenBellInterpolated,
)
from nltk_ext.lm.jelinek_mercer import JelinekMercer
from nltk_ext.lm.katz import KatzBackoff
from nltk_ext.lm.mixture import Mixture
from nltk_ext.lm.stupid_backoff import StupidBackoff

__all__ = [
    "MLE",
    "AbsoluteDiscountingInterpolated",
    "ArpaModel",
    "JelinekMercer",
    "KatzBackoff",
    "KneserNeyInterpolated",
    "Laplace",
    "Lidstone",
    "Mixture",
    "ModifiedKneserNey",
    "NgramCounter",
    "StupidBackoff",
    "Vocabulary",
    "WittenBellInterpolated",
    "adjusted_counts",
    "load_arpa",
]

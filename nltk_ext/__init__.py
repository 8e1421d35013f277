"""Smoothing, Naive Bayes and constraint tagging for NLTK."""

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
from nltk_ext.core.saving import load, load_old_pickle, restore_model, save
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
    "UnsavableError",
    "load",
    "load_old_pickle",
    "pos_tag",
    "pos_tag_sents",
    "restore_model",
    "save",
]

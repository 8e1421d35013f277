"""Taggers that can stand anywhere in an NLTK backoff chain."""

from nltk_ext.tag.backoff import BackoffAdapter, as_backoff
from nltk_ext.tag.brill.tagger import BrillTagger
from nltk_ext.tag.brill.trainer import BrillTaggerTrainer
from nltk_ext.tag.constraint import ConstraintTagger
from nltk_ext.tag.english.tagger import EnglishConstraintTagger
from nltk_ext.tag.graded import GradedLexicon
from nltk_ext.tag.hmm.table_tagger import TableHMMTagger
from nltk_ext.tag.hmm.tag_model import EstimatedModel
from nltk_ext.tag.hmm.tagger import HMMTagger
from nltk_ext.tag.morphological.tagger import MorphologicalTagger
from nltk_ext.tag.weighted.tagger import WeightedConstraintTagger

__all__ = [
    "BackoffAdapter",
    "BrillTagger",
    "BrillTaggerTrainer",
    "ConstraintTagger",
    "EnglishConstraintTagger",
    "EstimatedModel",
    "GradedLexicon",
    "HMMTagger",
    "MorphologicalTagger",
    "TableHMMTagger",
    "WeightedConstraintTagger",
    "as_backoff",
]

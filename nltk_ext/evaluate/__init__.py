"""Experiments: splits, reports, cross-validation, significance and plots, for NLTK's models too."""

from nltk_ext.core.model_file.pickles import pickle_by_public_name
from nltk_ext.evaluate.ambiguity import recall_against_ambiguity
from nltk_ext.evaluate.calibration import calibration_curve
from nltk_ext.evaluate.comparison import Comparison, compare
from nltk_ext.evaluate.cross_validation import CrossValidation, cross_validate
from nltk_ext.evaluate.frequencies import counts_of_counts
from nltk_ext.evaluate.intervals import Interval
from nltk_ext.evaluate.labels import ClassifierReport
from nltk_ext.evaluate.learning import learning_curve
from nltk_ext.evaluate.morphology import MorphologyReport
from nltk_ext.evaluate.multi_label import MultiLabelReport
from nltk_ext.evaluate.partition import Split, split_data
from nltk_ext.evaluate.perplexity import LanguageModelReport
from nltk_ext.evaluate.report import Report
from nltk_ext.evaluate.significance import PairedTest, paired_test
from nltk_ext.evaluate.tagging import TaggerReport
from nltk_ext.evaluate.tasks import evaluate

__all__ = [
    "ClassifierReport",
    "Comparison",
    "CrossValidation",
    "Interval",
    "LanguageModelReport",
    "MorphologyReport",
    "MultiLabelReport",
    "PairedTest",
    "Report",
    "Split",
    "TaggerReport",
    "calibration_curve",
    "compare",
    "counts_of_counts",
    "cross_validate",
    "evaluate",
    "learning_curve",
    "paired_test",
    "recall_against_ambiguity",
    "split_data",
]

pickle_by_public_name(__name__, Interval, Split)

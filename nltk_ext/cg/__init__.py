"""Constraint Grammar: rules in CG-3 syntax that choose among readings. It imports no NLTK."""

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.cg.grammar import Grammar
from nltk_ext.cg.settings import Settings
from nltk_ext.core.model_file.pickles import pickle_by_public_name
lazy from nltk_ext.cg.formats.reading import read_cohorts

__all__ = ["Cohort", "Grammar", "Reading", "Settings", "read_cohorts"]

pickle_by_public_name(__name__, Cohort, Reading, Settings)

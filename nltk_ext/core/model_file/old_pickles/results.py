"""From the attributes of the first release's reports and cross-validations to today's."""

from importlib import import_module
from typing import Any

import numpy as np

from nltk_ext.core.model_file import State

# The private functions that a cross-validation kept as its trainer.
RENAMED_FUNCTIONS = {"_construct": "_construct_tagger", "_fit": "_fit_language_model"}


def convert_report(old: State) -> State:
    """The attributes of a report on a classifier, a tagger or a language model."""
    if "_right" in old:
        old["_is_right"] = old.pop("_right")
        old["_support"] = np.bincount(old["_gold"], minlength=len(old["_ids"]))
        tp, predicted, support = old["_counts"]
        old["_counts"] = np.array([tp, predicted - tp, support - tp])
    if "_text" in old:
        old["_words"], _, old["_offsets"] = old.pop("_text")
    if "_places" in old:
        old["_data_indices"] = old.pop("_places")
    return old


def convert_cross_validation(old: State) -> State:
    """The attributes of a `CrossValidation`, which kept its folds' results pooled."""
    if "_answers" not in old:
        return old
    tasks: Any = import_module("nltk_ext.evaluate.tasks")  # a layer above this one
    pooled = old.pop("_answers")
    task = tasks.CLASSIFICATION if isinstance(pooled, list) else tasks.LANGUAGE_MODELING
    if isinstance(pooled, tuple):
        (words, gold, offsets), *output = pooled
        task, pooled = tasks.TAGGING, (offsets, words, gold, *output)
    old["_fold_names"], old["_fold_indices"] = old.pop("_names"), old.pop("_places")
    results = [task.pool([pooled], indices) for indices in old["_fold_indices"]]
    return old | {"_task": task, "_fold_results": results}

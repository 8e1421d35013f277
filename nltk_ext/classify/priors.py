"""The prior P(c): how likely each label is before the document is read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from nltk.probability import ProbDistI

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

type Priors = Mapping[Any, float] | ProbDistI | str
type ClassWeights = Mapping[Any, float] | str
UNIFORM, BALANCED = "uniform", "balanced"


def prior_probabilities(
    priors: dict[Any, float] | str | None, labels: list[Any], seen: Floats
) -> Floats:
    """P(c) = documents of c / all documents, unless the user gave `priors`.

    :param seen: how many training documents each label has.
    """
    if not seen.any():
        raise InvalidValueError("there is no training data: every document has the weight 0")
    if isinstance(priors, dict):
        if missing := [label for label in labels if label not in priors]:
            raise InvalidValueError(f"priors has no number for the label {missing[0]!r}")
        seen = np.array([priors[label] for label in labels])
        if not seen.any():
            raise InvalidValueError("priors gives 0 to every label")
    elif priors == UNIFORM:
        seen = np.ones(len(labels))
    return seen / float(seen.sum())


def checked_priors(priors: Priors | None) -> dict[Any, float] | str | None:
    """A copy of the user's `priors`: None, "uniform", or a weight for each label."""
    if isinstance(priors, ProbDistI):
        priors = {label: priors.prob(label) for label in priors.samples()}
    if isinstance(priors, Mapping):
        return {label: non_negative(p, f"the prior of {label!r}") for label, p in priors.items()}
    if priors is None or (isinstance(priors, str) and priors == UNIFORM):
        return priors
    raise InvalidTypeError(
        f"priors must map each label to a number, or be {UNIFORM!r}, not {describe(priors)}"
    )


def checked_class_weights(weights: ClassWeights | None) -> dict[Any, float] | str | None:
    """A copy of the user's `class_weights`: None, "balanced", or a weight for some labels."""
    if isinstance(weights, Mapping):
        return {label: non_negative(w, f"the weight of {label!r}") for label, w in weights.items()}
    if weights is None or (isinstance(weights, str) and weights == BALANCED):
        return weights
    raise InvalidTypeError(
        f"class_weights must map labels to numbers, or be {BALANCED!r}, not {describe(weights)}"
    )


def label_weights(
    weights: dict[Any, float] | str | None, labels: list[Any], seen: Floats
) -> Floats:
    """How many times a document of each label counts. "balanced" gives all labels equal totals.

    :param seen: how many training documents each label has.
    """
    if weights == BALANCED:
        balanced: Floats = seen.sum() / (int(np.count_nonzero(seen)) or 1) / np.where(seen, seen, 1)
        return balanced
    given = weights if isinstance(weights, dict) else {}
    # As in scikit-learn, a stray label is a mistake only if a real one lacks a weight.
    if (strays := [label for label in given if label not in labels]) and set(labels) - given.keys():
        raise InvalidValueError(f"class_weights has {strays[0]!r}, but no document has that label")
    return np.array([given.get(label, 1.0) for label in labels])

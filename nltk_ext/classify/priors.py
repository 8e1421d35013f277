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
    return _checked_weights(priors, "prior", UNIFORM, "priors must map each label to a number")


def checked_class_weights(weights: ClassWeights | None) -> dict[Any, float] | str | None:
    """A copy of the user's `class_weights`: None, "balanced", or a weight for some labels."""
    return _checked_weights(weights, "weight", BALANCED, "class_weights must map labels to numbers")


def _checked_weights(
    given: object, noun: str, keyword: str, demand: str
) -> dict[Any, float] | str | None:
    """A copy of an option that is None, its one `keyword`, or a number for each label."""
    if isinstance(given, Mapping):
        return {label: non_negative(n, f"the {noun} of {label!r}") for label, n in given.items()}
    if given is None or (isinstance(given, str) and given == keyword):
        return given
    raise InvalidTypeError(f"{demand}, or be {keyword!r}, not {describe(given)}")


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

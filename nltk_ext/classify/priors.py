"""The prior P(c): how likely each label is before the document is read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from nltk.probability import ProbDistI

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

type Priors = Mapping[Any, float] | ProbDistI | str
UNIFORM = "uniform"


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

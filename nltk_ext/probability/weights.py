"""The weights of a mixture, of distributions or of language models: given, or fitted by EM."""

import math
from collections.abc import Iterable

from nltk_ext.core.arrays import Bools, Floats
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.probability import em


def checked_weights(
    weights: Iterable[float], wanted: int, components: str = "distributions"
) -> tuple[float, ...]:
    """A user's weights for so many components."""
    check_iterable(weights, "weights must be a list of numbers")
    values = [non_negative(weight, "a weight") for weight in weights]
    if len(values) != wanted:
        raise InvalidValueError(f"there are {wanted} {components}, but {len(values)} weights")
    total = math.fsum(values)
    if abs(total - 1) > 1e-6:
        raise InvalidValueError(f"the weights must sum to 1, but sum to {total}")
    return tuple(values) if abs(total - 1) < 1e-15 else tuple(v / total for v in values)


def fitted_weights(probs: Floats, counts: Floats, has_estimate: Bools) -> list[float]:
    """The weights that make held-out events likeliest. `em.em_weights` explains the arguments."""
    is_possible = probs.any(axis=-1)  # no weights can help where every component gives 0
    if not is_possible.any():
        raise InvalidValueError("every distribution gives probability 0 to all of held_out")
    weights = em.em_weights(probs[is_possible], counts[is_possible], has_estimate[is_possible])
    return [float(weight) for weight in weights]

"""The score of a candidate tag: the sum of its weights for the features of the word.

A feature is stored as a hash of its template and values, and a weight's key is that plus the tag.
"""

import hashlib
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.core.kernels.primitives import prefetch
from nltk_ext.tag.decoding.lattice import Lattice, cells
from nltk_ext.tag.decoding.weight_table import WeightTable, first_slot, weight_of
from nltk_ext.tag.weighted.features import ATTRIBUTES, COMMON, FAMILIARITY, FIELD, Attributes
from nltk_ext.tag.weighted.templates import FOR_ALL, FOR_FIELDS, MOST_TESTS, TEMPLATES, Test

FIRST_KEY = 1 << 62  # of a feature's weight; the keys of n-grams of tags are below it
LEXICON_WEIGHT = 0.12  # the fixed weight of log P(tag | word)
MOST_FEATURES = len(TEMPLATES)

_COMMON_FEATURES = len(FOR_ALL)
_FEATURES_PER_FIELD = len(FOR_FIELDS)
_BINS_PER_UNIT = 1.5  # of log P(tag | word)


@called
def score_candidates(
    lattice: Lattice,
    attributes: Attributes,
    weights: WeightTable,
    i: int,
    features: Ints,
    scores: Floats,
) -> None:
    """Put the score of each of column i's cells in `scores`. `features` is scratch space."""
    count = extract_features(attributes, i, features)
    for cell in cells(lattice, i):  # ask for all the weights first, so the memory reads overlap
        for n in range(count):
            prefetch(weights.keys, first_slot(weights, weight_key(features[n], lattice.tags[cell])))
    for cell in cells(lattice, i):
        score = lexicon_score(attributes, weights, i, lattice.scores[cell])
        for n in range(count):
            score += weight_of(weights, weight_key(features[n], lattice.tags[cell]))
        scores[cell] = score


@kernel
def score_lattice(
    lattice: Lattice, attributes: Attributes, weights: WeightTable, features: Ints
) -> None:
    """Replace log P(tag | word) by the tag's score, for each word with several candidates."""
    for i in range(len(attributes)):
        if len(cells(lattice, i)) > 1:
            score_candidates(lattice, attributes, weights, i, features, lattice.scores)


@inlined
def lexicon_score(attributes: Attributes, weights: WeightTable, i: int, log_prob: float) -> float:
    """What log P(tag | word) adds to a score: a fixed multiple, and a learned correction."""
    return LEXICON_WEIGHT * log_prob + weight_of(weights, lexicon_key(attributes, i, log_prob))


@inlined
def weight_key(feature: int, tag: int) -> int:
    """The key of a feature's weight for a tag."""
    return FIRST_KEY + feature + tag


@inlined
def lexicon_key(attributes: Attributes, i: int, log_prob: float) -> int:
    """The key of the weight that all tags share if they are about as likely in as common a word."""
    log_prob_bin = int(-log_prob * _BINS_PER_UNIT)
    return FIRST_KEY + log_prob_bin * (COMMON + 1) + int(attributes[i, FAMILIARITY])


@called
def extract_features(attributes: Attributes, i: int, features: Ints) -> int:
    """Put the hash of each feature of column i in `features`, and return their number."""
    count = _COMMON_FEATURES if attributes[i, FAMILIARITY] == COMMON else MOST_FEATURES
    for template in range(count):
        features[template] = _template_hash(attributes, i, template, 0) >> np.uint64(3)
    for field in range(attributes.shape[1] - FIELD):
        for template in range(MOST_FEATURES, MOST_FEATURES + _FEATURES_PER_FIELD):
            code = _template_hash(attributes, i, template, field)
            features[count] = code * np.uint64(2 * field + 1) >> np.uint64(3)
            count += 1
    return count


@inlined
def _template_hash(attributes: Attributes, i: int, template: int, field: int) -> Any:
    """The hash of what a template's tests find around column i."""
    code = np.uint64(0)
    for test in range(MOST_TESTS):
        column, attribute = i + _TESTS[template, test, 0], _TESTS[template, test, 1]
        attribute += field * (attribute == FIELD)
        value = np.uint64(attributes[np.uint64(column), np.uint64(attribute)]) + np.uint64(1)
        code += value * np.uint64(_TESTS[template, test, 2])
    return code


def feature_space(attributes: Attributes) -> Ints:
    """An array with room for all the features of one word."""
    return np.empty(MOST_FEATURES + _FEATURES_PER_FIELD * (attributes.shape[1] - FIELD), np.int64)


def _as_numbers(template: tuple[Test, ...]) -> list[tuple[int, int, int]]:
    """Each test's offset, attribute and hash multiplier. Zeros pad a short template."""
    numbers = [(0, 0, 0)] * MOST_TESTS
    for i, (offset, attribute) in enumerate(template):
        digest = hashlib.sha256(f"{i} {list(map(tuple, template))}".encode()).digest()
        multiplier = int.from_bytes(digest[:8], "little", signed=True) | 1
        numbers[i] = offset, (*ATTRIBUTES, "field").index(attribute), multiplier
    return numbers


_TESTS = np.array([_as_numbers(template) for template in TEMPLATES + FOR_FIELDS])

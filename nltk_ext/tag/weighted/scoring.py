"""The kernels that weigh each cell by the constraints that apply to it.

A context is a template with the values that its tests find, and a constraint is a context with a
tag. Its key is a hash of those.
"""

import hashlib
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.core.kernels.prefetch import prefetch
from nltk_ext.tag.decoding.lattice import Lattice
from nltk_ext.tag.decoding.weights import Weights, home_of, weight_of
from nltk_ext.tag.weighted.features import COMMON, FAMILIARITY, TRAITS, Traits
from nltk_ext.tag.weighted.templates import FOR_ALL, MOST_TESTS, TEMPLATES, Test

FIRST_KEY = 1 << 62  # the keys of pairs and triples of tags are below this
LEXICON_WEIGHT = 0.12  # of log P(tag | word), besides what is learned about it
MOST_CONTEXTS = len(TEMPLATES)

_FOR_ALL = len(FOR_ALL)
_STEPS = 1.5  # for each unit of log P(tag | word)


def _numbers(tests: tuple[Test, ...]) -> list[tuple[int, int, int]]:
    """Each test's offset, trait and random odd multiplier, and zeros for those that it lacks."""
    numbers = [(0, 0, 0)] * MOST_TESTS
    for i, (offset, trait) in enumerate(tests):
        digest = hashlib.sha256(f"{i} {list(map(tuple, tests))}".encode()).digest()
        multiplier = int.from_bytes(digest[:8], "little", signed=True) | 1
        numbers[i] = offset, TRAITS.index(trait), multiplier
    return numbers


_TESTS = np.array([_numbers(tests) for tests in TEMPLATES])


@called
def find_contexts(traits: Traits, i: int, contexts: Ints) -> int:
    """Put a hash of each of column i's contexts in `contexts`, and return their number."""
    count = _FOR_ALL if traits[i, FAMILIARITY] == COMMON else MOST_CONTEXTS
    for template in range(count):
        code = np.uint64(0)
        for test in range(MOST_TESTS):
            column, trait = i + _TESTS[template, test, 0], _TESTS[template, test, 1]
            value = np.uint64(traits[np.uint64(column), np.uint64(trait)]) + np.uint64(1)
            code += value * np.uint64(_TESTS[template, test, 2])
        contexts[template] = code >> np.uint64(3)
    return count


@inlined
def key_for(context: int, tag: int) -> int:
    """The key of the constraint on a tag in a context."""
    return FIRST_KEY + context + tag


@inlined
def likelihood_key(traits: Traits, i: int, log_prob: float) -> int:
    """The key of the constraint on any tag that is about this likely, in so familiar a word."""
    return FIRST_KEY + int(-log_prob * _STEPS) * (COMMON + 1) + int(traits[i, FAMILIARITY])


@inlined
def _by_lexicon(traits: Traits, weights: Weights, i: int, log_prob: float) -> float:
    return LEXICON_WEIGHT * log_prob + weight_of(weights, likelihood_key(traits, i, log_prob))


@called
def weigh_column(
    lattice: Lattice, traits: Traits, weights: Weights, i: int, contexts: Ints, scores: Floats
) -> None:
    """Put the sum of the weights of each of column i's cells in `scores`."""
    count = find_contexts(traits, i, contexts)
    cells = range(lattice.starts[i], lattice.starts[i + 1])
    for cell in cells:
        for template in range(count):
            key = key_for(contexts[template], lattice.tags[cell])
            prefetch(weights.keys, home_of(weights, key))
    for cell in cells:
        score = _by_lexicon(traits, weights, i, lattice.scores[cell])
        for template in range(count):
            score += weight_of(weights, key_for(contexts[template], lattice.tags[cell]))
        scores[cell] = score


@kernel
def weigh(parts: Any, traits: Traits, weight_parts: Any, contexts: Ints) -> None:
    """Turn log P(tag | word) into the cell's score, for each word that has a choice."""
    lattice, weights = Lattice(*parts), Weights(*weight_parts)
    for i in range(len(traits)):
        if lattice.starts[i + 1] - lattice.starts[i] > 1:
            weigh_column(lattice, traits, weights, i, contexts, lattice.scores)


@kernel
def itemise(
    lattice: Lattice, traits: Traits, weights: Weights, i: int, cell: int, room: Ints, found: Floats
) -> None:
    """Put the cell's weight from each template in `found`, and after those the lexicon's."""
    for template in range(find_contexts(traits, i, room)):
        found[template] = weight_of(weights, key_for(room[template], lattice.tags[cell]))
    found[MOST_CONTEXTS] = _by_lexicon(traits, weights, i, lattice.scores[cell])

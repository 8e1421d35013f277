"""Choosing a section's rules greedily, by their gain.

gain = wrong readings removed − cost × (right readings removed + DOUBT)
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.contexts import NONE, TEMPLATES, Names, Trait, trait_values
from nltk_ext.tag.induction.sample import Sample

DOUBT = 0.7  # of many rules, some make no error by luck, so each is charged this much of one
LEAST_GAIN = 3.0  # a rule that gains less is not worth reading
REMOVE, SELECT = range(2)

_GRADE_COUNT = len(GRADES)
_LOWERING = 0.7
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Found(NamedTuple):
    """A rule. REMOVE is for readings up to `grade`, and SELECT for those from `grade` up."""

    action: int
    grade: int
    template: tuple[Trait, ...]
    values: tuple[int, ...]


class Cohorts(NamedTuple):
    """The sample, as the rules that have been chosen would leave it."""

    starts: Ints
    left: Ints  # a token's number of readings
    has_right: Bools
    tokens: Ints
    grades: Ints
    are_right: Bools
    are_left: Bools


class Groups(NamedTuple):
    """Cells that agree in a template's traits. Group i is `cells[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    cells: NDArray[np.int32]
    known: Floats  # a group's gain when it was last judged


def best_rules(sample: Sample, names: Names, cost: float) -> list[Found]:
    """The rules that gain most, each judged after those before it."""
    starts = sample.starts()
    found, are_left = _without_the_unlikely(sample, starts, cost)
    sizes = np.bincount(sample.tokens[are_left], minlength=len(starts) - 1)
    open_cells = np.flatnonzero(are_left & (sizes[sample.tokens] > 1))
    if not len(open_cells):
        return found
    values = trait_values(sample, names, open_cells)
    least = cost * DOUBT + LEAST_GAIN
    groups = list(_groups(values, open_cells, sizes[sample.tokens[open_cells]] - 1, least))
    has_right = np.bincount(sample.tokens[sample.are_right & are_left], minlength=len(sizes)) > 0
    cohorts = Cohorts(
        starts, sizes, has_right, sample.tokens, sample.grades, sample.are_right, are_left
    )
    for template, cell, action, grade in _chosen(cohorts, groups, cost):
        example = open_cells.searchsorted(cell)
        own = tuple(int(values[trait][example]) for trait in template)
        found.append(Found(action, grade, template, own))
    return found


def _chosen(
    cohorts: Cohorts, groups: list[Groups], cost: float
) -> Iterator[tuple[tuple[Trait, ...], int, int, int]]:
    """Each rule that gains more than a bar, which falls: its template, a cell, action and grade."""
    bar, gains = float(sum(len(own.cells) for own in groups)), np.empty((2, _GRADE_COUNT))
    chosen = np.empty((2 * max(len(own.known) for own in groups), 3), np.int64)
    while bar > LEAST_GAIN:
        bar = max(bar * _LOWERING, LEAST_GAIN)
        for template, own in zip(TEMPLATES, groups, strict=True):
            count = _cover(tuple(cohorts), tuple(own), cost, bar, gains, chosen)
            for cell, action, grade in chosen[:count].tolist():
                yield template, cell, action, grade


def _without_the_unlikely(sample: Sample, starts: Ints, cost: float) -> tuple[list[Found], Bools]:
    """The rule that names only a grade, if it gains; and which cells it leaves."""
    # It does nothing to a word whose likeliest reading it would remove too.
    best, worth = sample.grades[starts[sample.tokens]], np.where(sample.are_right, -cost, 1.0)
    steps = sums_by(sample.grades, worth, _GRADE_COUNT) - sums_by(best, worth, _GRADE_COUNT)
    gains = steps.cumsum() - cost * DOUBT
    if gains[grade := int(gains.argmax())] < LEAST_GAIN:
        return [], np.ones(len(best), bool)
    return [Found(REMOVE, grade, (), ())], (sample.grades > grade) | (best <= grade)


def _groups(values: dict[Trait, Ints], cells: Ints, rivals: Ints, least: float) -> Iterator[Groups]:
    """The groups of each template. `values` and `rivals` are for each of `cells`.

    A group is left out if its cells have fewer than `least` rivals, for then no rule on it gains.
    """
    bits = np.uint64(len(rivals).bit_length())
    for template in TEMPLATES:
        keys, has_all = np.zeros(len(rivals), np.uint64), np.ones(len(rivals), bool)
        for trait in template:
            has_all &= values[trait] != NONE
            keys = (keys ^ keys >> np.uint64(29)) + values[trait].astype(np.uint64)
            keys *= _MIXER
        members = np.flatnonzero(has_all)
        # To sort a hash with the cell in its low bits is much quicker than an argsort.
        keys = np.sort(keys[members] >> bits << bits | members.view(np.uint64))
        members, keys = (keys - (keys >> bits << bits)).view(np.int64), keys >> bits
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        lengths = np.diff(firsts, append=len(keys))
        is_large = np.add.reduceat(rivals[members], firsts) >= least
        kept, offsets = members[is_large.repeat(lengths)], np.append(0, lengths[is_large].cumsum())
        yield Groups(offsets, cells[kept].astype(np.int32), np.full(len(offsets) - 1, np.inf))


@inlined
def _best_use(c: Cohorts, cells: Any, cost: float, gains: Floats) -> tuple[float, int, int]:
    """The highest gain of a rule on these cells, with its action and grade."""
    for grade in range(_GRADE_COUNT):
        gains[REMOVE, grade] = gains[SELECT, grade] = 0.0
    for cell in cells:
        token = c.tokens[cell]
        if c.are_left[cell] and c.left[token] > 1:
            loses_right = c.has_right[token] and not c.are_right[cell]
            gains[REMOVE, c.grades[cell]] += -cost if c.are_right[cell] else 1.0
            gains[SELECT, c.grades[cell]] += c.left[token] - 1 - (1 + cost) * loses_right
    best, best_action, best_grade = -np.inf, 0, 0
    for action in (REMOVE, SELECT):
        gain = -cost * DOUBT
        for step in range(_GRADE_COUNT):
            grade = step if action == REMOVE else _GRADE_COUNT - 1 - step
            gain += gains[action, grade]
            if gain > best:  # of equal rules, the narrowest
                best, best_action, best_grade = gain, action, grade
    return best, best_action, best_grade


@inlined
def _use(c: Cohorts, cells: Any, action: int, grade: int) -> None:
    for cell in cells:
        token = c.tokens[cell]
        is_target = c.grades[cell] <= grade if action == REMOVE else c.grades[cell] >= grade
        if is_target and c.are_left[cell]:
            for other in range(c.starts[token], c.starts[token + 1]):
                is_hit = (other == cell) == (action == REMOVE)
                if is_hit and c.are_left[other] and c.left[token] > 1:
                    c.are_left[other] = False
                    c.left[token] -= 1
                    c.has_right[token] &= not c.are_right[other]


@kernel
def _cover(parts: Any, groups: Any, cost: float, bar: float, gains: Floats, chosen: Ints) -> int:
    """Take the rules that gain as much as the bar, and return their number.

    Gains seldom rise, so a group is judged anew only when the bar has fallen to its known gain.
    """
    cohorts, (offsets, cells, known), count = Cohorts(*parts), groups, 0
    for group in range(len(known)):
        while known[group] >= bar and count < len(chosen):
            own = cells[offsets[group] : offsets[group + 1]]
            known[group], action, grade = _best_use(cohorts, own, cost, gains)
            if known[group] >= bar:
                _use(cohorts, own, action, grade)
                chosen[count, 0], chosen[count, 1], chosen[count, 2] = own[0], action, grade
                count += 1
    return count

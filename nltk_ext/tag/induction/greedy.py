"""Choosing the rules of one section greedily, by their gain on the training text.

gain = wrong readings removed − cost × (right readings removed + PRIOR_ERRORS)
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.contexts import NONE, Feature, SetEntries, Template, feature_values
from nltk_ext.tag.induction.sample import TrainingCohorts

# Among many rules some make no error by luck, so each is charged this much of an error.
PRIOR_ERRORS = 0.7
LEAST_GAIN = 3.0  # a rule that gains less is not worth reading
REMOVE, SELECT = range(2)

_GRADE_COUNT = len(GRADES)
_THRESHOLD_DECAY = 0.7
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
type _Choice = tuple[float, int, int]  # a gain, and the action and grade that have it


class LearnedRule(NamedTuple):
    """REMOVE is for the readings up to `grade`, and SELECT for those from `grade` up.

    :ivar sets: for each feature of the template, the values that the rule accepts. A new rule has
        one in each, and merging rules gives it more.
    """

    action: int
    grade: int
    template: Template
    sets: tuple[tuple[int, ...], ...]


class Remaining(NamedTuple):
    """The readings that the rules chosen so far would leave. The kernel updates it in place."""

    starts: Ints  # for each token, its first reading
    left: Ints  # for each token, how many readings it has left
    has_right: Bools  # for each token, whether the right reading is among them
    tokens: Ints  # this and the rest have an item for each reading
    grades: Ints
    are_right: Bools
    are_left: Bools


class Groups(NamedTuple):
    """The readings that have the same values for a template, so that one rule would hit them all.

    Group i is `readings[offsets[i]:offsets[i + 1]]`, in the order of the text. If the template
    looks at a part of the tag, a token may have several readings in it, the likeliest first.
    """

    offsets: Ints
    readings: NDArray[np.int32]
    last_gains: Floats  # each group's gain when it was last worked out


def best_rules(cohorts: TrainingCohorts, entries: SetEntries, cost: float) -> list[LearnedRule]:
    """The rules that gain most, each scored on what those before it leave."""
    starts = cohorts.starts()
    found, are_left = _remove_unlikely(cohorts, starts, cost)
    sizes = np.bincount(cohorts.tokens[are_left], minlength=len(starts) - 1)
    ambiguous = np.flatnonzero(are_left & (sizes[cohorts.tokens] > 1))
    if not len(ambiguous):
        return found
    values = feature_values(cohorts, entries, ambiguous)
    least = cost * PRIOR_ERRORS + LEAST_GAIN
    competitors = sizes[cohorts.tokens[ambiguous]] - 1
    groups = dict(_groups(entries.templates, values, ambiguous, competitors, least))
    has_right = np.bincount(cohorts.tokens[cohorts.are_right & are_left], minlength=len(sizes)) > 0
    remaining = Remaining(
        starts, sizes, has_right, cohorts.tokens, cohorts.grades, cohorts.are_right, are_left
    )
    for template, reading, action, grade in _greedy_rules(remaining, groups, cost):
        example = ambiguous.searchsorted(reading)
        sets = tuple((int(values[feature][example]),) for feature in template)
        found.append(LearnedRule(action, grade, template, sets))
    return found


def _greedy_rules(
    remaining: Remaining, groups: dict[Template, Groups], cost: float
) -> Iterator[tuple[Template, int, int, int]]:
    """Each chosen rule, as its template, a reading that it hits, its action and its grade.

    To search for the single best rule each time would be slow. So each pass takes all the rules
    that gain as much as a threshold, and the threshold then falls.
    """
    threshold, gains = (
        float(sum(len(g.readings) for g in groups.values())),
        np.empty((2, _GRADE_COUNT)),
    )
    chosen = np.empty((2 * max(len(g.last_gains) for g in groups.values()), 3), np.int64)
    while threshold > LEAST_GAIN:
        threshold = max(threshold * _THRESHOLD_DECAY, LEAST_GAIN)
        for template, its_groups in groups.items():
            count = _take_rules(remaining, its_groups, cost, threshold, gains, chosen)
            for reading, action, grade in chosen[:count].tolist():
                yield template, reading, action, grade


def _remove_unlikely(
    cohorts: TrainingCohorts, starts: Ints, cost: float
) -> tuple[list[LearnedRule], Bools]:
    """The best rule that tests only a reading's grade, if it gains; and the readings it leaves."""
    # It does nothing to a word whose likeliest reading it would remove too.
    best, worth = cohorts.grades[starts[cohorts.tokens]], np.where(cohorts.are_right, -cost, 1.0)
    steps = sums_by(cohorts.grades, worth, _GRADE_COUNT) - sums_by(best, worth, _GRADE_COUNT)
    gains = steps.cumsum() - cost * PRIOR_ERRORS
    if gains[grade := int(gains.argmax())] < LEAST_GAIN:
        return [], np.ones(len(best), bool)
    return [LearnedRule(REMOVE, grade, (), ())], (cohorts.grades > grade) | (best <= grade)


def _groups(
    templates: list[Template],
    values: dict[Feature, Ints],
    readings: Ints,
    competitors: Ints,
    least: float,
) -> Iterator[tuple[Template, Groups]]:
    """The groups of each template. `values` and `competitors` are given for each of `readings`.

    A reading's competitors are the other readings of its token. A group with fewer than `least` of
    them is left out, since no rule on it could gain enough.
    """
    bits = np.uint64(len(competitors).bit_length())
    for template in templates:
        keys, has_all = np.zeros(len(competitors), np.uint64), np.ones(len(competitors), bool)
        for feature in template:
            has_all &= values[feature] != NONE
            keys = (keys ^ keys >> np.uint64(29)) + values[feature].astype(np.uint64)
            keys *= _HASH_MULTIPLIER
        members = np.flatnonzero(has_all)
        # Sorting hashes with the index in their low bits is much quicker than an argsort.
        keys = np.sort(keys[members] >> bits << bits | members.view(np.uint64))
        members, keys = (keys - (keys >> bits << bits)).view(np.int64), keys >> bits
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        lengths = np.diff(firsts, append=len(keys))
        is_large = np.add.reduceat(competitors[members], firsts) >= least
        kept, offsets = members[is_large.repeat(lengths)], np.append(0, lengths[is_large].cumsum())
        last_gains = np.full(len(offsets) - 1, np.inf)
        yield template, Groups(offsets, readings[kept].astype(np.int32), last_gains)


@inlined
def _best_rule(state: Remaining, readings: Any, cost: float, gains: Floats) -> _Choice:
    """The highest gain of a rule on these readings, with its action and grade.

    `gains` is scratch space for what each action would gain on the readings of each grade.
    """
    for grade in range(_GRADE_COUNT):
        gains[REMOVE, grade] = gains[SELECT, grade] = 0.0
    last, hits, worth, highest = -1, 0, 0.0, 0  # the latest token, and its readings in the group
    for reading in readings:
        token, grade = state.tokens[reading], state.grades[reading]
        if state.are_left[reading] and state.left[token] > 1:
            if token != last:  # SELECT removes them all, but for those that are taken back below
                last, hits, worth, highest = token, 0, 0.0, grade
                gains[SELECT, grade] += state.left[token] - (1 + cost) * state.has_right[token]
            of_removal = -cost if state.are_right[reading] else 1.0
            gains[REMOVE, grade] += of_removal
            gains[SELECT, grade] -= of_removal
            hits, worth = hits + 1, worth + of_removal
            if hits == state.left[token]:  # REMOVE does nothing if it would leave no reading
                gains[REMOVE, highest] -= worth
    best, best_action, best_grade = -np.inf, 0, 0
    for action in (REMOVE, SELECT):
        gain = -cost * PRIOR_ERRORS
        for step in range(_GRADE_COUNT):
            grade = step if action == REMOVE else _GRADE_COUNT - 1 - step
            gain += gains[action, grade]
            if gain > best:  # of equal rules, the narrowest
                best, best_action, best_grade = gain, action, grade
    return best, best_action, best_grade


@inlined
def _apply_rule(state: Remaining, readings: Any, action: int, grade: int) -> None:
    """Remove these readings, or for SELECT their competitors. A token keeps its last reading."""
    start = 0
    while start < len(readings):
        token, end, targets = state.tokens[readings[start]], start, 0
        while end < len(readings) and state.tokens[readings[end]] == token:
            targets += _is_target(state, readings[end], action, grade)
            end += 1
        if 0 < targets < state.left[token]:
            for other in range(state.starts[token], state.starts[token + 1]):
                is_member = start < end and readings[start] == other
                start += is_member
                is_target = is_member and _is_target(state, other, action, grade)
                if state.are_left[other] and is_target == (action == REMOVE):
                    state.are_left[other] = False
                    state.left[token] -= 1
                    state.has_right[token] &= not state.are_right[other]
        start = end


@inlined
def _is_target(state: Remaining, reading: int, action: int, grade: int) -> bool:
    its_grade = state.grades[reading]
    fits = its_grade <= grade if action == REMOVE else its_grade >= grade
    return bool(fits and state.are_left[reading])


@kernel
def _take_rules(
    state: Remaining, groups: Groups, cost: float, threshold: float, gains: Floats, chosen: Ints
) -> int:
    """Apply the rules that gain `threshold` or more, put them in `chosen`, and return their number.

    Gains seldom rise, so a group is scored again only once the threshold falls to its last gain.
    """
    (offsets, readings, last_gains), count = groups, 0
    for group in range(len(last_gains)):
        while last_gains[group] >= threshold and count < len(chosen):
            members = readings[offsets[group] : offsets[group + 1]]
            last_gains[group], action, grade = _best_rule(state, members, cost, gains)
            if last_gains[group] >= threshold:
                _apply_rule(state, members, action, grade)
                chosen[count, 0], chosen[count, 1], chosen[count, 2] = members[0], action, grade
                count += 1
    return count

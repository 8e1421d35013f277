"""Merging the rules that were found, and writing them as CG-3."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count

from nltk_ext.cg.syntax.rules import WINDOW_START, Entry, TagList
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.contexts import LIKELY, Feature, SetEntries
from nltk_ext.tag.induction.greedy import REMOVE, LearnedRule

_MOST_IN_A_NAME = 3
# For each kind of feature: {0} is its offset, {1} its set, {2} twice the offset, and {3} the set
# of the neighbour's tags.
_TESTS = {
    "word": "({0} {1})",
    "capital": "({0} {1})",
    "sure": "({0}C {1})",
    "likely": f"({{0}} {{1}} + (<P>={LIKELY}>))",
    "far sure": "(*{2}C {1} BARRIER (*) - {3})",
    "far word": "(*{2} {1} BARRIER (*) - {3})",
}


def merged(rules: list[LearnedRule]) -> list[LearnedRule]:
    """Merge rules that differ in only one feature's values, until no more can be merged.

    The merged rule takes the place of the first of its parts.
    """
    while True:
        groups: dict[object, list[int]] = {}
        for i, rule in enumerate(rules):
            for free in range(len(rule.sets)):
                fixed = tuple(map(frozenset, rule.sets[:free] + rule.sets[free + 1 :]))
                groups.setdefault((rule[:3], free, fixed), []).append(i)
        taken: set[int] = set()
        joined = {}
        for group in sorted(groups.values(), key=len, reverse=True):
            if len(parts := [i for i in group if i not in taken]) > 1:
                taken.update(parts)
                columns = zip(*(rules[i].sets for i in parts), strict=True)
                sets = tuple(tuple(dict.fromkeys(chain(*column))) for column in columns)
                joined[parts[0]] = rules[parts[0]]._replace(sets=sets)
        if not taken:
            return rules
        rules = [joined.get(i, r) for i, r in enumerate(rules) if i in joined or i not in taken]


class RuleWriter:
    """Writes rules, and names the sets that they use.

    :ivar lists: the definition of each of those sets.
    """

    def __init__(self, entries: SetEntries, taken: Iterable[str]) -> None:
        self._entries, self._taken = entries, set(taken)
        self._set_names: dict[frozenset[Entry], str] = {}
        self.lists: list[str] = []

    def rule(self, rule: LearnedRule) -> str:
        """The rule's text."""
        sets = {feature: self._set(feature, ids) for feature, ids in zip(*rule[2:], strict=True)}
        target = [
            sets.pop(feature) for feature in (Feature("word"), Feature("tag")) if feature in sets
        ]
        if rule.action == REMOVE and rule.grade + 1 < len(GRADES):
            target.append(f"(<P<{GRADES[rule.grade + 1]}>)")
        elif rule.action != REMOVE and rule.grade:
            target.append(f"(<P>={GRADES[rule.grade]}>)")
        tests = [
            _TESTS[kind].format(offset, name, 2 * offset, sets.get(Feature("sure", offset)))
            for (kind, offset), name in sets.items()
        ]
        action = "REMOVE" if rule.action == REMOVE else "SELECT"
        return " ".join([action, " + ".join(target), *["IF"] * bool(tests), *tests, ";"])

    def _set(self, feature: Feature, values: tuple[int, ...]) -> str:
        """These values as a rule writes them: in brackets, or as the name of a LIST."""
        entries = tuple(self._entries.entry(feature, value) for value in values)
        if len(entries) == 1:
            return f"({' '.join(map(str, entries[0]))})"
        if (key := frozenset(entries)) not in self._set_names:
            self._set_names[key] = name = self._new_name(feature, entries)
            self.lists.append(f"LIST {name} = {TagList(entries)} ;")
        return self._set_names[key]

    def _new_name(self, feature: Feature, entries: tuple[Entry, ...]) -> str:
        """A name that no set has yet, such as Tags_DET_ADJ or Words_in_on_at_etc."""
        parts = list(map(_in_letters, entries[:_MOST_IN_A_NAME]))
        kind = "Words" if feature.kind.endswith("word") else "Tags"
        stem = "_".join([kind, *parts, *["etc"] * (len(parts) < len(entries))])
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name


def _in_letters(entry: Entry) -> str:
    """The entry as part of a set's name. A punctuation mark is called by its name in Unicode."""
    text = "".join(tag.text for tag in entry).removeprefix('"')
    marks_name = "start" if entry == (WINDOW_START,) else unicodedata.name(text[0], "").title()
    return re.sub(r"\W", "", text) or re.sub(r"\W", "", marks_name)

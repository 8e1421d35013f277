"""Merging the rules that were found, and writing them as CG-3."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count
from typing import NamedTuple

from nltk_ext.cg.syntax.rules import WINDOW_START, Entry, TagList
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.contexts import LIKELY, Names, Trait
from nltk_ext.tag.induction.cover import REMOVE, Found

_MOST_IN_A_NAME = 3
_TESTS = {
    "word": "({0} {1})",
    "capital": "({0} {1})",
    "sure": "({0}C {1})",
    "likely": f"({{0}} {{1}} + (<P>={LIKELY}>))",
    "far sure": "(*{2}C {1} BARRIER (*) - {3})",
    "far word": "(*{2} {1} BARRIER (*) - {3})",
}


class Merged(NamedTuple):
    """A rule with a set of values for each trait."""

    action: int
    grade: int
    template: tuple[Trait, ...]
    sets: tuple[tuple[int, ...], ...]


def merged(found: Iterable[Found]) -> list[Merged]:
    """Rules that differ in one trait become one, in the place of the first."""
    rules = [Merged(*rule[:3], tuple((value,) for value in rule.values)) for rule in found]
    while True:
        groups: dict[object, list[int]] = {}
        for i, rule in enumerate(rules):
            for free in range(len(rule.sets)):
                fixed = tuple(map(frozenset, rule.sets[:free] + rule.sets[free + 1 :]))
                groups.setdefault((rule[:3], free, fixed), []).append(i)
        taken: set[int] = set()
        joined = {}
        for group in sorted(groups.values(), key=len, reverse=True):
            if len(own := [i for i in group if i not in taken]) > 1:
                taken.update(own)
                columns = zip(*(rules[i].sets for i in own), strict=True)
                sets = tuple(tuple(dict.fromkeys(chain(*column))) for column in columns)
                joined[own[0]] = rules[own[0]]._replace(sets=sets)
        if not taken:
            return rules
        rules = [joined.get(i, r) for i, r in enumerate(rules) if i in joined or i not in taken]


class Writer:
    """Writes rules, and names the sets that they use.

    :ivar lists: the definition of each of those sets.
    """

    def __init__(self, names: Names, taken: Iterable[str]) -> None:
        self._names, self._taken = names, set(taken)
        self._set_names: dict[frozenset[Entry], str] = {}
        self.lists: list[str] = []

    def rule(self, rule: Merged) -> str:
        """The rule's text."""
        sets = {trait: self._set(trait, own) for trait, own in zip(*rule[2:], strict=True)}
        target = [sets.pop(trait) for trait in (Trait("word"), Trait("tag")) if trait in sets]
        if rule.action == REMOVE and rule.grade + 1 < len(GRADES):
            target.append(f"(<P<{GRADES[rule.grade + 1]}>)")
        elif rule.action != REMOVE and rule.grade:
            target.append(f"(<P>={GRADES[rule.grade]}>)")
        tests = [
            _TESTS[kind].format(offset, own, 2 * offset, sets.get(Trait("sure", offset)))
            for (kind, offset), own in sets.items()
        ]
        action = "REMOVE" if rule.action == REMOVE else "SELECT"
        return " ".join([action, " + ".join(target), *["IF"] * bool(tests), *tests, ";"])

    def _set(self, trait: Trait, values: tuple[int, ...]) -> str:
        entries = tuple(self._names.entry(trait, value) for value in values)
        if len(entries) == 1:
            return f"({' '.join(map(str, entries[0]))})"
        if (key := frozenset(entries)) not in self._set_names:
            self._set_names[key] = name = self._new_name(trait, entries)
            self.lists.append(f"LIST {name} = {TagList(entries)} ;")
        return self._set_names[key]

    def _new_name(self, trait: Trait, entries: tuple[Entry, ...]) -> str:
        """Such as Tags_DET_ADJ, or Words_in_on_at_etc."""
        parts = list(map(_in_letters, entries[:_MOST_IN_A_NAME]))
        kind = "Words" if trait.kind.endswith("word") else "Tags"
        stem = "_".join([kind, *parts, *["etc"] * (len(parts) < len(entries))])
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name


def _in_letters(entry: Entry) -> str:
    text = "".join(tag.text for tag in entry).removeprefix('"')
    marks_name = "start" if entry == (WINDOW_START,) else unicodedata.name(text[0], "").title()
    return re.sub(r"\W", "", text) or re.sub(r"\W", "", marks_name)

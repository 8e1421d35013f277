"""Merging the rules that were found, and writing them as CG-3."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count

from nltk_ext.cg.syntax.rules import WINDOW_START, Entry, TagList
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.contexts import AGREEMENT, LIKELY, Feature, SetEntries
from nltk_ext.tag.induction.greedy import REMOVE, LearnedRule

_MOST_IN_A_NAME = 3
_LONGEST_IN_A_NAME = 16  # letters
# For each kind of feature: {0} is its offset, {1} its set, {2} twice the offset, {3} the set of
# the neighbour's tags, and {4} its set without the $$ that makes two words agree.
_TESTS = {
    "word": "({0} {1})",
    "capital": "({0} {1})",
    "sure": "({0}C {1})",
    "likely": f"({{0}} {{1}} + (<P>={LIKELY}>))",
    "agrees": "({0}C {1})",
    "clashes": "({0}C {4}) (NOT {0} {1})",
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
        self._set_names: dict[object, str] = {}
        self.lists: list[str] = []

    def rule(self, rule: LearnedRule) -> str:
        """The rule's text."""
        sets = {feature: self._set(feature, ids) for feature, ids in zip(*rule[2:], strict=True)}
        target = [sets.pop(Feature("word"))] if Feature("word") in sets else []
        target += [sets.pop(feature) for feature in rule.template if feature.kind == "tag"]
        target += [name for feature, name in sets.items() if feature.kind in AGREEMENT]
        if rule.action == REMOVE and rule.grade + 1 < len(GRADES):
            target.append(f"(<P<{GRADES[rule.grade + 1]}>)")
        elif rule.action != REMOVE and rule.grade:
            target.append(f"(<P>={GRADES[rule.grade]}>)")
        tests = [
            _TESTS[kind].format(
                offset, name, 2 * offset, sets.get(Feature("sure", offset)), name.lstrip("$")
            )
            for (kind, offset, _), name in sets.items()
        ]
        action = "REMOVE" if rule.action == REMOVE else "SELECT"
        return " ".join([action, " + ".join(target), *["IF"] * bool(tests), *tests, ";"])

    def _set(self, feature: Feature, values: tuple[int, ...]) -> str:
        """These values as a rule writes them: in brackets, or as the name of a set."""
        category, features = self._entries.categories.get(feature.level, ("Tags", ()))
        if feature.kind in AGREEMENT:
            members = TagList(tuple(self._entries.entry(feature, value) for value in features))
            return "$$" + self._named(feature.level, _in_letters(category).upper(), "LIST", members)
        entries = tuple(self._entries.entry(feature, value) for value in values)
        exclusions = {} if feature.kind.endswith(("word", "capital")) else self._entries.exclusions
        operands = [
            self._only(entry, exclusions[value]) if value in exclusions else _in_brackets(entry)
            for value, entry in zip(values, entries, strict=True)
        ]
        if len(operands) == 1:
            return operands[0]
        kind = "Words" if feature.kind.endswith("word") else _in_letters(category)
        parts = [*dict.fromkeys(map(_short_name, entries))]
        stem = "_".join([kind, *parts[:_MOST_IN_A_NAME], *["etc"] * (len(parts) > _MOST_IN_A_NAME)])
        if exclusions.keys().isdisjoint(values):
            return self._named(frozenset(operands), stem, "LIST", TagList(entries))
        return self._named(frozenset(operands), stem, "SET", " OR ".join(operands))

    def _only(self, entry: Entry, excluded: Entry) -> str:
        """The name of a set for a whole tag, without the longer tags that it is a part of."""
        members = " - ".join(map(_in_brackets, [entry, *zip(excluded)]))
        return self._named(members, f"Only_{_short_name(entry)}", "SET", members)

    def _named(self, key: object, stem: str, keyword: str, members: object) -> str:
        """The set's name, such as Tags_DET_ADJ or Words_in_on_at_etc. A new set is defined."""
        if key not in self._set_names:
            names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            self._set_names[key] = name = next(name for name in names if name not in self._taken)
            self._taken.add(name)
            self.lists.append(f"{keyword} {name} = {members} ;")
        return self._set_names[key]


def _in_brackets(entry: Entry) -> str:
    return f"({' '.join(map(str, entry))})"


def _short_name(entry: Entry) -> str:
    """The entry as part of a set's name: its first tag, and of Case=Nom only the value."""
    text = entry[0].text.removeprefix('"')
    return "start" if entry == (WINDOW_START,) else _in_letters(re.sub(r"^\w\S*=(?=\w)", "", text))


def _in_letters(text: str) -> str:
    """A punctuation mark is called by its name in Unicode."""
    letters = re.sub(r"\W", "", text)[:_LONGEST_IN_A_NAME]
    return letters or re.sub(r"\W", "", unicodedata.name(text[0], "").title())

"""How a grammar is run. These are vislcg3's options, and its defaults."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Any

from nltk_ext.cg.syntax.patterns import searcher, translation_of
from nltk_ext.cg.syntax.rules import Definition, Rule, Tag
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import (
    GrammarError,
    InvalidTypeError,
    InvalidValueError,
    NltkExtError,
    describe,
)

_LONGEST_WINDOW = 100_000
_MOST_SECTIONS = 1000
_SHORT_OPTIONS = {"-s": "--sections", "-o": "--no-pass-origin", "-e": "--show-end-tags"}
_SHORT_OPTIONS |= {"-u": "--unsafe", "--single-run": "--max-runs=1"}


@dataclass(frozen=True)
class Settings:
    """The options of `Grammar.apply` and `Grammar.apply_stream`.

    :param sections: run only the first so many sections, or these, from 1, in this order.
    :param soft_limit: a window this long ends at a SOFT-DELIMITER.
    :param hard_limit: a window this long ends anyway.
    :param no_pass_origin: no test can scan past the rule's target, as if it had the sign O.
    :param split_mappings: do not merge readings that differ only in their mapping tags.
    :param max_runs: how often a section can be repeated. 0 is no limit.
    :param num_windows: how many windows on each side a test with W, < or > can see.
    :param show_end_tags: in CG-3's format, write the tag <<< on a window's last cohort.
    :param ordered: do not merge readings that have the same tags in another order.
    :param unsafe: a rule that is not marked SAFE may remove a cohort's last reading.
    :param no_magic_readings: no rule acts on a cohort that has no readings.
    :param nrules: run only the rules whose names have a match for this regular expression.
    :param nrules_v: run none of the rules whose names have a match for this one.
    :param no_mappings: run no MAP, ADD or REPLACE.
    :param no_corrections: run no SUBSTITUTE or APPEND.
    :param no_before_sections: run no rules before the sections; and likewise for the next two.
    :param trace_encl: a trace also marks each pass that PARENTHESES cause.
    """

    sections: int | Sequence[int] | None = None
    soft_limit: int = 300
    hard_limit: int = 500
    no_pass_origin: bool = False
    split_mappings: bool = False
    max_runs: int = 0
    num_windows: int = 2
    show_end_tags: bool = False
    ordered: bool = False
    unsafe: bool = False
    no_magic_readings: bool = False
    nrules: str = ""
    nrules_v: str = ""
    no_mappings: bool = False
    no_corrections: bool = False
    no_before_sections: bool = False
    no_sections: bool = False
    no_after_sections: bool = False
    trace_encl: bool = False

    def __post_init__(self) -> None:
        for name, least in (
            ("soft_limit", 1),
            ("hard_limit", 1),
            ("max_runs", 0),
            ("num_windows", 0),
        ):
            vars(self)[name] = number = whole_number(getattr(self, name), name, least)
            if number > _LONGEST_WINDOW:
                raise InvalidValueError(f"{name} can be at most {_LONGEST_WINDOW:,}")
        if isinstance(self.sections, Sequence):
            if len(self.sections) > _MOST_SECTIONS:
                raise InvalidValueError(f"at most {_MOST_SECTIONS:,} sections can be listed")
            vars(self)["sections"] = tuple(whole_number(n, "a section", 1) for n in self.sections)
        elif self.sections is not None:
            vars(self)["sections"] = whole_number(self.sections, "sections")
        for name in ("nrules", "nrules_v"):
            if not isinstance(pattern := getattr(self, name), str):
                raise InvalidTypeError(f"{name} must be a string, not {describe(pattern)}")
            translation_of(_name_pattern(pattern))

    def with_arguments(self, words: Sequence[str]) -> Settings:
        """These settings, changed by options that are written as for vislcg3."""
        changes: dict[str, Any] = {}
        rest = iter(words)
        try:
            for word in rest:
                option, equals, value = _SHORT_OPTIONS.get(word, word).partition("=")
                name = option.removeprefix("--").replace("-", "_")
                if not (option.startswith("--") and name in vars(DEFAULTS)):
                    raise GrammarError(f"the option {word} is not supported in CMDARGS")
                if isinstance(default := getattr(DEFAULTS, name), bool):
                    changes[name] = True
                else:
                    convert = parse_sections if default is None else type(default)
                    changes[name] = convert(value if equals else next(rest, "").strip("\"'"))
            return replace(self, **changes)
        except ValueError as error:
            message = error if isinstance(error, NltkExtError) else f"{word} needs a number"
            raise GrammarError(str(message)) from None

    def for_grammar(self, definition: Definition) -> Settings:
        """With a grammar's CMDARGS where these are at their defaults, and its CMDARGS-OVERRIDE."""
        if not (definition.arguments or definition.forced_arguments):
            return self
        chosen = {name: own for name, own in vars(self).items() if own != getattr(DEFAULTS, name)}
        settings = replace(DEFAULTS.with_arguments(definition.arguments), **chosen)
        return settings.with_arguments(definition.forced_arguments)

    def _runs(self, rule: Rule) -> bool:
        skipped = ("MAP", "ADD", "REPLACE") * self.no_mappings
        skipped += ("SUBSTITUTE", "APPEND") * self.no_corrections
        return not (
            rule.action in skipped
            or (self.nrules and not _has_match(self.nrules, rule.name))
            or (self.nrules_v and _has_match(self.nrules_v, rule.name))
        )

    def schedule(self, definition: Definition) -> list[int]:
        """`Machine.schedule`. Stage k has the rules of the first k sections that are run."""
        ends = accumulate(map(len, definition.rule_groups()), initial=0)
        before, *sections, after = (range(start, end) for start, end in pairwise(ends))
        while sections and not sections[-1]:  # in vislcg3, these start no stage
            sections.pop()
        if self.no_sections:
            sections = []
        elif isinstance(self.sections, Sequence):
            sections = [sections[number - 1] for number in self.sections if number <= len(sections)]
        else:
            sections = sections[: self.sections]
        stages = [(True, sorted({*chain(*sections[: k + 1])})) for k in range(len(sections))]
        stages = [(False, list(before))] * (not self.no_before_sections) + stages
        stages += [(False, list(after))] * (not self.no_after_sections)
        runs = [*map(self._runs, definition.all_rules())]
        stages = [(repeats, [i for i in rules if runs[i]]) for repeats, rules in stages]
        return [number for repeats, rules in stages for number in (repeats, len(rules), *rules)]


def parse_sections(text: str) -> int | list[int]:
    """The value of --sections."""
    if re.fullmatch(r"[0-9]{1,5}", text):
        return int(text)
    if not re.fullmatch(r"[0-9]{1,3}(-[0-9]{1,3})?(,[0-9]{1,3}(-[0-9]{1,3})?)*", text):
        raise InvalidValueError("for the sections, expected a number, or ranges such as 1,4-6")
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",")]
    return [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]


def _name_pattern(pattern: str) -> Tag:
    return Tag(f"/{pattern}/", is_regex=True)


def _has_match(pattern: str, name: str) -> bool:
    return bool(searcher(_name_pattern(pattern), len(name))(name))


DEFAULTS = Settings()

"""How a grammar is run. These are vislcg3's options, and its defaults."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from nltk_ext.cg.syntax.rules import Definition
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError

_LONGEST_WINDOW = 100_000
_MOST_SECTIONS = 1000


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
    """

    sections: int | Sequence[int] | None = None
    soft_limit: int = 300
    hard_limit: int = 500
    no_pass_origin: bool = False
    split_mappings: bool = False
    max_runs: int = 0
    num_windows: int = 2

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

    def schedule(self, definition: Definition) -> list[int]:
        """`Machine.schedule`. Stage k has the rules of the first k sections that are run."""
        ends = accumulate(map(len, definition.rule_groups()), initial=0)
        before, *sections, after = (range(start, end) for start, end in pairwise(ends))
        while sections and not sections[-1]:  # in vislcg3, these start no stage
            sections.pop()
        if isinstance(self.sections, Sequence):
            sections = [sections[number - 1] for number in self.sections if number <= len(sections)]
        else:
            sections = sections[: self.sections]
        stages = [(True, sorted({*chain(*sections[: k + 1])})) for k in range(len(sections))]
        stages = [(False, list(before)), *stages, (False, list(after))]
        return [number for repeats, rules in stages for number in (repeats, len(rules), *rules)]


DEFAULTS = Settings()

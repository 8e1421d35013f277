"""How well each rule of a grammar does on a corpus whose right readings are known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.cg.syntax.rules import Rule
from nltk_ext.cg.trace import Trace
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import Table

type Gold = Cohort | Reading | str  # the right readings; the right one; or its tags

_MOST_EXAMPLES = 3
_CONTEXT = 4  # words on each side


class RuleRow(NamedTuple):
    """`fired` counts cohorts, and `removed` readings. `wrong` cohorts lost their last right one."""

    rule: str
    fired: int
    removed: int
    wrong: int
    examples: str


class RuleReport(Table[RuleRow]):
    """A row for each rule that fired, the most often wrong first.

    :ivar never_fired: the other rules.
    """

    def __init__(
        self, rules: Sequence[Rule], runs: Iterable[tuple[Sequence[Cohort], Sequence[Gold], Trace]]
    ) -> None:
        fired, removed, wrong = Counter[int](), Counter[int](), Counter[int]()
        examples: dict[int, list[str]] = defaultdict(list)
        index_of = {id(rule): i for i, rule in enumerate(rules)}
        for cohorts, gold, trace in runs:
            if len(gold) != len(cohorts):
                raise InvalidValueError(
                    f"there are {len(cohorts)} cohorts, but {len(gold)} in gold"
                )
            tests = list(map(_is_right, gold))
            fired.update(index_of[rule] for rule, _ in {(id(e.rule), e.time) for e in trace.events})
            # Rules may have made copies of a right reading, such as one for each mapping tag.
            readings = [*trace.survivors, *(event[:2] for event in trace.removals)]
            right_left = Counter(i for i, reading in readings if tests[i](reading))
            for position, reading, rule, *_ in trace.removals:
                removed[index := index_of[id(rule)]] += 1
                right_left[position] -= (is_right := tests[position](reading))
                if is_right and not right_left[position]:
                    wrong[index] += 1
                    examples[index] += [_example(cohorts, position, reading)] * (
                        wrong[index] <= _MOST_EXAMPLES
                    )
        self.never_fired = [rule for i, rule in enumerate(rules) if not fired[i]]
        rows = [
            RuleRow(rules[i].label, fired[i], removed[i], wrong[i], " | ".join(examples[i]))
            for i in sorted(fired, key=lambda i: (-wrong[i], i))
        ]
        never = ", ".join(rule.label for rule in self.never_fired[:20]) + ", …" * (
            len(self.never_fired) > 20
        )
        title = f"{len(rows)} of {len(rules)} rules fired" + f"; never: {never}" * bool(never)
        super().__init__(rows, RuleRow._fields, title)


def _is_right(gold: Gold) -> Callable[[Reading], bool]:
    """A reading is right if it has all that a right one has; rules may have added more."""
    if isinstance(gold, str):
        tags = set(gold.split())
        return lambda reading: tags <= set(reading.tags)
    if not isinstance(gold, Cohort | Reading):
        raise InvalidTypeError(f"gold must hold Cohorts, Readings or tags, not {describe(gold)}")
    readings = gold.readings if isinstance(gold, Cohort) else [gold]
    return lambda own: any(r.lemma == own.lemma and set(r.tags) <= set(own.tags) for r in readings)


def _example(cohorts: Sequence[Cohort], position: int, reading: Reading) -> str:
    words = [
        cohort.word for cohort in cohorts[max(position - _CONTEXT, 0) : position + _CONTEXT + 1]
    ]
    words[min(position, _CONTEXT)] = f"[{cohorts[position].word} {' '.join(reading.tags)}]"
    return " ".join(words)

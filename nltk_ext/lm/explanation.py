"""The table that `explain` returns, in which each figure follows from those beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nltk_ext.core.arrays import Floats
from nltk_ext.core.table import Table
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.scoring.lookup import ABSENT
from nltk_ext.lm.scoring.scorer import Scorer

type Figures = dict[str, Any]  # one row's figures, by column


class Step(NamedTuple):
    """One order's part in a probability."""

    ids: list[int]  # the words of the n-gram
    node: int  # the n-gram's node in the trie, or ABSENT
    context: int  # the context's node, or ABSENT if it was never seen or is empty
    weight: float | None  # the context's backoff weight; None for a unigram
    probability: float


class Counted(NamedTuple):
    """What a step's n-gram hw was smoothed from."""

    count: int  # type: ignore[assignment]  # C(hw)
    total: int  # C(h)
    level: Level  # the n-grams of the context h alone
    lower: Floats  # P(w | h') for every word
    parameters: Floats  # this order's

    def c_dagger(self, discounts: Floats) -> Figures:
        """The discount that `parameters()` lists for this count, and what that leaves of it."""
        if not self.count:
            return {"discount": None, "c†": None}
        discount = float(discounts[min(self.count, len(discounts)) - 1])
        return {"discount": discount, "c†": max(self.count - discount, 0.0)}

    def word_frequency(self) -> Figures:
        """How `Level.word_frequencies` sets tokens aside for the words that were not seen."""
        unseen, floor = self.level.unseen_words()
        return {
            "for unseen": unseen * floor or None,
            "unseen words": None if self.count else unseen,
            "c†": float(self.count or floor),
        }


def steps_of(scorer: Scorer, ids: list[int]) -> list[Step]:
    """The steps for an n-gram, the highest order first."""
    starts = range(len(ids) if scorer.backoff.uses_lower else 1)
    return [_step(scorer, ids[start:]) for start in starts]


def _step(scorer: Scorer, ids: list[int]) -> Step:
    context, weight = ABSENT, None
    if len(ids) > 1:
        context = scorer.trie.node(ids[:-1])
        weight = scorer.weight(context)
    return Step(ids, scorer.trie.node(ids), context, weight, scorer.probability(ids))


def uniform_row(predictable: int) -> Figures:
    """The row below the single words, for a model that ends in the uniform distribution 1 / V."""
    return {"order": 0, "n-gram": "(any word)", "count": 1, "of": predictable, "P": 1 / predictable}


def title(ngram: Sequence[str], probability: float) -> str:
    """What was asked, and the answer."""
    *before, last = ngram
    asked = f"{last} | {' '.join(before)}" if before else last
    return f"P({asked}) = {probability:.6g}"


def as_table(rows: list[Figures], columns: str, title: str) -> Table[tuple[Any, ...]]:
    """The rows as a table. A column whose name ends in ? is shown only if a row has its figure."""
    names = [
        name.removesuffix("?")
        for name in columns.split(", ")
        if not name.endswith("?") or any(row.get(name[:-1]) is not None for row in rows)
    ]
    return Table([tuple(map(row.get, names)) for row in rows], names, title)

"""Comparing models' adjusted counts with the counts in held-out text (Church and Gale 1991)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, sums_by
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.plotting import Axes, axes, legend
from nltk_ext.core.table import Table
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.sentences import Sentences
from nltk_ext.lm.scoring.lookup import BREAK
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.tuning import Events, held_out_events


class AdjustedCounts(Table[tuple[Any, ...]]):
    """Rows of c, N_c, the held-out count, and each model's adjusted count."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each column against c, on `ax` or a new figure. Returns the matplotlib Axes."""
        ax = axes(ax)
        counts, _, *columns = np.array(self, float).T
        ax.plot(counts, counts, color="0.6", linestyle=":")
        lines = ax.plot(counts, columns[0], color="black", marker="o", linewidth=2.5)
        lines += [ax.plot(counts, column, marker=".")[0] for column in columns[1:]]
        legend(ax, lines, self.columns[2:])
        ax.set(xlabel="count in training, c (dotted)", ylabel="adjusted count", title=self.title)
        ax.set_xticks(counts)
        return ax


def adjusted_counts(
    models: Mapping[str, CountedModel] | Iterable[CountedModel],
    held_out: Sentences,
    highest: int = 9,
) -> AdjustedCounts:
    """For the n-grams hw seen c times, each model's mean P(w | h) × C(h), and the held-out count.

    The held-out count is their mean count in `held_out`, scaled to the size of the training text.
    The row for c = 0 covers every word that never followed a seen context.

    :param models: of one order, trained on the same text. A mapping gives them names.
    """
    check_iterable(models, "models must be a list of language models")
    named = list(
        models.items() if isinstance(models, Mapping) else ((type(m).__name__, m) for m in models)
    )
    scorers = _comparable([model for _, model in named])
    first, highest = scorers[0], whole_number(highest, "highest")
    n, trie = first.order, first.trie
    nodes = trie.nodes(n)
    counts = trie.counts[n - 1].astype(np.int64) * (trie.words(nodes) != first.never_predicted)
    _, context = np.unique(trie.parents(nodes), return_inverse=True)
    totals = sums_by(context, counts, 0)
    row_of = np.where((counts > 0) & (counts <= highest), counts, highest + 1)

    def by_row(values: Floats | Ints, of_unseen: float) -> Floats:
        return np.append(of_unseen, sums_by(row_of, values, highest + 2)[1:-1])

    possible = np.count_nonzero(totals) * first.predictable
    N = by_row(np.ones(len(counts)), float(possible - np.count_nonzero(counts)))
    events = held_out_events(first, held_out, named[0][1].preparation)
    columns = [by_row(*_held_out_counts(counts, events))]
    for scorer in scorers:
        expected = scorer.backoff.probs[nodes] * totals[context] * (counts > 0)
        columns.append(by_row(expected, max(totals.sum() - expected.sum(), 0)))
    rows = [
        (c, int(N[c]), *(float(x[c] / N[c]) for x in columns)) for c in range(highest + 1) if N[c]
    ]
    names = [str(name) for name, _ in named]
    return AdjustedCounts(rows, ("c", "N_c", "held-out", *names), f"Adjusted counts of {n}-grams")


def _comparable(models: list[CountedModel]) -> list[Scorer]:
    if not models:
        raise InvalidValueError("there are no models to compare")
    for model in models:
        if not isinstance(model, CountedModel) or not model.counts.is_complete:
            raise InvalidTypeError(f"a model must have all its counts, unlike {describe(model)}")
    first, *others = scorers = [model._current() for model in models]
    for other in others:
        if not (
            (other.order, other.padding, other.names) == (first.order, first.padding, first.names)
            and np.array_equal(other.trie.keys, first.trie.keys)
            and all(map(np.array_equal, other.trie.counts, first.trie.counts))
        ):
            raise InvalidValueError("the models must have the same order, vocabulary and text")
    return scorers


def _held_out_counts(counts: Ints, events: Events) -> tuple[Floats, float]:
    """The scaled count of each n-gram of the highest order, and that of all the unseen ones."""
    places = events.ngrams[-1] if events.ngrams else events.words
    in_seen_context = places != BREAK
    scale = counts.sum() / max(int(np.count_nonzero(in_seen_context)), 1)
    if events.contexts:
        in_seen_context &= events.contexts[-1] >= 0
    found = np.bincount(places[places >= 0], minlength=len(counts)) * (counts > 0)
    return found * scale, float((np.count_nonzero(in_seen_context) - found.sum()) * scale)

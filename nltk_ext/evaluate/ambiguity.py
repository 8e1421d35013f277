"""Recall against ambiguity, the measure of a tagger that may leave a word several tags.

The more tags it leaves, the likelier the right one is among them, so the two are shown together.
"""

from collections.abc import Iterator
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.plotting import Axes, axes, legend
from nltk_ext.core.table import Figures
from nltk_ext.evaluate.tagging import (
    Ambiguity,
    TaggedSents,
    candidates_of,
    read_tagged,
    scored_words,
    tag_all,
)
from nltk_ext.evaluate.tasks import TAGGING, Named, by_name, task_of
lazy from nltk_ext.lexicon import Lexicon
lazy from nltk_ext.lexicon.treebank import with_joined_tags

_RATIOS = (1.0, 0.5, 0.2, 0.1, 0.03, 0.01, 0.003, 0.001)


class Point(NamedTuple):
    tagger: str
    ratio: float | None  # a tag stays if its posterior is at least this share of the best
    recall: float
    tags_per_word: float


class RecallAgainstAmbiguity(Figures[Point]):
    """A row for each tagger, and for each ratio if the tagger gives posteriors."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw recall against tags per word. Returns the matplotlib Axes."""
        ax, lines = axes(ax), {}
        for name in dict.fromkeys(point.tagger for point in self):
            points = sorted((p.tags_per_word, 100 * p.recall) for p in self if p.tagger == name)
            style = "o-" if len(points) > 1 else "D"
            (lines[name],) = ax.plot(*zip(*points, strict=True), style, markersize=5)
        ax.set(xlabel="tags per word", ylabel="recall: words that keep the right tag, %")
        ax.set_title("Recall against ambiguity")
        ax.grid(color="0.9")
        legend(ax, list(lines.values()), lines)
        return ax


def recall_against_ambiguity(taggers: Named, tagged_sents: TaggedSents) -> RecallAgainstAmbiguity:
    """For each tagger, how often a word keeps its right tag, and how many tags it keeps.

    A `Lexicon` keeps all its readings, a constraint tagger its `candidates`, a tagger with
    `posteriors` those near the best, and any other tagger one.

    :param taggers: one, a list, or a dict that names them. A list in that dict makes one line.
    """
    is_one = hasattr(taggers, "lookup") or hasattr(taggers, "tag")
    text = read_tagged(with_joined_tags(tagged_sents))
    rows = [
        Point(name, ratio, *ambiguity)
        for name, series in by_name([taggers] if is_one else taggers, "taggers").items()
        for tagger in (series if isinstance(series, list | tuple) else [series])
        for ratio, ambiguity in _points(tagger, text)
    ]
    return RecallAgainstAmbiguity(rows, Point._fields)


def _points(tagger: Any, text: Any) -> Iterator[tuple[float | None, Ambiguity]]:
    """The tagger's one point, with no ratio; or a point for each ratio, if it has posteriors."""
    scored, sentences = scored_words(text.tags).tolist(), text.split(text.words)
    gold = [*compress(text.tags, scored)]
    if isinstance(tagger, Lexicon):
        readings: Memo[str, set[str]] = Memo(
            lambda word: {tagger.output_tag(" ".join(r.tags)) for r in tagger.lookup(word)}
        )
        kept: Any = map(readings.__getitem__, text.words)
    elif task_of(tagger) is not TAGGING:
        raise InvalidTypeError(f"expected a tagger or a Lexicon, not {describe(tagger)}")
    elif hasattr(tagger, "posteriors"):
        posteriors = chain.from_iterable(map(tagger.posteriors, sentences))
        yield from _by_ratio(gold, [*compress(posteriors, scored)])
        return
    elif hasattr(tagger, "candidates"):
        kept = candidates_of(tagger, sentences)
    else:
        tags = tag_all(tagger, text.tagged_sents(), ()).predicted
        kept = (() if tag is None else (tag,) for tag in tags)
    yield None, Ambiguity.of(gold, [*compress(kept, scored)])


def _by_ratio(
    gold: list[Any], posteriors: list[dict[Any, float]]
) -> Iterator[tuple[float, Ambiguity]]:
    """Keep each tag whose posterior is at least `ratio` times that of its word's best tag."""
    best = np.array([max(probs.values()) for probs in posteriors])
    right = np.array([probs.get(tag, 0.0) for probs, tag in zip(posteriors, gold, strict=True)])
    all_posteriors = np.fromiter(chain.from_iterable(probs.values() for probs in posteriors), float)
    best_of_same_word = best.repeat(list(map(len, posteriors)))
    for ratio in _RATIOS:
        kept = int(np.count_nonzero(all_posteriors >= ratio * best_of_same_word))
        yield ratio, Ambiguity(float(np.mean(right >= ratio * best)), kept / len(gold))

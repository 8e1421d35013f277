"""The report on a tagger: known and unknown words, untagged words, and what a grammar leaves."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Mapping, Set
from functools import cached_property
from itertools import chain
from operator import contains, itemgetter
from typing import Any, ClassVar, NamedTuple

import nltk
import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, gather_rows, offsets_of, row_numbers
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.memo import Memo
from nltk_ext.core.table import Figures, Table
from nltk_ext.evaluate.chunks import ChunkMatches, are_iob, match_chunks
from nltk_ext.evaluate.intervals import Interval, Statistic
from nltk_ext.evaluate.labels import LabelReport, LabelRow
from nltk_ext.evaluate.metrics import Scores, macro_average, precision_recall_f1
from nltk_ext.evaluate.partition import Keys, group_ids, select
lazy from nltk_ext.lexicon import Lexicon
lazy from nltk_ext.lexicon.tagged import (
    Gold,
    read_gold,  # the lexicon brings Numba
)
lazy from nltk_ext.lexicon.tokens import as_text
lazy from nltk_ext.tag import ConstraintTagger
lazy from nltk_ext.tag.backoff import training_words
lazy from nltk_ext.tag.brill.initial import by_word_alone

type TaggedSents = Iterable[Iterable[tuple[Any, Any]]]
type Known = Container[Any] | TaggedSents

_EXAMPLES = 3
_CONTEXT = 2  # words on each side
_CHUNK_METRICS = ("chunk_precision", "chunk_recall", "chunk_f1")


class Subset(NamedTuple):
    """Accuracy on some of the words; None if there are no such words."""

    words: int
    accuracy: float | None
    interval: Interval | None


class Ambiguity(NamedTuple):
    """How often the right tag is among a word's candidates, and how many those are."""

    recall: float
    tags_per_word: float

    @classmethod
    def of(cls, gold: list[Any], candidates: list[Collection[Any]]) -> Ambiguity:
        """Measure it, given each word's gold tag and its candidates."""
        right = sum(map(contains, candidates, gold))
        return cls(right / len(gold), sum(map(len, candidates)) / len(gold))


class Tagging(NamedTuple):
    """A text with its gold tags, and a tagger's output. Each list has an entry for each word."""

    offsets: Ints  # where each sentence starts
    words: list[str]
    gold: list[Any]
    predicted: list[Any]
    is_known: list[bool] | None = None  # None if the words of training cannot be told
    candidates: list[Collection[Any]] | None = None  # None unless it is a constraint tagger


class TaggerReport(LabelReport):
    """A tagger's tags against the right ones. `evaluate` makes one from the tagger.

    A word that the tagger gave None is an error, but None is not a tag: it lowers recall and not
    precision. A word whose gold tag is None is not scored.

    If the gold tags are IOB tags, such as "B-NP", it also scores their `chunks`. `score` and
    `interval` then take "chunk_precision", "chunk_recall" and "chunk_f1" too.

    :param known: the words of training, or its tagged sentences.
    :param groups: for each sentence its document, so that intervals allow for their differences.
    :ivar ambiguity: for a constraint tagger, the recall and the number of its `candidates`.
    """

    metrics: ClassVar = (*LabelReport.metrics, *_CHUNK_METRICS)
    _NOUN: ClassVar = "tag"
    _NONE_IS_A_LABEL: ClassVar = False

    def __init__(
        self,
        gold: TaggedSents,
        tagged: TaggedSents,
        *,
        known: Known | None = None,
        groups: Keys | None = None,
    ) -> None:
        text, output = read_tagged(gold), read_tagged(tagged)
        _check_same_words(text, output)
        is_known = _are_known(text, None if known is None else known_words(known))
        self._set_up(Tagging(text.offsets, text.words, text.tags, output.tags, is_known), groups)

    def _set_up(self, tagging: Tagging, groups: Keys | None) -> None:
        self._offsets, self._words = tagging.offsets, tagging.words
        self._scored = np.flatnonzero(scored_words(tagging.gold))  # these words are the decisions
        per_word: Iterable[Any] = tagging[2:]
        if len(self._scored) < len(self._words):
            per_word = (field and select(field, self._scored) for field in per_word)
        gold, predicted, is_known, candidates = per_word
        self._sentences = row_numbers(self._offsets)[self._scored]
        units = group_ids(groups, len(self._offsets) - 1)[self._sentences]
        units = (np.cumsum(np.bincount(units) > 0) - 1)[units]  # renumber, without the empty ones
        self._count(gold, predicted, units)
        self._is_known = None if is_known is None else np.array(is_known)
        self.ambiguity = None if candidates is None else Ambiguity.of(gold, candidates)

    @cached_property
    def known(self) -> Subset | None:
        """The accuracy on the words that training had; None if those cannot be told."""
        return None if self._is_known is None else self._subset(self._is_known)

    @cached_property
    def unknown(self) -> Subset | None:
        """The accuracy on the words that training did not have."""
        return None if self._is_known is None else self._subset(~self._is_known)

    @property
    def chunks(self) -> Scores | None:
        """Precision, recall and F1 of whole chunks, as in NLTK's ChunkScore. None unless IOB."""
        if self._chunk_matches is None:
            return None
        return _chunk_scores(self._chunk_counts.sum(axis=1))

    @property
    def per_chunk(self) -> Figures[LabelRow] | None:
        """The same for each type of chunk, with how many of them are gold."""
        if (matches := self._chunk_matches) is None:
            return None
        counts = matches.counts(matches.types, len(matches.names))
        columns = *precision_recall_f1(counts).tolist(), map(int, counts[0] + counts[2])
        return Figures(map(LabelRow, matches.names, *columns), ("chunk", *LabelRow._fields[1:]))

    @cached_property
    def _chunk_matches(self) -> ChunkMatches | None:
        tags = list(self._ids)
        if not are_iob([tag for tag, count in zip(tags, self._support, strict=True) if count]):
            return None
        after_gap = np.diff(self._scored, prepend=-1) > 1  # a word with no gold tag ends a chunk
        is_first = after_gap | (np.diff(self._sentences, prepend=-1) > 0)
        return match_chunks(tags, self._gold, self._predicted, is_first)

    @cached_property
    def _chunk_counts(self) -> Floats:
        """tp, fp and fn of the chunks, with a column for each unit."""
        if (matches := self._chunk_matches) is None:
            raise InvalidValueError("there are no chunks: not all gold tags are B-…, I-… or O")
        return matches.counts(self._units[matches.starts], self._unit_count)

    def _statistic(self, metric: str) -> Statistic:
        if metric not in _CHUNK_METRICS:
            return super()._statistic(metric)
        counts, which = self._chunk_counts, _CHUNK_METRICS.index(metric)
        return lambda unit_weights: _chunk_scores(counts @ unit_weights)[which]

    def _difference_after_swaps(self, other: Any, metric: str) -> Callable[[Bools], float]:
        if metric not in _CHUNK_METRICS:
            return super()._difference_after_swaps(other, metric)
        ours, theirs, which = self._chunk_counts, other._chunk_counts, _CHUNK_METRICS.index(metric)

        def difference(is_swapped: Bools) -> float:
            first, second = np.where(is_swapped, [theirs, ours], [ours, theirs]).sum(axis=2)
            return _chunk_scores(first)[which] - _chunk_scores(second)[which]

        return difference

    @property
    def untagged(self) -> int:
        """How many words the tagger gave None."""
        return int(np.count_nonzero(self._predicted == len(self.labels)))

    @property
    def sentence_accuracy(self) -> float:
        """The share of the sentences that have no error."""
        wrong, every = np.bincount(self._sentences, ~self._is_right), np.bincount(self._sentences)
        return float(1 - np.count_nonzero(wrong) / np.count_nonzero(every))

    def errors(self) -> Table[tuple[int, int, str, Any, Any, str]]:
        """Each wrong tag: its sentence and position, the word, both tags, and the context."""
        rows = []
        for i in np.flatnonzero(~self._is_right).tolist():
            sentence, position, context = self._locate(i)
            word = self._words[self._scored[i]]
            rows.append((sentence, position, word, self.gold[i], self.predicted[i], context))
        return Table(rows, ("sentence", "position", "word", "gold", "predicted", "context"))

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        parts = {"known": self.known, "unknown": self.unknown, "ambiguity": self.ambiguity}
        return {
            **super().as_dict(),
            **{name: None if part is None else part._asdict() for name, part in parts.items()},
            "untagged": self.untagged,
            "sentence_accuracy": self.sentence_accuracy,
            **({"chunks": self.chunks._asdict()} if self.chunks else {}),
        }

    def _subset(self, among: Bools) -> Subset:
        if not (size := int(np.count_nonzero(among))):
            return Subset(0, None, None)
        return Subset(
            size, float(self._is_right[among].mean()), self._accuracy_interval(among, 0.95)
        )

    def _locate(self, i: int) -> tuple[int, int, str]:
        """A decision's sentence, its position there, and the words around it."""
        words, offsets = self._words, self._offsets
        index = int(self._scored[i])
        sentence = int(offsets.searchsorted(index, side="right")) - 1
        start, end = offsets[sentence : sentence + 2].tolist()
        before = words[max(index - _CONTEXT, start) : index]
        after = words[index + 1 : min(index + 1 + _CONTEXT, end)]
        return sentence, index - start, as_text([*before, f"[{as_text([words[index]])}]", *after])

    def _examples(self, decisions: Ints) -> str:
        words = select(self._words, self._scored[decisions])
        (first, _), *others = Counter(words).most_common(_EXAMPLES)
        context = self._locate(int(decisions[words.index(first)]))[2]
        also = ", ".join(as_text([word]) for word, _ in others)
        return context + (f" (also {also})" if others else "")

    def _why_not_paired(self, other: Any) -> str | None:
        if self._words != other._words:
            return "they are not of the same words in one order"
        return super()._why_not_paired(other)

    def _summary(self) -> dict[str, Any]:
        columns: dict[str, Any] = {"accuracy": self.accuracy}
        if self.chunks:
            columns["chunk_f1"] = self.chunks.f1
        if self.known and self.unknown:
            columns |= {"known": self.known.accuracy, "unknown": self.unknown.accuracy}
        if self.untagged:
            columns["untagged"] = self.untagged
        return columns | (self.ambiguity._asdict() if self.ambiguity else {})

    def _headline(self) -> str:
        lines = [super()._headline(), f"Sentences with no error: {self.sentence_accuracy:.4f}"]
        if self.chunks:
            lines.append("Chunks: precision {:.4f}, recall {:.4f}, F1 {:.4f}".format(*self.chunks))
        if self.untagged:
            lines.append(f"Words tagged None, which count as errors: {self.untagged:,}")
        if self.ambiguity:
            lines.append("Candidates: recall {:.4f} at {:.4f} tags a word".format(*self.ambiguity))
        return "\n".join(lines)

    def _tables(self) -> list[Table[Any]]:
        tables = [self._label_table()]
        if per_chunk := self.per_chunk:
            tables.insert(0, per_chunk)
        if self.known and self.unknown:
            rows = [("known", *self.known), ("unknown", *self.unknown)]
            tables.insert(0, Figures(rows, ("words", "count", "accuracy", "95% interval")))
        return tables if self._is_right.all() else [*tables, self.confusions()]


def _chunk_scores(counts: Floats) -> Scores:
    return macro_average(counts[:, np.newaxis])


def tagger_report(_: object, tagging: Tagging, groups: Keys | None) -> TaggerReport:
    """A report on the result of `tag_all`, which holds more than the constructor takes."""
    report = TaggerReport.__new__(TaggerReport)
    report._set_up(tagging, groups)
    return report


def pool_taggings(parts: list[Tagging], order: Ints) -> Tagging:
    """Join the results on several texts, and put all their sentences in the given order."""
    offsets, *fields = zip(*parts, strict=True)
    indices, lengths = gather_rows(offsets_of(chain(*map(np.diff, offsets))), order)
    pooled: list[Any] = [None if None in f else select([*chain(*f)], indices) for f in fields]
    return Tagging(offsets_of(lengths), *pooled)


def read_tagged(tagged_sents: TaggedSents) -> Gold:
    """The words and tags, checked."""
    return read_gold(tagged_sents)


def scored_words(gold: list[Any]) -> Bools:
    """Which words have a gold tag, and so can be scored. At least one must."""
    if None not in gold:
        return np.ones(len(gold), bool)
    if not (scored := np.array([tag is not None for tag in gold])).any():
        raise InvalidValueError("no word has a gold tag: all are None")
    return scored


def tag_all(tagger: Any, tagged_sents: TaggedSents, known: Container[str] | None) -> Tagging:
    """Let `tagger` tag the words of `tagged_sents`, without showing it their gold tags."""
    text = read_tagged(tagged_sents)
    # Find the known words before tagging, since NLTK's HMM learns words as it tags.
    is_known = _are_known(text, _words_known_to(tagger) if known is None else known)
    if tag_word := by_word_alone(tagger):  # it ignores context, so tag each word type once
        predicted = [*map(Memo(tag_word).__getitem__, text.words)]
        return Tagging(text.offsets, text.words, text.tags, predicted, is_known)
    sentences = list(filter(None, text.split(text.words)))  # NLTK's HMM fails on an empty one
    candidates = candidates_of(tagger, sentences) if hasattr(tagger, "candidates") else None
    tag_sents = getattr(tagger, "tag_sents", None)
    answers = tag_sents(sentences) if tag_sents else map(tagger.tag, sentences)
    tagged = [pairs if isinstance(pairs, list) else list(pairs) for pairs in answers]  # or a zip
    if list(map(len, tagged)) != list(filter(None, np.diff(text.offsets).tolist())):
        raise InvalidValueError(f"the {type(tagger).__name__} did not give one tag to each word")
    predicted = [*map(itemgetter(1), chain.from_iterable(tagged))]
    return Tagging(text.offsets, text.words, text.tags, predicted, is_known, candidates)


def candidates_of(tagger: Any, sentences: list[list[str]]) -> list[Collection[Any]]:
    """The tags that a constraint tagger leaves to each word."""
    if getattr(tagger.candidates, "__func__", None) is ConstraintTagger.candidates:
        return list(tagger._survivors(sentences))  # the same, for all sentences in one run
    return list(chain.from_iterable(map(tagger.candidates, sentences)))


def _are_known(text: Gold, known: Container[str] | None) -> list[bool] | None:
    return None if known is None else [*map(known.__contains__, text.words)]


def known_words(known: Any) -> Container[str]:
    """A user's `known`, as something to look words up in."""
    if isinstance(known, Lexicon):  # its `in` would also accept a word by its lower-case form
        return frozenset(known) if known.is_trained else known
    if isinstance(known, Set | Mapping):
        return known
    check_iterable(known, "known must be words, or the sentences of training", but_not=str)
    items = list(known)
    if not items or (any(map(_is_word, items)) and all(isinstance(i, Hashable) for i in items)):
        return frozenset(items)
    return frozenset(read_tagged(items).words)


def _is_word(item: Any) -> bool:
    """Whether an item of `known` is a token, such as ("the", "DT"), and not a tagged sentence."""
    if isinstance(item, tuple):
        return not all(isinstance(part, tuple | list) for part in item)
    return isinstance(item, str | bytes | frozenset) or not isinstance(item, Iterable)


def _words_known_to(tagger: Any) -> Container[str] | None:
    """NLTK's n-gram taggers cannot tell: they drop each word that their backoff gets right."""
    if isinstance(tagger, nltk.BrillTagger):
        return _words_known_to(tagger._initial_tagger)
    words = None if isinstance(tagger, nltk.PerceptronTagger) else training_words(tagger)
    return None if words is None else known_words(words)


def _check_same_words(text: Gold, output: Gold) -> None:
    if text.words == output.words and np.array_equal(text.offsets, output.offsets):
        return
    ours, theirs = text.split(text.words), output.split(output.words)
    for i, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        if one != other:
            raise InvalidValueError(
                f"sentence {i} has the gold words {as_text(one)[:200]!r}, "
                f"but was tagged as {as_text(other)[:200]!r}"
            )
    raise InvalidValueError(f"there are {len(ours)} gold sentences, but {len(theirs)} tagged ones")

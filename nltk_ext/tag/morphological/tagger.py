"""The lecture's tagger for any language: each word gets a lemma, a part of speech and features."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, Self, cast

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.cg import Cohort, Reading
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import check_iterable, checked_array, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.preparation import WHOLE_READINGS, peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.analyser import analysed, as_lexicon
from nltk_ext.lexicon.table import Tags
from nltk_ext.lexicon.treebank import joined_tags, with_joined_tags
from nltk_ext.lm.counting.sentences import batches_of
from nltk_ext.tag.base import RAW_TEXT, checked_index
from nltk_ext.tag.morphological import crf
from nltk_ext.tag.morphological.crf import BEAM, NO_GOLD, Text, Trellis, Weights
from nltk_ext.tag.morphological.explanation import explain
from nltk_ext.tag.morphological.features import Batch, Word, read_batch, spelling
from nltk_ext.tag.morphological.lemmas import LemmaCandidates
from nltk_ext.tag.morphological.lexicon import MOST_REMEMBERED, Forms, ReadingLexicon
from nltk_ext.tag.morphological.tagset import Analysis, Tagset
from nltk_ext.tag.morphological.training import (
    MOST_BITS,
    Treebank,
    learn_weights,
)
from nltk_ext.tag.passing import PassingTagger, mark_tentative
from nltk_ext.tag.weighted.explanation import Vote

_LARGEST_WEIGHT = 1e6


class MorphologicalTagger(PassingTagger):
    """Gives each word a whole `Reading`, with its lemma and features. Make one with `train`.

    As a tagger, it gives a reading's tags joined by spaces. Any token may be a `Cohort`, and then
    gets one of its own readings.

    >>> tagger = MorphologicalTagger.train([
    ...     [("a", Reading("a", "DET")), ("dog", Reading("dog", "NOUN Number=Sing"))],
    ...     [("two", Reading("two", "NUM")), ("cats", Reading("cat", "NOUN Number=Plur"))],
    ... ])
    >>> print(*tagger.readings(["two", "dogs"]), sep=", ")
    "two" NUM, "dog" NOUN Number=Plur
    """

    def __init__(
        self,
        tags: list[Tags],
        counts: dict[Analysis, int],
        weights: tuple[Weights, Weights],
        analyser: Any = None,
        **passing: Any,
    ) -> None:
        super().__init__(**passing)
        self._counts, (self._tag_weights, self._lemma_weights) = counts, weights
        self._lexicon = ReadingLexicon(Tagset(tags, counts), counts, Forms(counts))
        self._lemmas = LemmaCandidates(self._lexicon)
        self._analyser = _as_analyser(analyser)
        self._known: dict[tuple[str, int], Reading] = {}  # for a word and its tag

    @classmethod
    def train(
        cls,
        sents: Iterable[Iterable[tuple[Word, Reading]]],
        epochs: int = 5,
        *,
        analyser: Any = None,
        seed: int = 0,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> Self:
        """Learn from sentences of (word, Reading) pairs, such as `corpus.read_readings` gives.

        :param epochs: how often training goes through the sentences.
        :param analyser: a function from a word to its readings, a `Lexicon`, a dict, or cohorts.
            A word then gets one of those readings. If there are none, the tagger guesses.
        :param seed: for the order in which training takes the sentences.

        The other parameters say which words are passed to a backoff, as in `PassingTagger`.
        """
        epochs, seed = whole_number(epochs, "epochs", minimum=1), whole_number(seed, "seed")
        PassingTagger(backoff, pass_unknown, min_confidence, abstain)  # checks before the long part
        sents, preparation = peek_preparation(sents, RAW_TEXT)
        preparation = preparation._replace(tag_column=preparation.tag_column or WHOLE_READINGS)
        treebank, analyser = Treebank.read(sents), _as_analyser(analyser)
        treebank = treebank._replace(words=_with_offers(treebank.words, analyser))
        counts = treebank.counts()
        tagset = Tagset(treebank.tags, counts)
        _check_offers(treebank.words, tagset)
        return cls(
            treebank.tags,
            counts,
            learn_weights(treebank, tagset, epochs, seed),
            analyser,
            backoff=backoff,
            pass_unknown=pass_unknown,
            min_confidence=min_confidence,
            abstain=abstain,
        )._prepared_as(preparation)

    @property
    def lexicon(self) -> Lexicon:
        """The words of training, and the tags that they had."""
        return self._lexicon.words

    def with_analyser(self, analyser: Any) -> Self:
        """This tagger with another analyser, or with None. A model file cannot hold a function."""
        tags, weights = self._lexicon.tagset.tags, (self._tag_weights, self._lemma_weights)
        tagger = type(self)(tags, self._counts, weights, analyser, **self._passing_state())
        return tagger._prepared_as(self.preparation)

    def readings(self, tokens: Iterable[Word]) -> list[Reading]:
        """For each token, its reading in this sentence."""
        return self.readings_sents([self._checked(tokens)])[0]

    def readings_sents(self, sentences: Iterable[Iterable[Word]]) -> list[list[Reading]]:
        """`readings` for each sentence, but much faster."""
        found = []
        for some in batches_of(cast(Any, sentences)):
            checked = [*map(self._checked, some)]
            readings = iter(self._readings(checked) if any(checked) else ())
            found += [
                self._with_backoff(words, [*islice(readings, len(words))]) for words in checked
            ]
        return found

    def lemmatize(self, tokens: Iterable[Word]) -> list[str]:
        """For each token, its lemma in this sentence."""
        return [reading.lemma for reading in self.readings(tokens)]

    def posteriors(self, tokens: Iterable[Word]) -> list[dict[str, float]]:
        """For each token, P(tag | sentence) of each tag that came close, the likeliest first."""
        if not (words := self._checked(tokens)):
            return []
        batch = self._batch([words])
        cells, probs = self._posteriors(batch.text)
        return [
            {
                self._name(batch, word, row[b]): float(p[b])
                for b in np.argsort(-p)
                if row[b] != NO_GOLD
            }
            for word, row, p in zip(batch.text.words, cells, probs, strict=True)
        ]

    def explain(
        self, tokens: Iterable[Word], index: int, against: str | None = None
    ) -> Table[Vote]:
        """The features that decided the tag of `tokens[index]`, those that mattered most first.

        Each has its weight for the chosen tag and for a rival, while the other words keep their
        tags. A backoff has no part in this.

        :param against: the rival. The default is the tag that came closest.
        """
        words = self._checked(tokens)
        i, batch = checked_index(index, len(words)), self._batch([words])
        word = batch.text.words[i]
        cells: Iterable[int] = range(*batch.text.starts[word : word + 2])
        if against is None:  # only those that the search weighed against the neighbours
            cells = [cell for cell in self._posteriors(batch.text)[0][i] if cell != NO_GOLD]
        names = {cell: self._name(batch, word, cell) for cell in cells}
        path = _best_cells(batch.text, self._tag_weights)
        return explain(self._lexicon, batch, self._tag_weights, path, i, names, against)

    def choose_among(self, sentences: list[list[str]], allowed: Sequence[Tags]) -> list[str]:
        """The best tags that give each token one of its `allowed` ones, as one flat list.

        :param allowed: a tuple of tags for each token of all the sentences. An empty one allows
            any tag.
        """
        cohort: Memo[tuple[str, Tags], Cohort] = Memo(
            lambda pair: Cohort(pair[0], [Reading(pair[0], tag) for tag in pair[1]])
        )
        cohorts = iter([cohort[pair] for pair in zip(chain(*sentences), allowed, strict=True)])
        tagged = self.tag_sents([*islice(cohorts, len(words))] for words in sentences)
        pairs = zip(chain(*tagged), allowed, strict=True)
        return [tag if tag in tags or not tags else tags[0] for (_, tag), tags in pairs]

    def accuracy(self, gold: Iterable[Iterable[tuple[Word, Any]]]) -> float:
        """The share of words whose tags are all right. `gold` may have readings or joined tags."""
        return float(super().accuracy(list(with_joined_tags(gold))))  # type: ignore[no-untyped-call]

    def _checked(self, tokens: Iterable[Word]) -> list[Word]:
        check_iterable(tokens, "a sentence must be a list of words", but_not=str | bytes)
        words = list(tokens)
        for word in words:
            if not isinstance(word, str | Cohort):
                raise InvalidTypeError(
                    f"a sentence must be a list of words or cohorts, but has {describe(word)}"
                )
        return words

    def _batch(self, sentences: Sequence[Sequence[Word]]) -> Batch:
        sentences = _with_offers(sentences, self._analyser)
        _check_offers(sentences, self._lexicon.tagset)
        return read_batch(self._lexicon, sentences)

    def _posteriors(self, text: Text) -> tuple[Ints, Floats]:
        shape, no_gold = (len(text.words), BEAM), np.full(len(text.words), NO_GOLD)
        cells, probs = np.full(shape, NO_GOLD), np.zeros(shape)
        crf.posteriors(text, self._tag_weights, Trellis.for_text(text), no_gold, cells, probs)
        return cells, np.minimum(probs, 1)

    def _offered(self, readings: list[Reading], word: Word, tag: int) -> Reading:
        """Of an analyser's readings with one tag, the one whose lemma training knows best."""
        own, counts = self._lexicon.lemma_of.get((spelling(word), tag)), self._lexicon.lemma_counts
        return max(readings, key=lambda r: (r.lemma == own, counts.get(r.lemma, 0)))

    def _name(self, batch: Batch, word: int, cell: int) -> str:
        tag = int(batch.text.tags[cell])
        if offer := batch.offers[word]:
            return " ".join(self._offered(offer[tag], batch.words[word], tag).tags)
        return " ".join(batch.tags[tag])

    def _readings(self, sentences: list[list[Word]]) -> list[Reading]:
        """The three stages: the lexicon's candidates, the best tags, and a lemma for each."""
        batch = self._batch(sentences)
        cells, of_tokens = np.unique(
            _best_cells(batch.text, self._tag_weights), return_inverse=True
        )
        words = batch.text.starts.searchsorted(cells, "right") - 1
        pairs = [*zip(words.tolist(), batch.text.tags[cells].tolist(), strict=True)]
        spellings, offers = [*map(spelling, batch.words)], batch.offers
        known = self._with_lemmas([(spellings[i], tag) for i, tag in pairs if not offers[i]])
        found = [
            self._offered(offers[i][tag], spellings[i], tag)
            if offers[i]
            else known[spellings[i], tag]
            for i, tag in pairs
        ]
        return [*map(found.__getitem__, of_tokens.tolist())]

    def _with_lemmas(self, pairs: list[tuple[str, int]]) -> dict[tuple[str, int], Reading]:
        """A dict with the reading of each (word, tag) pair, and of those from earlier calls."""
        if len(known := self._known) > MOST_REMEMBERED:
            known = self._known = {}  # not emptied, because another thread may be reading it
        lemmas: dict[tuple[str, int], Any] = {
            pair: self._lexicon.lemma_of.get(pair) for pair in pairs if pair not in known
        }
        if unseen := [pair for pair, lemma in lemmas.items() if lemma is None]:
            text, candidates = self._lemmas.read(unseen)
            chosen = _best_cells(text, self._lemma_weights).tolist()
            lemmas.update(zip(unseen, map(candidates.__getitem__, chosen), strict=True))
        tags = self._lexicon.tagset.tags
        known.update({pair: Reading(lemma, tags[pair[1]]) for pair, lemma in lemmas.items()})
        return known

    def _with_backoff(self, words: list[Word], readings: list[Reading]) -> list[Reading]:
        """The readings, with the tags of a backoff where it has answered."""
        if self.backoff is None:
            return readings
        return [
            reading if tag in (None, joined_tags(reading)) else Reading(reading.lemma, str(tag))
            for reading, (_, tag) in zip(readings, self.tag(words), strict=True)
        ]

    def _decode(self, sentences: list[list[Any]]) -> list[Any]:
        if not any(sentences):
            return []
        batch = self._batch(sentences)
        path, words = _best_cells(batch.text, self._tag_weights), batch.text.words.tolist()
        names: Memo[tuple[int, int], str] = Memo(lambda pair: self._name(batch, *pair))
        decoded: list[Any] = [*map(names.__getitem__, zip(words, path.tolist(), strict=True))]
        if self._passes and self._pass_unknown:
            is_known = [isinstance(word, Cohort) or word in self.lexicon for word in batch.words]
            mark_tentative(decoded, [i for i, word in enumerate(words) if not is_known[word]])
        if self._passes and self._min_confidence:
            cells, probs = self._posteriors(batch.text)
            confidence = probs[cells == path[:, None]]
            mark_tentative(decoded, np.flatnonzero(confidence < self._min_confidence).tolist())
        return decoded

    def _ask_backoff(self, own: Any, tokens: Any, index: int, history: Any) -> Any:
        if isinstance(tokens[index], Cohort):  # other taggers take only words
            tokens = [*map(spelling, tokens)]
        return super()._ask_backoff(own, tokens, index, history)

    def _state(self) -> State:
        words, lemmas, tags = zip(*self._counts, strict=True)
        return {
            "tags": self._lexicon.tagset.tags,
            "analyses": (words, lemmas, np.array(tags), np.array([*self._counts.values()])),
            "weights": (_sparse(self._tag_weights), _sparse(self._lemma_weights)),
            "analyser": self._analyser,
            **self._passing_state(),
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        tags, (words, lemmas, ids, counts) = state.pop("tags"), state.pop("analyses")
        checked_array(ids, "the words' tags", (len(words),), np.int64, 0, len(tags) - 1)
        checked_array(counts, "the words' counts", ids.shape, np.int64, 1, 1 << 40)
        are_strings = set(map(type, chain(words, lemmas, *tags))) == {str}
        if not (words and are_strings and all(type(tag) is tuple and tag for tag in tags)):
            raise InvalidValueError("the words, lemmas and tags must be strings")
        analyses = zip(words, lemmas, ids.tolist(), strict=True)
        of_tags, of_lemmas = (_dense(*weights) for weights in state.pop("weights"))
        counted = dict(zip(analyses, counts.tolist(), strict=True))
        return cls(tags, counted, (of_tags, of_lemmas), **state)

    def __repr__(self) -> str:
        sizes = f"{len(self.lexicon)} words, {len(self._lexicon.tagset.tags)} tags"
        return f"<{type(self).__name__}: {sizes}>"


def _best_cells(text: Text, weights: Weights) -> Ints:
    path = np.full(len(text.words), NO_GOLD)
    crf.best_cells(text, weights, Trellis.for_text(text), path)
    return path


def _as_analyser(given: Any) -> Lexicon | None:
    return None if given is None else as_lexicon(given, unknown=[])


def _with_offers(sentences: Sequence[Sequence[Word]], analyser: Lexicon | None) -> list[list[Word]]:
    """Each token as a cohort if it or the analyser has readings, and otherwise as a bare word."""

    def offered(word: Word) -> Word:
        if isinstance(word, str):
            word = Cohort(word, analyser.lookup(word)) if analyser is not None else word
        if isinstance(word, str):
            return word
        return Cohort(word.word, readings) if (readings := analysed(word)) else word.word

    known = Memo(offered)
    return [[*map(known.__getitem__, words)] for words in sentences]


def _check_offers(sentences: Sequence[Sequence[Word]], tagset: Tagset) -> None:
    """Refuse an analyser with another tagset, since a choice among its readings would be blind."""
    cohorts = [w for w in chain(*sentences) if isinstance(w, Cohort)]
    known = tagset.part_ids.keys()
    foreign = [c for c in cohorts if all(known.isdisjoint(r.tags) for r in c.readings)]
    if 2 * len(foreign) > len(cohorts) and any(len(c.readings) > 1 for c in foreign):
        raise InvalidValueError(
            f"the analyser has other tags than the training text, such as "
            f"{joined_tags(foreign[0].readings[0])!r} beside {' '.join(tagset.tags[0])!r}; "
            "train on text with the analyser's tags, or convert its readings"
        )


def _sparse(weights: Weights) -> tuple[int, Any, Weights]:
    """The log2 of their number, the places of those that are not 0, and their values."""
    places = np.flatnonzero(weights).astype(np.uint32)
    return len(weights).bit_length() - 1, places, weights[places]


def _dense(bits: int, places: Any, values: Any) -> Weights:
    if type(bits) is not int or not 0 <= bits <= MOST_BITS:
        raise InvalidValueError(f"a tagger cannot have 2 to the power {bits!r} weights")
    checked_array(places, "the weights' places", (None,), np.uint32, 0, (1 << bits) - 1)
    checked_array(
        values, "the weights", places.shape, np.float32, -_LARGEST_WEIGHT, _LARGEST_WEIGHT
    )
    weights = np.zeros(1 << bits, np.float32)
    weights[places] = values
    return weights

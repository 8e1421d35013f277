"""What the HMM and the weighted tagger share: each scores a lattice, and Viterbi does the rest."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Any, ClassVar

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.parallel import parallel_map
from nltk_ext.lexicon import Lexicon
from nltk_ext.lm.counting.sentences import batches_of
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.decoding.candidates import Offers, Text
from nltk_ext.tag.decoding.lattice import PADS, Choices, Lattice, Mixture
from nltk_ext.tag.decoding.one_sentence import MOST_WORDS, room_for
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.decoding.weights import Weights
from nltk_ext.tag.passing import PassingTagger, doubt

Allowed = Sequence[tuple[str, ...]]

_WORDS = slice(PADS, -PADS)  # the columns of a lone sentence's words
_FEW_CALLS = 50  # which do not repay compiling the kernels of `one_sentence`, or even loading them


class StatisticalTagger(PassingTagger):
    """Gives each sentence the sequence of tags with the highest score."""

    # What `_prepare` makes, which is not pickled.
    _LAID_OUT: ClassVar[tuple[str, ...]] = ("_offers", "_names", "_transitions", "_parts")

    _DECODES_ON_THREADS = True

    _lexicon: Lexicon
    _transitions: Weights

    def _prepare(self) -> None:
        """Lay the model out for the kernels."""
        raise NotImplementedError

    def _scored(self, text: Text, choices: Choices | None) -> Lattice:
        """The text's lattice, with this tagger's score for each cell."""
        raise NotImplementedError

    def _best_tags(self, words: list[str], codes: list[int], room: Any) -> Ints:
        """The tags on the best path through a short sentence's `_scored` lattice."""
        raise NotImplementedError

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._calls = 0

    def _lay_out(self, mixture: Mixture) -> None:
        self._offers = Offers(self._lexicon, mixture)
        self._names = self._offers.names

    @property
    def lexicon(self) -> Lexicon:
        """The words, and the tags that they had."""
        return self._lexicon

    def tag_sents(self, sentences: Iterable[Iterable[str]]) -> list[list[tuple[str, Any]]]:
        """`tag` for each sentence, but faster."""
        if self._passes:
            return super().tag_sents(sentences)
        return list(chain.from_iterable(parallel_map(self._tagged, batches_of(sentences))))

    def _tagged(self, sentences: list[Sequence[str]]) -> list[list[tuple[str, Any]]]:
        text = self._offers.read(sentences)
        search = self._search(text)
        pairs = self._offers.pairs(text, search.lattice.tags[search.path])
        starts = accumulate((len(words) + PADS for words in sentences), initial=PADS)
        return [pairs[start : end - PADS] for start, end in pairwise(starts)]

    def posteriors(self, tokens: Iterable[str]) -> list[dict[str, float]]:
        """For each token, P(tag | sentence) of each tag that it may have, the likeliest first."""
        search = self._search(self._read(tokens))
        lattice, found = search.lattice, []
        cells = list(zip(self._names[lattice.tags], search.posteriors().tolist(), strict=True))
        for start, end in pairwise(lattice.starts[_WORDS].tolist()):
            found.append(dict(sorted(cells[start:end], key=lambda cell: -cell[1])))
        return found

    def best_tags(self, tokens: Iterable[str], n: int = 3) -> list[list[tuple[str, float]]]:
        """For each token, up to `n` of its likeliest tags, each with its posterior."""
        most = whole_number(n, "n", minimum=1)
        return [list(probs.items())[:most] for probs in self.posteriors(tokens)]

    def best_sequences(self, tokens: Iterable[str], n: int = 3) -> list[tuple[list[str], float]]:
        """Up to `n` of the likeliest sequences of tags, each with P(tags | sentence)."""
        search = self._search(self._read(tokens))
        best, tags = search.probability(), search.lattice.tags
        return [
            (self._names[tags[path[_WORDS]]].tolist(), best * math.exp(-loss))
            for path, loss in islice(search.paths(), whole_number(n, "n", minimum=1))
        ]

    def choose_among(self, sentences: list[list[str]], allowed: Allowed) -> list[str]:
        """The best tags that give each token one of its `allowed` ones, as one flat list.

        :param allowed: a tuple of tags for each token of all the sentences. An empty one allows
            any tag. A token gets the first of its tuple if the tagger knows none of them.
        """
        parts = list(batches_of(sentences))
        ends = list(accumulate((sum(map(len, batch)) for batch in parts), initial=0))
        count = ends[-1]
        if not isinstance(allowed, Sequence) or len(allowed) != count:
            raise InvalidValueError(
                f"allowed must have a tuple of tags for each of the {count} tokens, "
                f"but is {describe(allowed)}"
            )
        jobs = zip(parts, (allowed[start:end] for start, end in pairwise(ends)), strict=True)
        return list(chain.from_iterable(parallel_map(lambda job: self._chosen(*job), jobs)))

    def _chosen(self, sentences: list[Sequence[str]], allowed: Allowed) -> list[str]:
        text = self._offers.read(sentences)
        choices, foreign = self._offers.choices(text, allowed)
        search = self._search(text, choices)
        tags = search.lattice.tags[search.path]
        names: list[str] = self._names[tags[tags != self._offers.boundary]].tolist()
        for i in foreign:
            names[i] = allowed[i][0]
        return names

    def _read(self, tokens: Iterable[str]) -> Text:
        return self._offers.read([checked_sentence(tokens)])

    def _search(self, text: Text, choices: Choices | None = None) -> Search:
        return Search(self._scored(text, choices), self._transitions)

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        if self._calls < _FEW_CALLS:
            self._calls += 1
        elif len(sentences) == 1 and len(sentences[0]) <= MOST_WORDS and not self._passes:
            if (room := getattr(self._per_thread, "room", None)) is None:
                room = self._per_thread.room = room_for(self._offers.boundary)
            tags = self._best_tags(sentences[0], self._offers.codes(sentences), room)
            return self._names[tags[_WORDS]].tolist()  # type: ignore[no-any-return]
        text = self._offers.read(sentences)
        search = self._search(text)
        tags = search.lattice.tags[search.path]
        kept = _WORDS if len(sentences) == 1 else tags != self._offers.boundary
        decoded: list[Any] = self._names[tags[kept]].tolist()
        if self._passes and self._pass_unknown:
            doubt(decoded, self._offers.unknown(text.codes[kept]).tolist())
        if self._passes and self._min_confidence:
            confidence = search.posteriors()[search.path[kept]]
            doubt(decoded, np.flatnonzero(confidence < self._min_confidence).tolist())
        return decoded

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name not in self._LAID_OUT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._prepare()

"""What the HMM and the weighted tagger share: each scores a lattice, and Viterbi does the rest."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.parallel import parallel_map
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.tokens import Token
from nltk_ext.lm.counting.sentences import batches_of
from nltk_ext.tag.base import checked_tokens
from nltk_ext.tag.decoding.candidates import CandidateTable, PaddedText, unknown_words
from nltk_ext.tag.decoding.lattice import PADS, AllowedTags, Lattice
from nltk_ext.tag.decoding.one_sentence import MOST_WORDS, scratch_space
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.decoding.weight_table import WeightTable
from nltk_ext.tag.passing import PassingTagger, mark_tentative

type Allowed = Sequence[tuple[str, ...]]

_WORDS = slice(PADS, -PADS)  # the columns of a single sentence, without its boundaries


class StatisticalTagger(PassingTagger):
    """Gives each sentence the sequence of tags with the highest score.

    A subclass sets the three attributes below, and says how a word's candidates are scored.
    """

    _DECODES_ON_THREADS = True

    _lexicon: Lexicon
    _candidates: CandidateTable
    _transitions: WeightTable
    _has_sentence_kernel = True

    def _scored_lattice(self, text: PaddedText, allowed: AllowedTags | None) -> Lattice:
        """The text's lattice, with this tagger's emission score in each cell."""
        raise NotImplementedError

    def _tag_one_sentence(self, words: list[str], ids: list[int], scratch: Any) -> Ints:
        """The best tag for each column of a short sentence, from a kernel of `one_sentence`."""
        raise NotImplementedError

    def _search(self, text: PaddedText, allowed: AllowedTags | None = None) -> Search:
        return Search(self._scored_lattice(text, allowed), self._transitions)

    def _read(self, tokens: Iterable[Token]) -> PaddedText:
        return self._candidates.read([checked_tokens(tokens)])

    @property
    def lexicon(self) -> Lexicon:
        """The words, and the tags that they had."""
        return self._lexicon

    def tag_sents(self, sentences: Iterable[Iterable[Token]]) -> list[list[tuple[Token, Any]]]:
        """`tag` for each sentence, but faster."""
        if self._passes:
            return super().tag_sents(sentences)
        return list(chain.from_iterable(parallel_map(self._tag_batch, batches_of(sentences))))

    def _tag_batch(self, sentences: list[Sequence[str]]) -> list[list[tuple[Token, Any]]]:
        text = self._candidates.read(sentences)
        pairs = self._candidates.pairs(text, self._search(text).tags())
        starts = accumulate((len(words) + PADS for words in sentences), initial=PADS)
        return [pairs[start : end - PADS] for start, end in pairwise(starts)]

    def posteriors(self, tokens: Iterable[Token]) -> list[dict[str, float]]:
        """For each token, P(tag | sentence) of each tag that it may have, the likeliest first."""
        search = self._search(self._read(tokens))
        names = self._candidates.names[search.lattice.tags]
        cells = list(zip(names, search.posteriors().tolist(), strict=True))
        columns = pairwise(search.lattice.starts[_WORDS].tolist())
        return [dict(sorted(cells[start:end], key=lambda cell: -cell[1])) for start, end in columns]

    def best_tags(self, tokens: Iterable[Token], n: int = 3) -> list[list[tuple[str, float]]]:
        """For each token, up to `n` of its likeliest tags, each with its posterior."""
        most = whole_number(n, "n", minimum=1)
        return [list(probs.items())[:most] for probs in self.posteriors(tokens)]

    def best_sequences(self, tokens: Iterable[Token], n: int = 3) -> list[tuple[list[str], float]]:
        """Up to `n` of the likeliest sequences of tags, each with P(tags | sentence)."""
        search = self._search(self._read(tokens))
        best, names = search.probability(), self._candidates.names[search.lattice.tags]
        return [
            (names[path[_WORDS]].tolist(), best * math.exp(-loss))
            for path, loss in islice(search.paths(), whole_number(n, "n", minimum=1))
        ]

    def choose_among(self, sentences: list[list[Token]], allowed: Allowed) -> list[str]:
        """The best tags that give each token one of its `allowed` ones, as one flat list.

        :param allowed: a tuple of tags for each token of all the sentences. An empty one allows
            any tag. A token gets the first of its tuple if the tagger knows none of them.
        """
        batches = list(batches_of(sentences))
        ends = list(accumulate((sum(map(len, batch)) for batch in batches), initial=0))
        if not isinstance(allowed, Sequence) or len(allowed) != ends[-1]:
            raise InvalidValueError(
                f"allowed must have a tuple of tags for each of the {ends[-1]} tokens, "
                f"but is {describe(allowed)}"
            )
        jobs = zip(batches, (allowed[start:end] for start, end in pairwise(ends)), strict=True)
        return list(chain.from_iterable(parallel_map(lambda job: self._choose(*job), jobs)))

    def _choose(self, sentences: list[Sequence[str]], allowed: Allowed) -> list[str]:
        candidates = self._candidates
        text = candidates.read(sentences)
        allowed_tags, unknown = candidates.allowed_tags(text, allowed)
        tags = self._search(text, allowed_tags).tags()
        names: list[str] = candidates.names[tags[tags != candidates.boundary]].tolist()
        for i in unknown:
            names[i] = allowed[i][0]
        return names

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        candidates = self._candidates
        is_short = len(sentences) == 1 and len(sentences[0]) <= MOST_WORDS
        if is_short and self._has_sentence_kernel and not self._passes:
            if (scratch := getattr(self._per_thread, "scratch", None)) is None:
                scratch = self._per_thread.scratch = scratch_space(candidates.boundary)
            tags = self._tag_one_sentence(sentences[0], candidates.ids(sentences), scratch)
            return candidates.names[tags[_WORDS]].tolist()  # type: ignore[no-any-return]
        text = candidates.read(sentences)
        search = self._search(text)
        tags = search.tags()
        words = _WORDS if len(sentences) == 1 else tags != candidates.boundary
        decoded: list[Any] = candidates.names[tags[words]].tolist()
        if self._passes and self._pass_unknown:
            mark_tentative(decoded, unknown_words(text.ids[words]).tolist())
        if self._passes and self._min_confidence:
            confidence = search.posteriors()[search.path[words]]
            mark_tentative(decoded, np.flatnonzero(confidence < self._min_confidence).tolist())
        return decoded

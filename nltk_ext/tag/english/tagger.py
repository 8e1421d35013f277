"""The two-stage tagger with the bundled English lexicon, grammar and resolver."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.cg import Cohort, Reading
from nltk_ext.cg.report import RuleReport
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import Preparation
from nltk_ext.core.saving import State
from nltk_ext.english import EnglishLexicon, english_grammar
from nltk_ext.english.tagsets import KINDS, kind_of
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.constraint import Candidates, ConstraintTagger
from nltk_ext.tag.english.encoding import Encoder
from nltk_ext.tag.english.resolver import KIND, LINE, Rows, resolve

TAGSETS = ("penn", "universal", "brown-universal", "engtwol")

_NAMES = {
    tagset: np.array([getattr(kind, tagset.replace("-", "_")) for kind in KINDS], object)
    for tagset in TAGSETS[:-1]
}
_grammar = cache(english_grammar)


class EnglishConstraintTagger(ConstraintTagger):
    """Tags English with nothing to download or train.

    A word that the grammar leaves ambiguous goes to `backoff`, whose answer counts only if that tag
    is still standing. Otherwise the bundled resolver chooses.

    :param tagset: "penn" as in `nltk.pos_tag`; "universal", which is that as NLTK maps it;
        "brown-universal", as NLTK maps Brown's tags; or "engtwol", for all of a reading's tags.
    :param lexicon: an `EnglishLexicon` with entries of your own.

    >>> EnglishConstraintTagger().tag("They can fish .".split())
    [('They', 'PRP'), ('can', 'MD'), ('fish', 'VB'), ('.', '.')]
    """

    preparation = Preparation("sentences")
    _lexicon: EnglishLexicon

    def __init__(
        self,
        tagset: str = "penn",
        *,
        lexicon: EnglishLexicon | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> None:
        if not isinstance(tagset, str) or tagset not in TAGSETS:
            raise InvalidValueError(f"tagset must be one of {TAGSETS}, not {describe(tagset)}")
        if not isinstance(lexicon, EnglishLexicon | None):
            raise InvalidTypeError(f"lexicon must be an EnglishLexicon, not {describe(lexicon)}")
        self._tagset = tagset
        super().__init__(
            EnglishLexicon() if lexicon is None else lexicon, _grammar(), backoff=backoff
        )

    @classmethod
    def train(cls, *args: Any, **options: Any) -> Any:
        """Refused, since this tagger comes ready."""
        raise InvalidTypeError("the English tagger is not trained; use ConstraintTagger.train")

    @property
    def tagset(self) -> str:
        """The name of the tags that it gives."""
        return self._tagset

    def tag_of(self, reading: Reading) -> str:
        """What a reading of the lexicon is called in the tagset."""
        tags = " ".join(reading.tags)
        if self._tagset == "engtwol":
            return tags
        return str(_NAMES[self._tagset][kind_of(reading.lemma, tags)])

    def readings(self, tokens: Iterable[str]) -> list[Reading]:
        """For each token, the reading that its tag stands for, with its lemma and features."""
        words = checked_sentence(tokens)
        encoder = self._encoder()
        text = encoder.rows([words])
        is_left = encoder.survivors(text)
        word_rows = np.flatnonzero(text[:, KIND] < 0)
        ranks = (resolve(text, is_left) - word_rows - 1).tolist()
        chosen = [self.lexicon.lookup(word)[rank] for word, rank in zip(words, ranks, strict=True)]
        if self.backoff is not None:
            for i, ((_, tag), row) in enumerate(zip(self.tag(words), word_rows, strict=True)):
                if tag != self.tag_of(chosen[i]):
                    listed = zip(self.lexicon.lookup(words[i]), is_left[row + 1 :], strict=False)
                    chosen[i] = next(r for r, left in listed if left and self.tag_of(r) == tag)
        return chosen

    def lemmatize(self, tokens: Iterable[str]) -> list[str]:
        """For each token, its lemma in this sentence, in lower case."""
        return [reading.lemma for reading in self.readings(tokens)]

    def candidates(self, tokens: Iterable[str]) -> list[set[str]]:
        """For each token, the tags that survive the grammar."""
        encoder = self._encoder()
        text = encoder.rows([checked_sentence(tokens)])
        return list(map(set, self._tags_left(encoder, text, encoder.survivors(text))))

    def report(self, tagged_sents: Iterable[Iterable[tuple[str, str]]]) -> RuleReport:
        """For each rule, how often it fired on `tagged_sents` and how often it was wrong."""
        sents, gold = [], []
        for sentence in map(list, tagged_sents):
            words = checked_sentence([word for word, _ in sentence])
            sents.append([Cohort(word, self.lexicon.lookup(word)) for word in words])
            gold.append(
                [
                    cohort.with_readings(r for r in cohort.readings if self.tag_of(r) == tag)
                    for cohort, (_, tag) in zip(sents[-1], sentence, strict=True)
                ]
            )
        return self.grammar.report(sents, gold)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._last_encoder: Encoder | None = None

    def _encoder(self) -> Encoder:
        """The encoder for the engine's table of symbols, which is replaced when it is full."""
        symbols, encoder = self._grammar.engine.symbols(), self._last_encoder
        if encoder is None or encoder.symbols is not symbols:
            encoder = self._last_encoder = Encoder(self._lexicon, self._grammar, symbols)
        return encoder

    def _tags(self, encoder: Encoder, text: Rows, rows: Any) -> list[str]:
        """The tags of the readings in these rows."""
        if self._tagset == "engtwol":
            return list(map(encoder.symbols.joined_tags.__getitem__, text[rows, LINE].tolist()))
        tags: list[str] = _NAMES[self._tagset][text[rows, KIND]].tolist()
        return tags

    def _tags_left(self, encoder: Encoder, text: Rows, is_left: Any) -> list[list[str]]:
        """For each word, the tags of the readings that the grammar left."""
        is_word = text[:, KIND] < 0
        rows = np.flatnonzero(is_left & ~is_word)
        tags, starts = self._tags(encoder, text, rows), rows.searchsorted(np.flatnonzero(is_word))
        return [tags[start:end] for start, end in pairwise([*starts.tolist(), len(tags)])]

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        """Each word's tag. If there is a backoff, all its candidates, with that tag first."""
        encoder = self._encoder()
        text = encoder.rows(sentences)
        is_left = encoder.survivors(text)
        tags = self._tags(encoder, text, resolve(text, is_left))
        if self.backoff is None:
            return tags
        both = zip(tags, self._tags_left(encoder, text, is_left), strict=True)
        return [tuple(dict.fromkeys([tag, *left])) for tag, left in both]

    def _settle(self, decoded: Candidates | str, *place: Any) -> str:
        return decoded if isinstance(decoded, str) else super()._settle(decoded, *place)

    def _settle_all(self, decoded: list[Any], tokens: list[str]) -> list[str]:
        return decoded if self.backoff is None else super()._settle_all(decoded, tokens)

    def _state(self) -> State:
        return {"tagset": self._tagset, "lexicon": self._lexicon, "backoff": self.backoff}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._tagset} tags, {len(self.grammar.rules)} rules>"

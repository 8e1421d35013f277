"""The two-stage tagger with the bundled English lexicon, grammar and resolver."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, pairwise
from typing import Any

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.cg import Cohort, Reading
from nltk_ext.cg.report import RuleReport
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import Preparation
from nltk_ext.core.saving import State
from nltk_ext.english import EnglishLexicon, english_grammar
from nltk_ext.english.context import Context
from nltk_ext.english.lemmas import Lemmatizer
from nltk_ext.english.tagsets import KINDS, kind_of, penn_tag
from nltk_ext.english.universal.annotation import Annotation, annotate
from nltk_ext.english.universal.upos import upos, usual_upos
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.constraint import Candidates, ConstraintTagger
from nltk_ext.tag.english.encoding import Encoder
from nltk_ext.tag.english.resolver import KIND, LINE, Rows, resolve

TAGSETS = ("penn", "universal", "brown-universal", "upos", "engtwol")

_NAMES = {
    tagset: np.array([getattr(kind, tagset.replace("-", "_")) for kind in KINDS], object)
    for tagset in ("penn", "universal", "brown-universal")
}
_NAMES["upos"] = _NAMES["penn"]  # the Penn tags come first, and are then converted in context
_grammar = cache(english_grammar)


class EnglishConstraintTagger(ConstraintTagger):
    """Tags English with nothing to download or train.

    A word that the grammar leaves ambiguous goes to `backoff`, whose answer counts only if that tag
    is still standing. Otherwise the bundled resolver chooses.

    :param tagset: "penn" as in `nltk.pos_tag`; "universal", which is that as NLTK maps it;
        "brown-universal", as NLTK maps Brown's tags; "upos", as in Universal Dependencies; or
        "engtwol", for all of a reading's tags.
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
        """What a reading of the lexicon is called in the tagset; in "upos", most often."""
        tags = " ".join(reading.tags)
        if self._tagset == "engtwol":
            return tags
        if self._tagset == "upos":
            return usual_upos(reading.lemma, penn_tag(reading))
        return str(_NAMES[self._tagset][kind_of(reading.lemma, tags)])

    def readings(self, tokens: Iterable[str]) -> list[Reading]:
        """For each token, the reading that its tag stands for, with its lemma and features."""
        words = checked_sentence(tokens)
        chosen = self._chosen(words)
        context = Context(words, [*map(penn_tag, chosen)])
        for i, reading in enumerate(chosen):
            # The resolver chooses a tag. Where two lemmas have that tag, the context chooses.
            if (lemma := self._lemmatizer.lemma(context, i)) != reading.lemma:
                rivals = self._lemmatizer.readings(words[i], context.tags[i])
                fitting = (r for r in rivals if self.tag_of(r) == self.tag_of(reading))
                chosen[i] = next((r for r in fitting if r.lemma == lemma), reading)
        return chosen

    def lemmatize(self, tokens: Iterable[str]) -> list[str]:
        """For each token, its lemma in this sentence, in lower case."""
        context = self._context(checked_sentence(tokens))
        return [self._lemmatizer.lemma(context, i) for i in range(len(context.forms))]

    def annotate(self, tokens: Iterable[str]) -> list[Annotation]:
        """For each token, its `lemma`, `upos`, `xpos` and `feats`, as in Universal Dependencies."""
        return annotate(self._context(checked_sentence(tokens)), self._lemmatizer)

    def candidates(self, tokens: Iterable[str]) -> list[set[str]]:
        """For each token, the tags that survive the grammar."""
        return list(map(set, self._survivors([checked_sentence(tokens)])))

    def report(self, tagged_sents: Iterable[Iterable[tuple[str, str]]]) -> RuleReport:
        """For each rule, how often it fired on `tagged_sents` and how often it was wrong."""
        sents, gold = [], []
        for sentence in map(list, tagged_sents):
            words = checked_sentence([word for word, _ in sentence])
            sents.append([Cohort(word, self.lexicon.lookup(word)) for word in words])
            context = self._context(words) if self._tagset == "upos" else None
            gold.append(
                [
                    cohort.with_readings(
                        r for r in cohort.readings if self._tag_in(context, i, r) == tag
                    )
                    for i, (cohort, (_, tag)) in enumerate(zip(sents[-1], sentence, strict=True))
                ]
            )
        return self.grammar.report(sents, gold)

    def _chosen(self, words: list[str]) -> list[Reading]:
        """For each word, the reading that the resolver or the backoff chooses."""
        encoder = self._encoder()
        text = encoder.rows([words])
        is_left = encoder.survivors(text)
        word_rows = np.flatnonzero(text[:, KIND] < 0)
        ranks = (resolve(text, is_left) - word_rows - 1).tolist()
        chosen = [self.lexicon.lookup(word)[rank] for word, rank in zip(words, ranks, strict=True)]
        if self.backoff is not None:
            context = Context(words, [*map(penn_tag, chosen)])
            for i, ((_, tag), row) in enumerate(zip(self.tag(words), word_rows, strict=True)):
                listed = zip(self.lexicon.lookup(words[i]), is_left[row + 1 :], strict=False)
                left = [chosen[i], *(reading for reading, is_kept in listed if is_kept)]
                chosen[i] = next(r for r in left if self._tag_in(context, i, r) == tag)
        return chosen

    def _context(self, words: list[str]) -> Context:
        """The words with their Penn tags, from which lemmas and universal tags follow."""
        return Context(words, [*map(penn_tag, self._chosen(words))])

    def _tag_in(self, context: Context | None, i: int, reading: Reading) -> str:
        """The tag that word i would have with this reading."""
        if context is None or self._tagset != "upos":
            return self.tag_of(reading)
        return upos(context, i, penn_tag(reading), self._lexicon)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._lemmatizer = Lemmatizer(self._lexicon)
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

    def _survivors(self, sentences: list[list[str]]) -> list[Candidates]:
        """For each word, the tags that the grammar leaves, with the resolver's choice first."""
        encoder = self._encoder()
        text = encoder.rows(sentences)
        is_left = encoder.survivors(text)
        tags = self._tags(encoder, text, resolve(text, is_left))
        both = zip(tags, self._tags_left(encoder, text, is_left), strict=True)
        options = [[tag, *left] for tag, left in both]
        if self._tagset == "upos":
            options = [
                [upos(context, i, tag, self._lexicon) for tag in left]
                for (context, i), left in zip(_places(sentences, tags), options, strict=True)
            ]
        return [tuple(dict.fromkeys(left)) for left in options]

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        """Each word's tag. If there is a backoff, all its candidates, with that tag first."""
        if self.backoff is not None:
            return self._survivors(sentences)
        encoder = self._encoder()
        text = encoder.rows(sentences)
        tags = self._tags(encoder, text, resolve(text, encoder.survivors(text)))
        if self._tagset == "upos":
            return [upos(c, i, c.tags[i], self._lexicon) for c, i in _places(sentences, tags)]
        return tags

    def _settle(self, decoded: Candidates | str, *place: Any) -> str:
        return decoded if isinstance(decoded, str) else super()._settle(decoded, *place)

    def _settle_all(self, decoded: list[Any], tokens: list[str]) -> list[str]:
        return decoded if self.backoff is None else super()._settle_all(decoded, tokens)

    def _state(self) -> State:
        return {"tagset": self._tagset, "lexicon": self._lexicon, "backoff": self.backoff}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._tagset} tags, {len(self.grammar.rules)} rules>"


def _places(sentences: list[list[str]], penn_tags: list[str]) -> Iterator[tuple[Context, int]]:
    """For each word of the sentences, its sentence with its tags, and its place there."""
    tags = iter(penn_tags)
    for words in sentences:
        context = Context(words, [*islice(tags, len(words))])
        yield from ((context, i) for i in range(len(words)))

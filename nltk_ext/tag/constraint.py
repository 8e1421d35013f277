"""The lecture's two-stage tagger: a lexicon offers readings, and constraints strike some out."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.cg import Cohort, Grammar
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.formats.objects import BREAK_LINE, as_text, spelt, surviving_lines
from nltk_ext.cg.report import RuleReport
from nltk_ext.cg.runtime.symbols import Symbols
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.tag.base import RAW_TEXT, History, SentenceTagger, Tokens, checked_sentence
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.graded import GradedLexicon
from nltk_ext.tag.induction.learner import learn_grammar

Candidates = tuple[str, ...]  # the tags that are left standing, likeliest first

_MOST_WORDS = 1 << 18  # that are remembered


class _Known(NamedTuple):
    """What has been worked out since the engine last started a table of lines."""

    symbols: Symbols
    lines: dict[str, bytes]  # of a word, as int32s, so that one join makes a batch's array
    candidates: dict[bytes, Candidates]  # for the lines that are left

    def size(self) -> int:
        return max(len(self.lines), len(self.candidates))


def _candidates_in(symbols: Symbols, lexicon: Lexicon) -> dict[bytes, Candidates]:
    def candidates(lines: bytes) -> Candidates:
        tops = (i for i in array("i", lines) if symbols.lines[i][:2] == (tables.READING, 0))
        return (*{output_tags[symbols.joined_tags[line]]: 0 for line in tops},)

    output_tags = Memo(lexicon.output_tag)
    return Memo(candidates)


class ConstraintTagger(SentenceTagger[Candidates]):
    """Tags with the readings that survive a grammar; a reading's tags are joined by spaces.

    A word that stays ambiguous goes to `resolver`, or else to `backoff`, whose answer counts only
    if the grammar left that tag standing. Otherwise the word gets the first surviving reading.

    :param lexicon: a `Lexicon`, or a dict to make one from.
    :param grammar: a `Grammar`, or its text.
    :param resolver: an `HMMTagger` or `WeightedConstraintTagger`, to choose among what survives.

    >>> lexicon = {"the": ["DET"], "we": ["PRON"], "show": ["VERB", "NOUN"]}
    >>> tagger = ConstraintTagger(lexicon, "REMOVE (VERB) IF (-1C (DET)) ;")
    >>> tagger.tag(["we", "show", "the", "show"])
    [('we', 'PRON'), ('show', 'VERB'), ('the', 'DET'), ('show', 'NOUN')]
    """

    _DECODES_ON_THREADS = True

    def __init__(
        self,
        lexicon: Lexicon | Mapping[str, Any],
        grammar: Grammar | str,
        resolver: StatisticalTagger | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> None:
        self._lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
        self._grammar, self._resolver = _checked_grammar(grammar), resolver
        if resolver is not None:
            _check_resolver(resolver, self._lexicon)
        elif backoff is None and not self._lexicon.covers_every_word:
            raise InvalidValueError("this lexicon leaves unknown words to a backoff, so give one")
        super().__init__(backoff)

    @classmethod
    def train(
        cls,
        tagged_sents: TaggedSents,
        caution: float = 25,
        *,
        grammar: Grammar | str | None = None,
        resolver: StatisticalTagger | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> "ConstraintTagger":
        """Learn a lexicon and a grammar from sentences of (word, tag) pairs.

        :param caution: how many wrong readings a rule must remove for each right one. More gives
            higher recall, and leaves more ambiguity.
        :param grammar: one to extend. Its sections run first.
        """
        cost = non_negative(caution, "caution")
        given = _checked_grammar("" if grammar is None else grammar)
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        text = TaggedText.read(tagged_sents)
        lexicon = GradedLexicon.of_table(TagTable.of_text(text, text.tokens))
        ConstraintTagger(lexicon, given, resolver, backoff)  # refuse before the wait
        learned = learn_grammar(text, cost, given)
        return ConstraintTagger(lexicon, learned, resolver, backoff)._prepared_as(preparation)

    @property
    def lexicon(self) -> Lexicon:
        """The first stage."""
        return self._lexicon

    @property
    def grammar(self) -> Grammar:
        """The second stage."""
        return self._grammar

    @property
    def resolver(self) -> StatisticalTagger | None:
        """What chooses among the readings that survive."""
        return self._resolver

    def analyze(self, tokens: Iterable[str], trace: bool = False) -> list[Cohort]:
        """The cohorts that survive the grammar; with `trace`, as a `Trace`."""
        words = checked_sentence(tokens)
        return self.grammar.apply(map(Cohort, words, self.lexicon.lookup_all(words)), trace)

    def candidates(self, tokens: Iterable[str]) -> list[set[str]]:
        """For each token, the tags that survive the grammar."""
        return list(map(set, self._survivors([checked_sentence(tokens)])))

    def report(self, tagged_sents: Iterable[Iterable[tuple[str, str]]]) -> RuleReport:
        """For each rule, how often it fired on `tagged_sents` and how often it was wrong."""
        sents = [list(sentence) for sentence in tagged_sents]
        words = (checked_sentence([word for word, _ in sentence]) for sentence in sents)
        cohorts = ([*map(Cohort, own, self.lexicon.lookup_all(own))] for own in words)
        return self.grammar.report(cohorts, ([tag for _, tag in sentence] for sentence in sents))

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._known: _Known | None = None

    def _known_in(self, symbols: Symbols) -> _Known:
        known = self._known
        if known is None or known.symbols is not symbols or known.size() > _MOST_WORDS:
            known = self._known = _Known(symbols, {}, _candidates_in(symbols, self._lexicon))
        return known

    def _decode(self, sentences: list[list[str]]) -> list[Candidates]:
        survivors = self._survivors(sentences)
        if self._resolver is None:
            return survivors
        chosen = self._resolver.choose_among(sentences, survivors)
        if self.backoff is None:
            return [*zip(chosen)]
        return [own and (tag,) for own, tag in zip(survivors, chosen, strict=True)]

    def _survivors(self, sentences: list[list[str]]) -> list[Candidates]:
        symbols, lines, candidates = self._known_in(self._grammar.engine.symbols())
        if new := [*dict.fromkeys(filterfalse(lines.__contains__, chain(*sentences)))]:
            found = zip(new, self._lexicon.lookup_all(new), strict=True)
            with symbols.lock:
                for word, readings in found:
                    lines[word] = spelt(symbols, word, readings, (), symbols.stand_in)
        text = as_text(BREAK_LINE.join([b"".join(map(lines.__getitem__, s)) for s in sentences]))
        output = self._grammar.engine.run(symbols, text)
        return [*map(candidates.__getitem__, surviving_lines(symbols, text, output))]

    def _settle(self, decoded: Candidates, tokens: Tokens, index: int, history: History) -> str:
        # The backoff is asked from here, because a chain would take its answer unchecked.
        if len(decoded) != 1 and self.backoff is not None:
            answer: str = self.backoff.tag_one(tokens, index, history)
            if answer in decoded or not decoded:
                return answer
        if not decoded:  # a rule with UNSAFE has removed them all
            return self._lexicon.output_tag(" ".join(self._lexicon.lookup(tokens[index])[0].tags))
        return decoded[0]

    def _settle_all(self, decoded: list[Candidates], tokens: list[str]) -> list[str]:
        if self.backoff is None and all(decoded):
            return [tags[0] for tags in decoded]
        history: list[str] = []
        for index, tags in enumerate(decoded):
            history.append(
                tags[0] if len(tags) == 1 else self._settle(tags, tokens, index, history)
            )
        return history

    def _state(self) -> State:
        parts = "lexicon", "grammar", "resolver", "backoff"
        return {part: getattr(self, part) for part in parts}

    def __repr__(self) -> str:
        sizes = f"{len(self.lexicon)} words, {len(self.grammar.rules)} rules"
        return f"<{type(self).__name__}: {sizes}>"


def _checked_grammar(given: Grammar | str) -> Grammar:
    if not isinstance(given, Grammar | str):
        raise InvalidTypeError(f"grammar must be a Grammar or its text, not {describe(given)}")
    grammar = given if isinstance(given, Grammar) else Grammar.fromstring(given)
    if any(rule.action.endswith("COHORT") for rule in grammar.rules):
        raise InvalidValueError("a tagger's grammar cannot add or remove words")
    return grammar


def _check_resolver(resolver: object, lexicon: Lexicon) -> None:
    if not isinstance(resolver, StatisticalTagger):
        raise InvalidTypeError(
            f"resolver must be a trained HMMTagger or WeightedConstraintTagger, not "
            f"{describe(resolver)}; any other tagger can be the backoff"
        )
    if lexicon.is_trained and set(lexicon.table.tags).isdisjoint(resolver.lexicon.table.tags):
        raise InvalidValueError("the resolver knows none of the lexicon's tags")

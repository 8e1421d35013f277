"""The lecture's two-stage tagger, which `ConstraintTagger._survivors` runs.

Stage 1: the lexicon offers every reading of each word.
Stage 2: the grammar's constraints remove the readings that the context rules out.

The English tagger runs the same two stages on arrays, in `_decode` of `tag.english.tagger`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.cg import Cohort, Grammar, Reading
from nltk_ext.cg.report import RuleReport
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.analyser import Analyser, as_lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.lexicon.treebank import with_joined_tags
from nltk_ext.tag.base import RAW_TEXT, History, SentenceTagger, Tokens, checked_sentence
from nltk_ext.tag.cohort_cache import CohortCache
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.graded import GradedLexicon
from nltk_ext.tag.induction.fit import check_fit
from nltk_ext.tag.induction.learner import learn_grammar
from nltk_ext.tag.morphological.tagger import MorphologicalTagger

type Resolver = StatisticalTagger | MorphologicalTagger
type Candidates = tuple[str, ...]  # the tags that are left standing, likeliest first


class ConstraintTagger(SentenceTagger[Candidates]):
    """Tags with the readings that survive a grammar; a reading's tags are joined by spaces.

    A word that stays ambiguous goes to `resolver`, or else to `backoff`, whose answer counts only
    if the grammar left that tag standing. Otherwise the word gets the first surviving reading.

    :param lexicon: a `Lexicon`, a dict to make one from, or an analyser: a function from a word to
        its readings.
    :param grammar: a `Grammar`, or its text.
    :param resolver: an `HMMTagger`, `WeightedConstraintTagger` or `MorphologicalTagger`, to choose
        among what survives.

    >>> lexicon = {"the": ["DET"], "we": ["PRON"], "show": ["VERB", "NOUN"]}
    >>> tagger = ConstraintTagger(lexicon, "REMOVE (VERB) IF (-1C (DET)) ;")
    >>> tagger.tag(["we", "show", "the", "show"])
    [('we', 'PRON'), ('show', 'VERB'), ('the', 'DET'), ('show', 'NOUN')]
    """

    _DECODES_ON_THREADS = True

    def __init__(
        self,
        lexicon: Lexicon | Mapping[str, Any] | Analyser,
        grammar: Grammar | str,
        resolver: Resolver | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> None:
        self._set_up(lexicon, grammar, resolver, backoff)
        check_fit(self._grammar, self._lexicon)

    def _set_up(self, lexicon: Any, grammar: Grammar | str, resolver: Any, backoff: Any) -> None:
        self._lexicon = as_lexicon(lexicon, [] if callable(lexicon) and backoff else None)
        self._grammar = _checked_grammar(grammar)
        self._resolver: Resolver | None = resolver
        if resolver is not None:
            _check_resolver(resolver, self._lexicon)
        elif backoff is None and not self._lexicon.covers_every_word:
            raise InvalidValueError("this lexicon leaves unknown words to a backoff, so give one")
        super().__init__(backoff)

    @classmethod
    def train(
        cls,
        tagged_sents: TaggedSents,
        caution: float | None = None,
        *,
        grammar: Grammar | str | None = None,
        resolver: Resolver | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> ConstraintTagger:
        """Learn a lexicon and a grammar from sentences of (word, tag) pairs.

        A tag may have several parts with spaces between them, or be a `Reading`.

        :param caution: how many wrong readings a rule must remove for each right one. More gives
            higher recall, and leaves more ambiguity. The default is 25, or more if tags have parts.
        :param grammar: one to extend. Its sections run first.
        """
        cost = None if caution is None else non_negative(caution, "caution")
        given = _checked_grammar("" if grammar is None else grammar)
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        text = TaggedText.read(with_joined_tags(tagged_sents))
        lexicon = GradedLexicon.of_table(TagTable.of_text(text, text.tokens))
        ConstraintTagger(lexicon, given, resolver, backoff)  # checks them before the long part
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
    def resolver(self) -> Resolver | None:
        """What chooses among the readings that survive."""
        return self._resolver

    def analyze(self, tokens: Iterable[str], trace: bool = False) -> list[Cohort]:
        """The cohorts that survive the grammar; with `trace`, as a `Trace`."""
        return self.grammar.apply(self._cohorts(tokens), trace)

    def candidates(self, tokens: Iterable[str]) -> list[set[str]]:
        """For each token, the tags that survive the grammar."""
        return list(map(set, self._survivors([checked_sentence(tokens)])))

    def readings(self, tokens: Iterable[str]) -> list[Reading]:
        """For each token, the surviving reading that its tag stands for, with its lemma."""
        words, found = checked_sentence(tokens), []
        for cohort, (word, tag) in zip(self.analyze(words), self.tag(words), strict=True):
            output_tag, tags = self._lexicon.output_tag, () if tag is None else str(tag)
            fitting = (r for r in cohort.readings if output_tag(" ".join(r.tags)) == tag)
            reading = next(fitting, Reading(word))  # a backoff's tag may be that of no reading
            found.append(Reading(reading.lemma, tags, reading.sub))
        return found

    def report(self, tagged_sents: Iterable[Iterable[tuple[str, str]]]) -> RuleReport:
        """For each rule, how often it fired on `tagged_sents` and how often it was wrong."""
        sents = [list(sentence) for sentence in tagged_sents]
        cohorts = (self._cohorts([word for word, _ in sentence]) for sentence in sents)
        return self.grammar.report(cohorts, ([tag for _, tag in sentence] for sentence in sents))

    def _cohorts(self, tokens: Iterable[str]) -> list[Cohort]:
        words = checked_sentence(tokens)
        return list(map(Cohort, words, self.lexicon.lookup_all(words)))

    def _survivors(self, sentences: list[list[str]]) -> list[Candidates]:
        """The two stages: for each word of the sentences, the tags that the constraints leave."""
        cache = self._cohort_cache()

        # Stage 1: the lexicon offers all the readings of each word. It is asked once for a word.
        if new_words := cache.missing_words(sentences):
            cache.add(new_words, self._lexicon.lookup_all(new_words))
        cohorts = cache.cohorts(sentences)

        # Stage 2: the constraints remove the readings that do not fit their context.
        remaining = self._grammar.engine.run(cache.symbols, cohorts)
        return cache.surviving_tags(cohorts, remaining)

    def _decode(self, sentences: list[list[str]]) -> list[Candidates]:
        """The tags that survive, or only the one among them that the resolver chooses."""
        survivors = self._survivors(sentences)
        if self._resolver is None:
            return survivors
        chosen = self._resolver.choose_among(sentences, survivors)
        if self.backoff is None:
            return [*zip(chosen)]
        # A word with no readings keeps none, so that it goes to the backoff.
        return [(tag,) if tags else () for tags, tag in zip(survivors, chosen, strict=True)]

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

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._cache: CohortCache | None = None

    def _cohort_cache(self) -> CohortCache:
        # A full cache is replaced and not emptied, because another thread may be reading it.
        cache, symbols = self._cache, self._grammar.engine.symbols()
        if cache is None or cache.symbols is not symbols or cache.is_full():
            cache = self._cache = CohortCache(symbols, self._lexicon.output_tag)
        return cache

    def _state(self) -> State:
        parts = "lexicon", "grammar", "resolver", "backoff"
        return {part: getattr(self, part) for part in parts}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        if cls is not ConstraintTagger:
            return cls(**state)
        # A saved tagger answers as it did, even if its lexicon lacks the marks for its grammar.
        tagger = cls.__new__(cls)
        tagger._set_up(**state)
        return tagger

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
    if not isinstance(resolver, StatisticalTagger | MorphologicalTagger):
        raise InvalidTypeError(
            f"resolver must be a trained HMMTagger or WeightedConstraintTagger, or a "
            f"MorphologicalTagger, not {describe(resolver)}; any other tagger can be the backoff"
        )
    if lexicon.is_trained and set(lexicon.table.tags).isdisjoint(resolver.lexicon.table.tags):
        raise InvalidValueError("the resolver knows none of the lexicon's tags")

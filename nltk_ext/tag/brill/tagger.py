"""Brill's tagger: a first guess at each tag, and a list of rules that correct the guesses."""

from collections.abc import Iterable
from itertools import chain
from numbers import Integral
from typing import Any

import nltk
from nltk.tag.brill import BrillTagger as NltkBrillTagger
from nltk.tag.sequential import SequentialBackoffTagger
from nltk.tbl.feature import Feature
from nltk.tbl.rule import Rule, TagRule
from nltk.tbl.template import BrillTemplateI

from nltk_ext.core.arrays import offsets_of
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, UnsavableError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table, safe_print
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.tagged import TaggedSents, read_gold
from nltk_ext.lexicon.tokens import Token
from nltk_ext.tag.base import RAW_TEXT, History, SentenceTagger, Tokens, checked_tokens
from nltk_ext.tag.brill import defaults, reports, storage
from nltk_ext.tag.brill.initial import LikeliestTagger, Tagged, checked_tagger
from nltk_ext.tag.brill.matching import conditions_of
from nltk_ext.tag.brill.reports import Effect, RuleRow, Stats, Step
from nltk_ext.tag.brill.rulebook import CompiledRules, PythonRules, rulebook
from nltk_ext.tag.brill.training import (
    Limits,
    TracePrinter,
    Training,
    checked_templates,
    run_training,
)


class BrillTagger(SentenceTagger[Any], NltkBrillTagger):
    """Gives the tags of NLTK's `BrillTagger`. A word whose tag is still None goes to `backoff`.

    :param initial_tagger: any tagger, or a `Lexicon` to take each word's first reading from.
    :param rules: NLTK's `Rule` objects, in the order in which they apply.

    >>> from nltk.tag.brill import Pos
    >>> rule = Rule("000", "NOUN", "VERB", [(Pos([-1]), "PRT")])
    >>> BrillTagger(Lexicon({"to": "PRT", "race": "NOUN"}), [rule]).tag(["race", "to", "race"])
    [('race', 'NOUN'), ('to', 'PRT'), ('race', 'VERB')]
    """

    def __init__(
        self,
        initial_tagger: nltk.TaggerI | Lexicon,
        rules: Iterable[TagRule],
        training_stats: Stats | None = None,
        *,
        backoff: SequentialBackoffTagger | None = None,
    ) -> None:
        check_iterable(rules, "rules must be a list of NLTK's Rule objects", but_not=str)
        if not isinstance(training_stats, dict | None):
            raise InvalidTypeError(f"training_stats must be a dict, not {describe(training_stats)}")
        NltkBrillTagger.__init__(
            self, checked_tagger(initial_tagger), map(_checked_rule, rules), training_stats
        )
        self._effects: list[Effect] | None = None
        SentenceTagger.__init__(self, backoff)

    @classmethod
    def train(
        cls,
        tagged_sents: TaggedSents,
        *,
        initial_tagger: nltk.TaggerI | Lexicon | None = None,
        templates: Iterable[BrillTemplateI] | None = None,
        max_rules: float = defaults.MAX_RULES,
        min_score: float = defaults.MIN_SCORE,
        min_acc: float | None = None,
        backoff: SequentialBackoffTagger | None = None,
    ) -> BrillTagger:
        """Learn rules from sentences of (word, tag) pairs, and by default a lexicon to start from.

        That lexicon guesses at an unknown word or, given a `backoff`, passes it on.
        """
        limits = Limits.checked(max_rules, min_score, min_acc)
        templates = checked_templates(defaults.templates() if templates is None else templates)
        BrillTagger(nltk.DefaultTagger(None), [], backoff=backoff)  # refuses a bad one at once
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        gold = read_gold(tagged_sents).without_gaps()
        if initial_tagger is None:
            unknown: list[str] | None = None if backoff is None else []
            initial_tagger = Lexicon.train(gold.tagged_sents(), unknown=unknown)
        initial_tagger = checked_tagger(initial_tagger)
        training = run_training(initial_tagger, gold, templates, limits, TracePrinter())
        return cls._trained(initial_tagger, training, backoff)._prepared_as(preparation)

    @classmethod
    def _trained(cls, initial_tagger: Any, training: Training, backoff: Any) -> BrillTagger:
        tagger = cls(initial_tagger, training.rules, training.stats, backoff=backoff)
        tagger._effects = training.effects
        return tagger

    def train_stats(self, statistic: str | None = None) -> Any:
        """NLTK's dict of figures about training, or one of them; None if there is none."""
        stats = self._training_stats
        return stats if statistic is None or stats is None else stats.get(statistic)

    def explain(self, tokens: Iterable[Token], index: int | None = None) -> Table[Step]:
        """Each word's first tag and the rules that changed it; with `index`, only that word's."""
        words = checked_tokens(tokens)
        log = self._ready_rules().log([words])
        settled = self._settle_all(log.final, words)
        steps = reports.steps_of(words, self._rules, log, settled)
        if index is not None:
            if not isinstance(index, Integral):
                raise InvalidTypeError(f"index must be a whole number, not {describe(index)}")
            if not -len(words) <= index < len(words):
                raise InvalidValueError(f"a sentence of {len(words)} words has no index {index}")
            steps = [steps[index]]
        return Table(chain.from_iterable(steps), Step._fields)

    def report(self, tagged_sents: TaggedSents | None = None) -> Table[RuleRow]:
        """What each rule mends and breaks in these sentences, or else in training."""
        if tagged_sents is None:
            if self._effects is None:
                raise InvalidValueError(
                    "this tagger was given its rules, so report needs tagged sentences"
                )
            return reports.rule_table(self._rules, self._effects, self.train_stats())
        gold = read_gold(tagged_sents)
        log = self._ready_rules().log(gold.split(gold.words))
        effects = reports.effects_of(self._rules, log, gold)
        stats = reports.stats_of(gold, log.initial, [effect.score for effect in effects])
        return reports.rule_table(self._rules, effects, stats)

    def batch_tag_incremental(
        self, sequences: Iterable[Iterable[Token]], gold: TaggedSents
    ) -> tuple[list[Tagged], Stats]:
        """The sentences as the rules leave them, and each rule's score against `gold`."""
        check_iterable(sequences, "expected a list of sentences")
        sentences, right = list(map(checked_tokens, sequences)), read_gold(gold)
        if offsets_of(map(len, sentences)).tolist() != right.offsets.tolist():
            raise InvalidValueError("sequences and gold must have sentences of the same lengths")
        log = self._ready_rules().log(sentences)
        scores = [effect.score for effect in reports.effects_of(self._rules, log, right)]
        tagged = right.split(list(zip(chain.from_iterable(sentences), log.final, strict=True)))
        return tagged, reports.stats_of(right, log.initial, scores)

    def print_template_statistics(
        self, test_stats: Stats | None = None, printunused: bool = True
    ) -> None:
        """Rank the templates by their rules' scores: in `test_stats`, or else in training."""
        train_stats = self.train_stats()
        for stats in (train_stats, train_stats if test_stats is None else test_stats):
            if not reports.are_complete(stats, len(self._rules)):
                raise InvalidValueError(
                    "the statistics must have the totals and a score for each rule, as those from "
                    f"training and from batch_tag_incremental do, but are {describe(stats)}"
                )
        for line in reports.template_lines(self._rules, train_stats, test_stats, printunused):
            safe_print(line)

    def encode_json_obj(self) -> Any:
        """The parts for NLTK's JSON, which reads them back as NLTK's own `BrillTagger`."""
        if self.backoff is not None:
            raise UnsavableError("NLTK's JSON has no place for a BrillTagger's backoff; use save")
        return NltkBrillTagger.encode_json_obj(self)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._rulebook: CompiledRules | PythonRules | None = None

    def _ready_rules(self) -> CompiledRules | PythonRules:
        if self._rulebook is None:
            self._rulebook = rulebook(self._initial_tagger, self._rules)
        return self._rulebook

    def _checked(self, tokens: Iterable[Token]) -> list[Token]:
        return checked_tokens(tokens)

    def _decode(self, sentences: list[list[str]]) -> list[Any]:
        return (self._rulebook or self._ready_rules()).tags(sentences)

    def _settle(self, decoded: Any, tokens: Tokens, index: int, history: History) -> Any:
        return decoded

    def _settle_all(self, decoded: list[Any], tokens: list[str]) -> list[Any]:
        if len(self._taggers) == 1 or None not in decoded:
            return decoded
        history: list[Any] = []
        for index, tag in enumerate(decoded):
            history.append(self.backoff.tag_one(tokens, index, history) if tag is None else tag)
        return history

    def _state(self) -> State:
        initial = self._initial_tagger
        return {
            "initial_tagger": initial.lexicon if type(initial) is LikeliestTagger else initial,
            "rules": list(map(storage.plain_rule, self._rules)),
            "training_stats": self._training_stats,
            "effects": self._effects and list(map(tuple, self._effects)),
            "backoff": self.backoff,
        }

    @classmethod
    def _from_state(cls, state: State) -> BrillTagger:
        rules = list(map(storage.restored_rule, state["rules"]))
        stats, effects = state["training_stats"], state["effects"]
        if effects is not None:
            effects = storage.restored_effects(effects, rules, stats)
        initial = state["initial_tagger"]
        return cls._trained(initial, Training(rules, stats, effects), state["backoff"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self._rules)} rules>"


def _checked_rule(rule: Any) -> TagRule:
    if not isinstance(rule, TagRule):
        raise InvalidTypeError(f"rules must be NLTK's Rule objects, but one is {describe(rule)}")
    try:
        hash((rule.original_tag, rule.replacement_tag, getattr(rule, "templateid", None)))
    except TypeError:
        demand = "tags and ids must be hashable"
        raise InvalidTypeError(f"{demand}, unlike those of {describe(rule)}") from None
    conditions = conditions_of(rule) if type(rule) is Rule else ()
    if not (isinstance(conditions, list | tuple) and all(map(_is_condition, conditions))):
        raise InvalidTypeError(
            "a rule's conditions must be a list of (feature, value) pairs, such as "
            f"[(Pos([-1]), 'DET')], not {describe(conditions)}"
        )
    return rule


def _is_condition(pair: Any) -> bool:
    return isinstance(pair, (tuple, list)) and len(pair) == 2 and isinstance(pair[0], Feature)

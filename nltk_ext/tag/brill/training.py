"""A run of training: its limits, its progress, and the record that it leaves."""

import math
import textwrap
from collections.abc import Iterable
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import nltk
from nltk.tbl.rule import TagRule
from nltk.termsec import safe_print

from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.progress import progress_bar
from nltk_ext.tag.brill.gold import Gold
from nltk_ext.tag.brill.initial import by_word_alone, initial_tags
from nltk_ext.tag.brill.learner import Learner
from nltk_ext.tag.brill.properties import BeyondCounting
from nltk_ext.tag.brill.reports import Effect, Stats, effect_of, effects_of, stats_of
from nltk_ext.tag.brill.rulebook import rulebook

_MARGIN = " " * 18 + "|"


class Limits(NamedTuple):
    """When to stop, and which rules to pass over."""

    max_rules: float
    min_score: float
    min_acc: float | None

    @classmethod
    def checked(cls, max_rules: Any, min_score: Any, min_acc: Any) -> "Limits":
        """The limits, which must be numbers that make sense."""
        for name, value in zip(cls._fields, (max_rules, min_score, min_acc or 0), strict=True):
            if not isinstance(value, Real):
                raise InvalidTypeError(f"{name} must be a number, not {describe(value)}")
            if value != value:
                raise InvalidValueError(f"{name} must be a number, not {value!r}")
        if max_rules < 0:
            raise InvalidValueError(f"max_rules must not be negative, but is {max_rules!r}")
        if min_acc is not None and not 0 <= min_acc <= 1:
            raise InvalidValueError(f"min_acc must be from 0 to 1, or None, not {min_acc!r}")
        return cls(max_rules, min_score, min_acc)


class Training(NamedTuple):
    rules: list[Any]
    stats: Stats
    effects: list[Effect]


class Trace(NamedTuple):
    """Prints what NLTK's trainer prints at the same level, but for the sizes of its tables."""

    level: int = 0
    ruleformat: str = "str"

    def start(self, gold: Gold, templates: int, limits: Limits, candidates: int) -> None:
        if self.level <= 0:
            return
        safe_print(
            f"TBL train (fast) (seqs: {len(gold.offsets) - 1}; tokens: {len(gold.words)}; "
            f"tpls: {templates}; min score: {limits.min_score}; min acc: {limits.min_acc})\n"
            f"Finding initial useful rules...\n    Found {candidates} useful rules."
        )
        if self.level == 1:
            safe_print("Selecting rules...")
        elif self.level > 2:
            nltk.BrillTaggerTrainer(None, [])._trace_header()

    def found(self, rule: Any, effect: Effect) -> None:
        if self.level == 2:
            safe_print(rule.format(self.ruleformat))
        elif self.level > 2:
            figures = "".join(f"{figure:4d}" for figure in (effect.score, *effect[:3]))
            lines = textwrap.wrap(
                rule.format(self.ruleformat),
                width=79,
                initial_indent=_MARGIN + " ",
                subsequent_indent=_MARGIN + "   ",
            )
            safe_print(f"{figures}  |" + "\n".join(lines).removeprefix(_MARGIN))


def checked_templates(templates: Iterable[Any]) -> list[Any]:
    """A list of the templates."""
    demand = "templates must be a list of NLTK's Template objects, such as fntbl37()"
    check_iterable(templates, demand, but_not=str)
    templates = list(templates)
    for template in templates:
        if not hasattr(template, "applicable_rules"):
            raise InvalidTypeError(f"{demand}, but one is {describe(template)}")
    return templates


def learn(
    tagger: Any, gold: Gold, templates: list[Any], limits: Limits, trace: Trace | None = None
) -> Training:
    """The rules that NLTK's trainer finds with `deterministic=True`."""
    trace = trace or Trace()
    words, tags = _first_tags(tagger, gold)
    try:
        rules, effects = _search(
            Learner(gold, words, tags, templates), gold, templates, limits, trace
        )
        scores = [effect.score for effect in effects]
    except BeyondCounting as cause:
        if trace.level > 0:
            safe_print(f"Handing over to NLTK's trainer, because {cause}.")
        trainer = nltk.BrillTaggerTrainer(tagger, templates, trace.level, True, trace.ruleformat)
        theirs = trainer.train([sentence for sentence in gold.tagged_sents() if sentence], *limits)
        rules, scores = list(theirs.rules()), theirs.train_stats("rulescores")
        effects = effects_of(rules, rulebook(tagger, rules).history(gold.split(gold.words)), gold)
    settings = {"min_acc": limits.min_acc, "min_score": limits.min_score}
    stats = {**settings, "templatecount": len(templates), **stats_of(gold, tags, scores)}
    return Training(rules, stats, effects)


def _first_tags(tagger: Any, gold: Gold) -> tuple[list[str], list[Any]]:
    if tag_word := by_word_alone(tagger):
        return gold.words, list(map(Memo(tag_word).__getitem__, gold.words))
    pairs = list(chain.from_iterable(initial_tags(tagger, gold.split(gold.words))))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _search(
    learner: Learner, gold: Gold, templates: list[Any], limits: Limits, trace: Trace
) -> tuple[list[TagRule], list[Effect]]:
    trace.start(gold, len(templates), limits, learner.first_candidates)
    min_score = math.ceil(min(max(limits.min_score, 1), len(gold.words) + 1))
    min_acc = float(limits.min_acc or 0)
    steps: list[tuple[TagRule, Effect]] = []
    with progress_bar("Learning rules", min(limits.max_rules, len(gold.words))) as bar:
        if trace.level > 1:  # the rules themselves show the progress
            bar.close()
        try:
            while len(steps) < limits.max_rules and (best := learner.next_rule(min_score, min_acc)):
                steps.append((best[0], effect_of(*best, gold)))
                trace.found(*steps[-1])
                bar.update()
        except KeyboardInterrupt:  # as in NLTK, the rules so far make a tagger
            safe_print(f"Training stopped manually -- {len(steps)} rules found")
    return [rule for rule, _ in steps], [effect for _, effect in steps]

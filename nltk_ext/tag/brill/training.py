"""What stands around the loop in `learner.py`: limits, progress, statistics, and NLTK's part."""

import math
import textwrap
from collections.abc import Iterable
from itertools import chain, islice
from numbers import Real
from typing import Any, NamedTuple

from nltk.tag.brill_trainer import BrillTaggerTrainer as NltkTrainer
from nltk.tbl.rule import TagRule
from nltk.tbl.template import Template

from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.table import safe_print
from nltk_ext.lexicon.tagged import Gold
from nltk_ext.tag.brill.candidates import CandidateRules
from nltk_ext.tag.brill.initial import by_word_alone, initial_tags
from nltk_ext.tag.brill.learner import learn_rules
from nltk_ext.tag.brill.reports import Effect, Stats, effect_of, effects_of, stats_of
from nltk_ext.tag.brill.rulebook import rulebook
from nltk_ext.tag.brill.text import TrainingText
from nltk_ext.tag.brill.user_features import NeedsNltkTrainer

_MARGIN = " " * 18 + "|"  # the columns of figures in NLTK's trace


class Limits(NamedTuple):
    """When to stop, and which rules to pass over."""

    max_rules: float
    min_score: float
    min_acc: float | None

    @classmethod
    def checked(cls, max_rules: Any, min_score: Any, min_acc: Any) -> Limits:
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
    """What training leaves: the rules, NLTK's statistics, and what each rule did."""

    rules: list[Any]
    stats: Stats
    effects: list[Effect]


class TracePrinter(NamedTuple):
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
            NltkTrainer(None, [])._trace_header()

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
    """The templates as a list. Anything else is refused."""
    demand = "templates must be a list of NLTK's Template objects, such as fntbl37()"
    check_iterable(templates, demand, but_not=str)
    templates = list(templates)
    for template in templates:
        if not hasattr(template, "applicable_rules"):
            raise InvalidTypeError(f"{demand}, but one is {describe(template)}")
    return templates


def run_training(
    tagger: Any, gold: Gold, templates: list[Any], limits: Limits, trace: TracePrinter
) -> Training:
    """The rules that NLTK's trainer finds with `deterministic=True`."""
    words, tags = _initial_words_and_tags(tagger, gold)
    try:
        if not all(map(_makes_rules_as_nltk_does, templates)):
            raise NeedsNltkTrainer("a template makes its own rules")
        text = TrainingText(gold, words, tags, [f for t in templates for f in t._features])
        rules, effects = _run_loop(text, gold, templates, limits, trace)
        scores = [effect.score for effect in effects]
    except NeedsNltkTrainer as cause:
        if trace.level > 0:
            safe_print(f"Handing over to NLTK's trainer, because {cause}.")
        trainer = NltkTrainer(tagger, templates, trace.level, True, trace.ruleformat)
        theirs = trainer.train([sentence for sentence in gold.tagged_sents() if sentence], *limits)
        rules, scores = list(theirs.rules()), theirs.train_stats("rulescores")
        effects = effects_of(rules, rulebook(tagger, rules).log(gold.split(gold.words)), gold)
    settings = {"min_acc": limits.min_acc, "min_score": limits.min_score}
    stats = {**settings, "templatecount": len(templates), **stats_of(gold, tags, scores)}
    return Training(rules, stats, effects)


def _initial_words_and_tags(tagger: Any, gold: Gold) -> tuple[list[str], list[Any]]:
    """The initial tagger may return other words than it was given, and NLTK's rules see those."""
    if tag_word := by_word_alone(tagger):
        return gold.words, list(map(Memo(tag_word).__getitem__, gold.words))
    pairs = list(chain.from_iterable(initial_tags(tagger, gold.split(gold.words))))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _run_loop(
    text: TrainingText, gold: Gold, templates: list[Any], limits: Limits, trace: TracePrinter
) -> tuple[list[TagRule], list[Effect]]:
    candidates = CandidateRules(text, templates)
    trace.start(gold, len(templates), limits, candidates.initial_count)

    # Each rule mends at least one token, so the size of the text can stand in for infinity.
    max_rules = math.ceil(min(limits.max_rules, len(gold.words)))
    min_score = math.ceil(min(max(limits.min_score, 1), len(gold.words) + 1))
    learned = learn_rules(text, candidates, min_score, float(limits.min_acc or 0))
    steps: list[tuple[TagRule, Effect]] = []
    with progress_bar("Learning rules", max_rules) as bar:
        if trace.level > 1:  # the rules themselves show the progress
            bar.close()
        try:
            for rule, positions in islice(learned, max_rules):
                steps.append((rule, effect_of(rule, positions.tolist(), gold)))
                trace.found(*steps[-1])
                bar.update()
        except KeyboardInterrupt:  # as in NLTK, the rules so far make a tagger
            safe_print(f"Training stopped manually -- {len(steps)} rules found")
    return [rule for rule, _ in steps], [effect for _, effect in steps]


def _makes_rules_as_nltk_does(template: Any) -> bool:
    return all(
        getattr(getattr(template, name, None), "__func__", None) is getattr(Template, name)
        for name in ("applicable_rules", "_applicable_conditions", "get_neighborhood")
    )

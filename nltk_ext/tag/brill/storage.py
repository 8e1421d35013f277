"""Rules as plain values, for a model file or a pickle."""

from typing import Any

from nltk.tag.brill import Pos, Word
from nltk.tbl.feature import Feature
from nltk.tbl.rule import Rule, TagRule

from nltk_ext.core.checks import whole_number
from nltk_ext.tag.base import checked_tokens
from nltk_ext.tag.brill.matching import conditions_of
from nltk_ext.tag.brill.reports import Effect, Stats, are_complete

_FEATURES: dict[str, Any] = {"Word": Word, "Pos": Pos}


def plain_rule(rule: TagRule) -> Any:
    """The rule's parts. An object of a user's class stays whole: a pickle holds it, `save` not."""
    if type(rule) is not Rule:
        return rule
    conditions = conditions_of(rule)
    parts = [
        (type(f).__name__ if type(f) in _FEATURES.values() else f, f.positions, value)
        for f, value in conditions
    ]
    # To NLTK, a rule with a list of conditions differs from one with a tuple of them.
    kept = tuple(parts) if isinstance(conditions, tuple) else parts
    return rule.templateid, rule.original_tag, rule.replacement_tag, kept


def restored_rule(parts: Any) -> TagRule:
    """The rule that `plain_rule` took apart."""
    if isinstance(parts, TagRule):
        return parts
    template, old, new, kept = parts
    pairs = [(f if isinstance(f, Feature) else _FEATURES[f](at), value) for f, at, value in kept]
    return Rule(template, old, new, tuple(pairs) if isinstance(kept, tuple) else pairs)


def restored_effects(rows: Any, rules: list[TagRule], stats: Stats) -> list[Effect]:
    """What each rule did in training, from a file that must also have the statistics of that."""
    if len(rows) != len(rules) or not are_complete(stats, len(rules)):
        raise ValueError("the rules, their scores and their effects disagree")
    return list(map(_restored_effect, rows))


def _restored_effect(parts: Any) -> Effect:
    mends, breaks, other = (whole_number(count, "a rule's count") for count in parts[:3])
    mended, broken = (tuple(checked_tokens(words)) for words in parts[3:])
    return Effect(mends, breaks, other, mended, broken)

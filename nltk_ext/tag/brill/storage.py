"""Rules as plain values, for a model file."""

from typing import Any

from nltk.tag.brill import Pos, Word
from nltk.tbl.rule import Rule, TagRule

from nltk_ext.core.checks import whole_number
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.brill.reports import Effect, Stats, are_complete

_FEATURES: dict[str, Any] = {"Word": Word, "Pos": Pos}


def plain_rule(rule: TagRule) -> Any:
    """The rule's parts. A user's class is left as it is, for `save` to refuse by name."""
    if type(rule) is not Rule:
        return rule
    conditions = [
        (type(f).__name__ if type(f) in _FEATURES.values() else f, f.positions, value)
        for f, value in rule._conditions
    ]
    kept = tuple(conditions) if isinstance(rule._conditions, tuple) else conditions  # == minds
    return rule.templateid, rule.original_tag, rule.replacement_tag, kept


def restored_rule(parts: Any) -> Rule:
    """The rule that `plain_rule` took apart."""
    template, old, new, conditions = parts
    kind = tuple if isinstance(conditions, tuple) else list
    return Rule(template, old, new, kind((_FEATURES[f](at), value) for f, at, value in conditions))


def restored_effects(rows: Any, rules: list[Rule], stats: Stats) -> list[Effect]:
    """What the rules did in training, if it agrees with the rest of the file."""
    effects = list(map(_restored_effect, rows))
    scores = [effect.score for effect in effects]
    if not are_complete(stats, len(rules)) or scores != stats["rulescores"]:
        raise ValueError("the rules, their scores and their effects disagree")
    return effects


def _restored_effect(parts: Any) -> Effect:
    mends, breaks, other = (whole_number(count, "a rule's count") for count in parts[:3])
    mended, broken = (tuple(checked_sentence(words)) for words in parts[3:])
    return Effect(mends, breaks, other, mended, broken)

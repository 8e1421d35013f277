"""Bringing the models of an earlier format version up to date."""

from typing import Any

from nltk_ext.core.preparation import SPLITS_BY_RULES, TOKENIZED, Preparation

_FIRST_RULES = Preparation._fields.index("has_first_rules")


def migrate(version: int, name: str, state: dict[str, Any]) -> None:
    """Change the `state` of a model of the class `name` to what the newest format has."""
    if version < 2:
        # Only a language model had a preparation. All text was normalized, and the commands gave
        # any classifier of token lists the tokens of `tokenize`.
        if name.endswith("Classifier"):
            state["preparation"] = tuple(TOKENIZED._replace(is_alphanumeric=True))
        elif name.endswith("Tagger") and not name.startswith("nltk."):
            state["preparation"] = tuple(Preparation("sentences", has_first_rules=True))
    match state.get("preparation"):
        case ("tokenize", *others) if len(others) < Preparation._fields.index("is_alphanumeric"):
            state["preparation"] = Preparation("tokenize", *others)._replace(is_alphanumeric=True)
        case (split, *others) if split in SPLITS_BY_RULES and len(others) < _FIRST_RULES:
            state["preparation"] = Preparation(split, *others)._replace(has_first_rules=True)

"""Refusing a lexicon on whose readings a learned grammar would do next to nothing."""

import re
from itertools import chain

from nltk_ext.cg import Grammar
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag.graded import GradedLexicon

_SUPPORT = re.compile(r"# support \d+, errors \d+")
_ODDS = re.compile(r"<P[<>]=?\d")


def check_fit(grammar: Grammar, lexicon: Lexicon) -> None:
    """The lexicon must have the marks and the tags that the learned rules ask for."""
    is_learned = "# Learned from " in grammar.text
    if not (rules := [r for r in grammar.rules if is_learned or _SUPPORT.match(r.comment)]):
        return
    parts = set(chain(*lexicon.table.tags))
    has_marks = isinstance(lexicon, GradedLexicon) or any(part[:3] == "<P:" for part in parts)
    if not has_marks and any(_ODDS.search(str(rule.target)) for rule in rules):
        raise InvalidValueError(
            "a learned grammar asks how likely each reading is, as in (<P<10>), but this lexicon "
            "has no such marks; use the lexicon of the trained tagger, or GradedLexicon.train"
        )
    targets = (rule.target.first for rule in rules if _SUPPORT.match(rule.comment))
    tags = {tag.text for target in targets if not isinstance(target, str) for tag in target}
    tags = {tag for tag in tags if not tag.startswith(('"', "<P"))}
    if parts and 4 * len(tags & parts) < len(tags):
        raise InvalidValueError(
            f"the grammar was learned for other tags than this lexicon has, such as "
            f"{min(tags - parts)!r}; train both on text with the same tagset"
        )

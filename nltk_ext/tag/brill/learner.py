"""Transformation-based learning: score the rules, take the best, apply it, and repeat.

A rule changes one tag to another in some context. On the training text as it is tagged so far,

    score = mends − breaks

where mends are the wrong tags that the rule makes right, and breaks the right tags that it makes
wrong.
"""

from collections.abc import Iterator

from nltk.tbl import Rule

from nltk_ext.core.arrays import Ints
from nltk_ext.tag.brill.candidates import CandidateRules
from nltk_ext.tag.brill.text import TrainingText


def learn_rules(
    text: TrainingText, candidates: CandidateRules, min_score: int, min_acc: float
) -> Iterator[tuple[Rule, Ints]]:
    """Each rule in turn, with the positions that it retags, for as long as one is good enough.

    :param text: starts with the initial tagger's tags, and is corrected by each rule.
    :param candidates: every rule that the templates allow and that mends an error, with its score.
    """
    while best := candidates.best(min_score, min_acc):
        positions = candidates.matches(best)
        with candidates.rescoring(positions):
            text.retag(positions, best.rule.replacement_tag)
        yield best.rule, positions

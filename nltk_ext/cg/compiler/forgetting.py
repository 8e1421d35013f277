"""A habit of vislcg3's on which the output of real grammars depends.

When a test finds no reading of a cohort in a set, vislcg3 forgets that the cohort could be in that
set. A later test for it fails unseen, even one of a sub-reading. So it matters
which tests are run, and vislcg3 starts with the test of a rule that last failed.

The engine does the same for the few sets where it can make a difference.
"""

from collections.abc import Iterable
from itertools import chain

from nltk_ext.cg.compiler.sets import ConstantPool, SetCompiler, Term
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import ANY, Step


class ForgettableSets:
    """The sets that matter if they are forgotten, by their nodes."""

    def __init__(self, constants: ConstantPool) -> None:
        self._constants = constants
        self.nodes: set[int] = set()

    def add(self, steps: Iterable[Step], sets: SetCompiler) -> None:
        """Note the sets that any of `steps` looks for in a sub-reading."""
        for step in steps:
            if step.position and step.position.sub and step.wanted:
                term = sets.term(step.wanted)
                self.nodes.update([term.node] * self.is_plain(term))

    def __contains__(self, term: Term) -> bool:
        return term.node in self.nodes and not term.is_dynamic

    def is_plain(self, term: Term) -> bool:
        """Whether a set has only tags that are matched letter for letter. No other is forgotten."""
        pending, seen = [term], set()
        while pending and not term.is_dynamic:
            if (part := pending.pop()).node not in seen:
                seen.add(part.node)
                self._constants.count_size(len(part.entries), 1)
                for tag in chain(*part.entries):
                    if tag == ANY or tag.is_regex or tag.ignores_case or number_of(tag.text):
                        return False
                pending += () if part.entries else part.parts
        return not term.is_dynamic

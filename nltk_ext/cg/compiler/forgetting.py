"""A habit of vislcg3's on which the output of real grammars depends.

When a test finds no reading of a cohort in a set, vislcg3 forgets that the cohort could be in that
set. A later test for it fails unseen, even one of a sub-reading or with the sign T or t. So it
matters which tests are run, and vislcg3 starts with the test of a rule that last failed.

The engine does the same for the few sets where it can make a difference: the fragile ones.
"""

from collections.abc import Iterable
from itertools import chain

from nltk_ext.cg.compiler.sets import ConstantPool, SetCompiler, Term
from nltk_ext.cg.syntax.patterns import number_of
from nltk_ext.cg.syntax.rules import ANY, Step


class ForgettableSets:
    """The sets that matter if they are forgotten, by their nodes."""

    def __init__(self, constants: ConstantPool) -> None:
        self._constants = constants
        self.nodes: set[int] = set()
        self.unsound: set[int] = set()  # those that may be forgotten though a reading is in them

    def add(self, steps: Iterable[Step], sets: SetCompiler) -> None:
        """Note the sets that any of `steps` looks for in only a part of a cohort."""
        for step in steps:
            if step.position and step.wanted:
                is_partial = "T" in step.position.signs or "t" in step.position.signs
                term = sets.term(step.wanted)
                if (is_partial or step.position.sub) and self.is_plain(term):
                    self.nodes.add(term.node)
                    self.unsound.update([term.node] if is_partial else ())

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

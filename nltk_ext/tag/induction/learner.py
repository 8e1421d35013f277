"""Learning sections from safe to bold. Each mends what the engine leaves after those before."""

from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from nltk_ext.cg import Grammar
from nltk_ext.cg.syntax.rules import DELIMITERS, WITH_TAGS, Definition, Tag, TagList
from nltk_ext.core.progress import progress_bar
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.tag.induction.contexts import Names
from nltk_ext.tag.induction.cover import best_rules
from nltk_ext.tag.induction.sample import Sample
from nltk_ext.tag.induction.writing import Merged, Writer, merged

COSTS = (30, 10, 4, 2, 1, 1)  # of an error in each section, as multiples of `caution`

_MOST_DELIMITERS = 10
_HEADING = """\
# Learned from {:,} tagged words. <P<10> is a reading that its word has under 10% of the time.
# Support is the number of readings that a rule removed in training; errors were the right ones."""


class _Section(NamedTuple):
    cost: float
    rules: list[Merged]


def learn_grammar(text: TaggedText, caution: float, given: Grammar) -> Grammar:
    """The `given` grammar, followed by learned sections."""
    with progress_bar("Learning constraints", len(COSTS) + 1) as bar:
        learner = _Learner(text, given)
        for factor in COSTS:
            bar.update()
            learner.add_section(factor * caution)
    return learner.grammar()


class _Learner:
    def __init__(self, text: TaggedText, given: Grammar) -> None:
        self._sample, self._given = Sample(text), given
        self._names, self._sections = Names(self._sample), list[_Section]()
        definition = given.engine.definition
        self._taken = list(definition.sets)
        self._enders = (
            [] if DELIMITERS in self._taken else _sentence_enders(text, self._names, self._sample)
        )
        self._prefix = _free_prefix(text.tags, definition)
        # The given grammar's last rules will run after ours, so they must not run yet.
        self._head = str(replace(definition, after_sections=[]))
        self._first = len(given.rules) - len(definition.after_sections)
        self._counts = np.zeros((2, 0), np.int64)  # each learned rule's support and errors
        self._apply()

    def add_section(self, cost: float) -> None:
        if rules := merged(best_rules(self._sample, self._names, cost)):
            self._sections.append(_Section(cost, rules))
            self._counts = np.pad(self._counts, ((0, 0), (0, len(rules))))
            self._apply()

    def _apply(self) -> None:
        grammar = Grammar(self._text(self._head, has_counts=False))
        rules, are_right = self._sample.apply(grammar)
        for counts, own in zip(self._counts, (rules, rules[are_right]), strict=True):
            counts += np.bincount(own, minlength=len(grammar.rules))[self._first :]

    def grammar(self) -> Grammar:
        return Grammar(self._text(self._given.text, has_counts=True))

    def _text(self, head: str, has_counts: bool) -> str:
        """With `has_counts`, the rules that never removed anything are left out."""
        writer, counts, lines = Writer(self._names, self._taken), iter(self._counts.T.tolist()), []
        for cost, rules in self._sections:
            lines += ["", f"SECTION  # an error costs as much as {cost:g} wrong readings left in"]
            for rule, (support, errors) in zip(rules, counts, strict=False):
                if not has_counts:
                    lines.append(writer.rule(rule))
                elif support:
                    lines.append(f"{writer.rule(rule)}  # support {support}, errors {errors}")
        words = self._sample.text.words
        enders = TagList(tuple((Tag(f'"<{words[word]}>"'),) for word in self._enders))
        top = [head.rstrip(), "", _HEADING.format(len(self._sample.words))]
        top += [f"MAPPING-PREFIX = {self._prefix} ;"] * bool(self._prefix)
        top += [f"DELIMITERS = {enders} ;"] * bool(self._enders)
        return "\n".join([*top, *writer.lists, *lines]).lstrip("\n") + "\n"


def _sentence_enders(text: TaggedText, names: Names, sample: Sample) -> list[int]:
    """The marks that mostly end their sentence. A stream is split at them."""
    words = text.pair_words[text.tokens]
    counts, ends = (
        np.bincount(w, minlength=len(text.words)) for w in (words, words[text.offsets[1:] - 1])
    )
    commonest = np.argsort(-ends, kind="stable")[:_MOST_DELIMITERS].tolist()
    return [
        word
        for word in commonest
        if ends[word] >= 0.8 * counts[word]
        and names.words[sample.lemmas[word]]
        and not any(map(str.isalnum, text.words[word]))
    ]


def _free_prefix(tags: list[str], given: Definition) -> str:
    """Another MAPPING-PREFIX, if CG-3 would take tags for mappings and merge their readings."""
    starts = {part[:1] for tag in tags for part in tag.split(" ")}
    maps = any(rule.action in WITH_TAGS for rule in chain(*given.rule_groups()))
    if maps or given.mapping_prefix not in starts:
        return ""
    return next(sign for sign in map(chr, count(ord("§"))) if sign not in starts)

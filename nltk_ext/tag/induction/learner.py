"""Learning a grammar one section at a time, from cautious rules to bold ones.

`greedy.py` chooses a section's rules. The rule engine then runs the grammar on the training text,
and the next section is learned on the readings that are left.
"""

from dataclasses import replace
from itertools import chain, count

import numpy as np

from nltk_ext.cg import Grammar
from nltk_ext.cg.syntax.rules import DELIMITERS, WITH_TAGS, Definition, Tag, TagList
from nltk_ext.core.progress import progress_bar
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.tag.induction.contexts import SetEntries
from nltk_ext.tag.induction.greedy import LearnedRule, best_rules
from nltk_ext.tag.induction.sample import TrainingCohorts, has_features
from nltk_ext.tag.induction.writing import RuleWriter, merged

CAUTION = 25
COSTS = (30, 10, 4, 2, 1, 1)  # what an error costs in each section, as a multiple of `caution`

_MOST_DELIMITERS = 10
_HEADING = """\
# Learned from {:,} tagged words. <P<10> is a reading that its word has under 10% of the time.
# Support is the number of readings that a rule removed in training; errors were the right ones."""


def learn_grammar(text: TaggedText, caution: float | None, given: Grammar) -> Grammar:
    """The `given` grammar, followed by learned sections."""
    with progress_bar("Learning constraints", len(COSTS) + 1) as bar:
        builder = _GrammarBuilder(text, given)
        caution = builder.default_caution() if caution is None else caution
        for factor in COSTS:
            bar.update()
            builder.add_section(factor * caution)
    return builder.grammar()


class _GrammarBuilder:
    """The sections that have been learned so far, and the training text as they leave it."""

    def __init__(self, text: TaggedText, given: Grammar) -> None:
        self._cohorts, self._given = TrainingCohorts(text), given
        self._entries = SetEntries(self._cohorts)
        self._sections: list[tuple[float, list[LearnedRule]]] = []  # each with its cost
        definition = given.engine.definition
        self._given_sets = list(definition.sets)
        self._delimiters = (
            []
            if DELIMITERS in self._given_sets
            else _delimiters_of(text, self._entries, self._cohorts)
        )
        self._prefix = _free_prefix(text.tags, definition)
        # The given grammar's last rules will run after ours, so they must not run yet.
        self._given_sections = str(replace(definition, after_sections=[]))
        self._first_learned = sum(map(len, definition.rule_groups()[:-1]))
        self._counts = np.zeros((2, 0), np.int64)  # each learned rule's support and errors
        self._apply()

    def default_caution(self) -> float:
        """CAUTION; for tags with features, times the wrong readings that a word has, if over 1.

        The more wrong readings there are, the more right ones a fixed caution would trade for them.
        """
        cohorts = self._cohorts
        wrong = np.count_nonzero(~cohorts.are_right) / len(cohorts.words)
        return round(CAUTION * max(float(wrong), 1)) if has_features(cohorts.text) else CAUTION

    def add_section(self, cost: float) -> None:
        if rules := merged(best_rules(self._cohorts, self._entries, cost)):
            self._sections.append((cost, rules))
            self._counts = np.pad(self._counts, ((0, 0), (0, len(rules))))
            self._apply()

    def _apply(self) -> None:
        """Run the grammar on the text, and count each learned rule's support and errors."""
        grammar = Grammar(self._text(self._given_sections, has_counts=False))
        for counts, removers in zip(self._counts, self._cohorts.apply(grammar), strict=True):
            counts += np.bincount(removers, minlength=len(grammar.rules))[self._first_learned :]

    def grammar(self) -> Grammar:
        return Grammar(self._text(self._given.text, has_counts=True))

    def _text(self, given_text: str, has_counts: bool) -> str:
        """The grammar as CG-3. With `has_counts`, rules that removed nothing are left out."""
        writer, counts, lines = (
            RuleWriter(self._entries, self._given_sets),
            iter(self._counts.T.tolist()),
            [],
        )
        for cost, rules in self._sections:
            lines += ["", f"SECTION  # an error costs as much as {cost:g} wrong readings left in"]
            for rule, (support, errors) in zip(rules, counts, strict=False):
                if not has_counts:
                    lines.append(writer.rule(rule))
                elif support:
                    lines.append(f"{writer.rule(rule)}  # support {support}, errors {errors}")
        words = self._cohorts.text.words
        delimiters = TagList(tuple((Tag(f'"<{words[word]}>"'),) for word in self._delimiters))
        top = [given_text.rstrip(), "", _HEADING.format(len(self._cohorts.words))]
        top += [f"MAPPING-PREFIX = {self._prefix} ;"] * bool(self._prefix)
        top += [f"DELIMITERS = {delimiters} ;"] * bool(self._delimiters)
        return "\n".join([*top, *writer.lists, *lines]).lstrip("\n") + "\n"


def _delimiters_of(text: TaggedText, entries: SetEntries, cohorts: TrainingCohorts) -> list[int]:
    """The punctuation marks that mostly end their sentence. A stream is split at them."""
    words = text.pair_words[text.tokens]
    counts, ends = (
        np.bincount(w, minlength=len(text.words)) for w in (words, words[text.offsets[1:] - 1])
    )
    commonest = np.argsort(-ends, kind="stable")[:_MOST_DELIMITERS].tolist()
    return [
        word
        for word in commonest
        if ends[word] >= 0.8 * counts[word]
        and entries.words[cohorts.lemmas[word]]
        and not any(map(str.isalnum, text.words[word]))
    ]


def _free_prefix(tags: list[str], given: Definition) -> str:
    """Another MAPPING-PREFIX, if CG-3 would take tags for mappings and merge their readings."""
    starts = {part[:1] for tag in tags for part in tag.split(" ")}
    maps = any(rule.action in WITH_TAGS for rule in chain(*given.rule_groups()))
    if maps or given.mapping_prefix not in starts:
        return ""
    return next(sign for sign in map(chr, count(ord("§"))) if sign not in starts)

"""NLTK's interface for learning Brill rules."""

from collections.abc import Iterable

import nltk
from nltk.tbl.template import BrillTemplateI

from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.tagged import TaggedSents, read_gold
from nltk_ext.tag.base import RAW_TEXT
from nltk_ext.tag.brill.initial import checked_tagger
from nltk_ext.tag.brill.tagger import BrillTagger
from nltk_ext.tag.brill.training import Limits, TracePrinter, checked_templates, run_training

_RULE_FORMATS = ("str", "repr", "verbose")


class BrillTaggerTrainer:
    """Finds the rules that NLTK's trainer finds with `deterministic=True`.

    :param trace: 1 prints a summary, 2 each rule too, and 3 each rule with its counts.
    :param deterministic: makes no difference, as ties are always broken in the same way.
    :param ruleformat: how `trace` prints a rule: "str", "repr" or "verbose".

    >>> from nltk.tag.brill import Template, Word
    >>> trainer = BrillTaggerTrainer(nltk.DefaultTagger("NOUN"), [Template(Word([-1]))])
    >>> text = [[("to", "PRT"), ("race", "VERB")], [("to", "PRT"), ("win", "VERB")]]
    >>> print(*trainer.train(text).rules())
    NOUN->VERB if Word:to@[-1]
    """

    def __init__(
        self,
        initial_tagger: nltk.TaggerI | Lexicon,
        templates: Iterable[BrillTemplateI],
        trace: int = 0,
        deterministic: bool | None = None,
        ruleformat: str = "str",
    ) -> None:
        if ruleformat not in _RULE_FORMATS:
            raise InvalidValueError(
                f"ruleformat must be one of {_RULE_FORMATS}, not {describe(ruleformat)}"
            )
        self._initial_tagger = checked_tagger(initial_tagger)
        self._templates = checked_templates(templates)
        self._trace = TracePrinter(whole_number(trace, "trace"), ruleformat)

    def train(
        self,
        train_sents: TaggedSents,
        max_rules: float = 200,
        min_score: float = 2,
        min_acc: float | None = None,
    ) -> BrillTagger:
        """A tagger with up to `max_rules` rules, each the best after those before it.

        :param min_score: the least that a rule's mends must exceed its breaks by.
        :param min_acc: the least that a rule's mends must be, as a share of its mends and breaks.
        """
        limits = Limits.checked(max_rules, min_score, min_acc)
        train_sents, preparation = peek_preparation(train_sents, RAW_TEXT)
        gold = read_gold(train_sents)
        training = run_training(self._initial_tagger, gold, self._templates, limits, self._trace)
        return BrillTagger._trained(self._initial_tagger, training, None)._prepared_as(preparation)

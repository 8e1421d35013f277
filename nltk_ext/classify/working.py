"""A Naive Bayes model's working: each factor as a fraction, and each label's product."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from nltk_ext.classify.explanation import Explanation
from nltk_ext.classify.factors import Factor, Line, MultinomialFactors
from nltk_ext.classify.features.documents import Document
from nltk_ext.classify.features.extractor import FEATURESET, STRING, TOKENS, kind_of
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.scoring import NEXT_BEST
from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.table import Table, one_line
from nltk_ext.core.vocabulary import UNKNOWN

PRODUCT = "(product)"

_MOST_LABELS = 4  # in the printed working
_MOST_IGNORED = 30  # that are printed


class WorkedExplanation(Explanation):
    """An `Explanation`, followed by the arithmetic as it is done by hand.

    :ivar working: a row for each factor, with its power and a column for each of the best labels.
        The last row is their product. It has no rows if the model forms no product.
    :ivar log_products: log₂ of the product, for every label.
    :ivar ignored: the document's features that the model does not know, and its stop words.
    """

    working: Table[tuple[Any, ...]]
    log_products: dict[Any, float]
    ignored: list[str]

    @property
    def products(self) -> dict[Any, float]:
        """Each label's product. For a long document it is too small for a float, and is 0."""
        return {
            label: 2**log if log < 1024 else math.inf for label, log in self.log_products.items()
        }

    def _ignored_line(self) -> str:
        names = [*map(one_line, self.ignored[:_MOST_IGNORED])]
        if more := len(self.ignored) - len(names):
            names.append(f"and {more:,} more")
        return f"Ignored, as the model does not know them: {', '.join(names)}" if names else ""

    def __repr__(self) -> str:
        parts = super().__repr__(), repr(self.working) if self.working else "", self._ignored_line()
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        parts = [super()._repr_html_(), self.working._repr_html_() if self.working else ""]
        if line := self._ignored_line():
            parts.append(f'<p class="tex2jax_ignore mathjax_ignore">{escape(line)}</p>')
        return "\n".join(parts)


class WorkingClassifier(LinearClassifier):
    """A linear classifier whose weights are the logarithms of probabilities, which it can show."""

    _factors: MultinomialFactors

    def prior(self, label: Any) -> float:
        """P(label), before the document is read."""
        return float(2 ** self._factors.prior(self).logs[self._label_id(label)])

    def word_probability(self, word: Hashable, label: Any) -> float:
        """P(word | label), smoothed.

        In a Bernoulli model it is the probability that a document has the word, and in a
        complement model it is P(word | any other label).

        :param word: a token, a tuple of them for an n-gram, a feature's name, or (name, value).
        """
        logs = self._factors.word(self, self._feature_for(word)).logs
        return float(2 ** logs[self._label_id(label)])

    def _feature_for(self, word: Any) -> Hashable:
        """The model's feature for what a user calls `word`."""
        extractor, choices = self._extractor, [] if self._extractor.categorical else [word]
        if extractor.kind == FEATURESET:
            name, value = word if type(word) is tuple and len(word) == 2 else (word, True)
            choices += extractor.of_items([name], [value])[0]
        elif extractor.kind == STRING and isinstance(word, str):  # such as "Good", or "not good"
            tokens = tuple(extractor.tokens(word))
            choices.append(tokens[0] if len(tokens) == 1 else tokens)
        for feature in choices:
            if isinstance(feature, Hashable) and self._encoder.vocabulary[feature] != UNKNOWN:
                return feature
        raise InvalidValueError(
            f"{describe(word)} is not in the model's vocabulary, so it has no probability; "
            "classifying ignores it"
        )

    def explain(
        self, document: Document, label: Any = NEXT_BEST, rival: Any = NEXT_BEST
    ) -> WorkedExplanation:
        """What each feature adds to the log₂ odds of `label` against `rival`, and the working.

        By default they are the best label and the next best. The working has the prior and each
        P(word | label) as its fraction, each label's product, and the words that were ignored.
        """
        if kind_of(document) == TOKENS and isinstance(document, Iterator):
            document = list(document)  # it is read more than once
        bits = super().explain(document, label, rival)
        shown = WorkedExplanation(bits, bits.label, bits.rival, bits.spans)
        lines = list(self._factors.lines(self, self._known_counts(document)))
        logs = _log_products(lines, len(self._labels))
        best = np.argsort(-logs, kind="stable").tolist()
        ids = [*dict.fromkeys([self._label_id(bits.label), self._label_id(bits.rival), *best])]
        shown.working = self._working(lines, logs, ids[:_MOST_LABELS])
        shown.log_products = dict(zip(self._labels, logs.tolist(), strict=True)) if lines else {}
        shown.ignored = self._ignored(document)
        return shown

    def _working(self, lines: list[Line], logs: Floats, ids: Sequence[int]) -> Table[Any]:
        rows = [(name, power, *(_cell(factor, i) for i in ids)) for name, power, factor in lines]
        if rows:
            rows.append((PRODUCT, None, *(_power_of_two(logs[i]) for i in ids)))
        title, labels = self._factors.title, [str(self._labels[i]) for i in ids]
        if len(ids) < len(self._labels):
            title += f", for {len(ids)} of the {len(self._labels):,} labels"
        if self._calibration is not None:
            title += ", before calibration"
        return Table(rows, ("factor", "power", *labels), title)

    def _ignored(self, document: Document) -> list[str]:
        extractor, known = self._extractor, self._encoder.vocabulary
        stopped: list[Hashable] = []
        if extractor.stop_words:
            tokens = replace(extractor, stop_words=None).tokens(document)
            stopped += filter(set(extractor.stop_words).__contains__, dict.fromkeys(tokens))
        encoder = self._encoder.with_empty_vocabulary()
        encoder.encode(document)
        unknown = (f for f in [*encoder.vocabulary, *stopped] if known[f] == UNKNOWN)
        return [extractor.feature_text(f) for f in unknown if not extractor.is_character_ngram(f)]


def _log_products(lines: list[Line], label_count: int) -> Floats:
    logs = np.zeros(label_count)
    with np.errstate(invalid="ignore"):
        for _, power, factor in lines:
            logs += factor.logs * (1 if power is None else power)
    return np.where(np.isnan(logs), -np.inf, logs)  # a prior of 0 stays 0, whatever follows


def _cell(factor: Factor, label: int) -> str:
    fraction, value = factor.fraction(label), _power_of_two(factor.logs[label])
    return value if fraction is None else f"{fraction} = {value}"


def _power_of_two(log: float) -> str:
    """2^log to six digits, even if it is beyond the range of a float.

    >>> _power_of_two(-2), _power_of_two(-4000)
    ('0.25', '7.58608e-1205')
    """
    if abs(log) < 1000 or math.isinf(log):
        return f"{2.0**log:.6g}"
    exponent, rest = divmod(log * math.log10(2), 1)
    return f"{10**rest:.6g}e{exponent:+.0f}"

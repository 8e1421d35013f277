"""NLTK's Naive Bayes, in which each feature has a name and one of several values.

score(c) = log P(c) + Σ log P(name = value | c), over the items of a featureset

NLTK asks a distribution for each term. This class looks the terms up in a table, which
`value_tables.py` makes, and asks the distributions only where a table might answer otherwise.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from nltk import probability
from nltk.classify.naivebayes import NaiveBayesClassifier as NltkNaiveBayes
from nltk.probability import DictionaryProbDist, LidstoneProbDist, ProbDistI

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.counted import CountedClassifier, TrainingOptions, alpha_or_default
from nltk_ext.classify.estimators import CheckedEstimator, EstimatorFunction, weighted_freqdist
from nltk_ext.classify.factors import CategoricalFactors, CategoricalWordFactors
from nltk_ext.classify.features.characters import Lengths
from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.features.documents import Document, Labeled
from nltk_ext.classify.features.encoder import DocumentEncoder, FeatureIds
from nltk_ext.classify.features.extractor import (
    FEATURESET,
    FeatureExtractor,
    FeatureOptions,
    Tokenizer,
)
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.priors import ClassWeights, Priors, prior_probabilities
from nltk_ext.classify.scoring import ALL_ABSENT, LOG_OF_ZERO, PRIOR, ScoringClassifier, log2
from nltk_ext.classify.value_tables import (
    CountedDistributions,
    Distributions,
    ValueTable,
    WordDistributions,
    can_tabulate,
    logprob_of,
    tabulate,
)
from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.saving import State
from nltk_ext.core.table import safe_print
from nltk_ext.core.vocabulary import UNKNOWN

_DISTRIBUTIONS = ("_label_probdist", "_feature_probdist")
_PAIRS = FeatureExtractor(FEATURESET, binary=True, categorical=True)
_ALPHA_OF = {probability.ELEProbDist: 0.5, probability.LaplaceProbDist: 1.0}


class NaiveBayesClassifier(CountedClassifier, NltkNaiveBayes):
    """`nltk.NaiveBayesClassifier`, with the same constructor and numbers.

    Every value is a category, numbers too. A token list or string is the featureset that says
    of each word of the vocabulary whether it is there.

    >>> names = [({"last": "a"}, "female"), ({"last": "a"}, "female"), ({"last": "k"}, "male")]
    >>> classifier = NaiveBayesClassifier.train(names)
    >>> round(classifier.prob_classify({"last": "a"}).prob("female"), 4)  # 5/8 × 5/6 to 3/8 × 1/4
    0.8475
    """

    _IS_CATEGORICAL = True

    def __init__(self, label_probdist: ProbDistI, feature_probdist: Distributions) -> None:
        """P(label), and for each (label, name) the distribution P(name = value | label)."""
        if not hasattr(label_probdist, "logprob") or not isinstance(feature_probdist, Mapping):
            raise InvalidTypeError(
                "NaiveBayesClassifier takes a ProbDistI and a dict of them, not "
                f"{describe(label_probdist)} and {describe(feature_probdist)}; to learn, call train"
            )
        NltkNaiveBayes.__init__(self, label_probdist, feature_probdist)
        if not (labels := self._labels):
            raise InvalidValueError("label_probdist has no labels")
        log_priors = np.array(list(map(label_probdist.logprob, labels)), float).clip(RULED_OUT)
        biases = {PRIOR: log_priors}
        self._is_tabulated = True  # False if each document needs the distributions themselves
        self._made_table: ValueTable | None = None
        self._probabilities: WeightMatrix | None = None
        self._absence_is_evidence = isinstance(feature_probdist, WordDistributions)
        if isinstance(words := feature_probdist, WordDistributions):
            # A text is scored as in the Bernoulli model. To count only the words that it has would
            # favour the rarest label, whose unseen words get the most from smoothing.
            encoder = DocumentEncoder(words.extractor, words.counts.features)
            present, absent = (log2(P, LOG_OF_ZERO) for P in words.presence_probabilities())
            weights, biases[ALL_ABSENT] = present - absent, absent.sum_over_features()
            self._factors = CategoricalWordFactors(words.counts)
        else:
            encoder = DocumentEncoder(_PAIRS, self._table.ids)
            self._is_tabulated = self._table.is_complete and can_tabulate(label_probdist)
            weights, self._factors = log2(self._table.probabilities), CategoricalFactors()
        self._set_up(labels, encoder, weights, biases, log_priors)

    def __setattr__(self, name: str, value: Any) -> None:
        """Programs written for NLTK's classifier change it by assigning to its distributions."""
        if name in _DISTRIBUTIONS and name in vars(self) and "_weights" in vars(self):
            given = (value if each == name else getattr(self, each) for each in _DISTRIBUTIONS)
            self._adopt(NaiveBayesClassifier(*given))
            self._counts = self._estimator = None  # they no longer describe this model
        else:
            super().__setattr__(name, value)

    @property
    def _table(self) -> ValueTable:
        """The probabilities as a table. A model of texts needs it only to rank its features."""
        self._made_table = self._made_table or tabulate(self._labels, self._feature_probdist)
        return self._made_table

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled_featuresets: Labeled,
        estimator: EstimatorFunction | None = None,
        *,
        alpha: float | None = None,
        ngrams: int = 1,
        tokenizer: Tokenizer | None = None,
        priors: Priors | None = None,
        weights: Iterable[float] | None = None,
        min_count: float = 0,
        max_features: int | None = None,
        select_by: str = "frequency",
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
        class_weights: ClassWeights | None = None,
    ) -> NaiveBayesClassifier:
        """Learn from (document, label) pairs. `MultinomialNBClassifier.train` explains the options.

        :param estimator: smooths the labels' counts, and each feature's for each label. The
            default is NLTK's: `ELEProbDist`, which adds 0.5.
        :param alpha: in place of an estimator, what to add.
        """
        if alpha is None and isinstance(estimator, type) and estimator in _ALPHA_OF:
            alpha, estimator = _ALPHA_OF[estimator], None
        alpha = alpha_or_default(alpha, estimator, 0.5)
        options = TrainingOptions(
            alpha, estimator, priors, min_count, max_features, select_by, False, class_weights
        )
        features = FeatureOptions(True, ngrams, tokenizer, stop_words, char_ngrams)
        return cls._train(labeled_featuresets, weights, options, features)

    @classmethod
    def _estimate(
        cls,
        counts: FeatureCounts,
        extractor: FeatureExtractor,
        options: TrainingOptions,
        estimator: CheckedEstimator | None,
    ) -> NaiveBayesClassifier:
        """Make the two arguments of NLTK's constructor, and call it."""
        shares = prior_probabilities(options.priors, counts.labels, counts.documents)
        freqdist = weighted_freqdist(counts.labels, counts.documents.tolist())
        labels: ProbDistI
        if options.priors is not None:
            labels = DictionaryProbDist(dict(zip(counts.labels, shares.tolist(), strict=True)))
        elif estimator:
            labels = estimator.label_distribution(freqdist)
        else:
            labels = LidstoneProbDist(freqdist, options.alpha)
        if not (occurred := counts.feature_totals() > 0).all():  # if documents have the weight 0
            counts = counts.subset(occurred)
        if extractor.categorical:
            return cls(labels, CountedDistributions(counts, estimator or options.alpha))
        return cls(labels, WordDistributions(counts, extractor, options, estimator))

    def _settle_tie(self, scores: list[float], ids: FeatureIds) -> list[float]:
        if self._absence_is_evidence:
            return super()._settle_tie(scores, ids)
        # In NLTK, rounding decides a near tie. To give the same label, we repeat its arithmetic.
        sums = self._log_priors.copy()
        for bits in self._nltk_logprobs([i for i in ids if i != UNKNOWN]):
            sums += bits
        odds = dict(zip(self._labels, sums.tolist(), strict=True))
        return list(map(DictionaryProbDist(odds, log=True, normalize=True).logprob, self._labels))

    def _nltk_logprobs(self, ids: list[int]) -> Iterator[Floats]:
        """For each id, NLTK's `logprob` for each label. NumPy's log₂ may differ in the last bit."""
        is_counted = isinstance(self._feature_probdist, CountedDistributions | WordDistributions)
        if not (is_counted and self._table.is_complete):
            yield from map(self._ask_distributions, map(self._table.ids.features.__getitem__, ids))
            return
        self._probabilities = self._probabilities or WeightMatrix(self._table.probabilities)
        for rows in self._probabilities.row_blocks(int_array(ids)):
            bits: Memo[float, float] = Memo(lambda p: math.log(p, 2) if p else RULED_OUT)
            yield from np.reshape([*map(bits.__getitem__, rows.ravel().tolist())], rows.shape)

    def _ask_distributions(self, feature: tuple[Hashable, Hashable]) -> Floats:
        """log₂ P(name = value | label) for each label, from the distributions themselves."""
        name, value = feature
        dists = (self._feature_probdist.get((label, name)) for label in self._labels)
        ask = logprob_of if self._encoder.knows_nan else lambda dist, value: dist.logprob(value)
        return np.array([RULED_OUT if d is None else ask(d, value) for d in dists], float)

    def _score(self, document: Document) -> tuple[list[float], int]:
        if self._is_tabulated:
            return super()._score(document)
        encoder = self._encoder.with_empty_vocabulary()
        encoder.encode(document)
        known: list[Any] = [f for f in encoder.vocabulary if self._table.ids[f] != UNKNOWN]
        if encoder.knows_nan:  # to NLTK's method, each NaN would be a value of its own
            priors = np.array([*map(self._label_probdist.logprob, self._labels)], float)
            return sum(map(self._ask_distributions, known), priors).tolist(), len(known)
        posterior = NltkNaiveBayes.prob_classify(self, dict(known))
        return list(map(posterior.logprob, self._labels)), len(known)

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        if self._is_tabulated:
            return super()._batch_scores(documents)
        return ScoringClassifier._batch_scores(self, documents)

    def _weights_of(self, features: Sequence[Any]) -> Iterable[Floats]:
        if self._is_tabulated:
            return super()._weights_of(features)
        return [self._ask_distributions(feature)[np.newaxis] for feature in features]

    def most_informative_features(self, n: int | None = 100) -> list[tuple[Any, Any]]:
        """The (name, value) pairs whose probability differs most between the labels that had them.

        As in NLTK, a value that only one label had comes last, and an `n` of None asks for all.
        """
        lowest, highest = WeightMatrix(self._table.seen).extremes()
        ids = np.flatnonzero(lowest > 0)
        ratios = lowest[ids] / highest[ids]
        # Only the features that can be among the first n are sorted by NLTK's slower key.
        cutoff, features = np.sort(ratios)[:n].max(initial=-1), self._table.ids.features
        found = [(ratios.item(i), *features[ids[i]]) for i in np.flatnonzero(ratios <= cutoff)]

        def order(ratio: float, name: Any, value: Any) -> tuple[Any, ...]:  # NLTK's
            return ratio, name, value in (None, False, True), str(value).lower()

        try:
            found = sorted(found, key=lambda row: order(*row))
        except TypeError:  # names such as 1 and "a" have no order
            found.sort(key=lambda row: order(row[0], repr(row[1]), row[2]))
        return [(name, value) for _, name, value in found[: len(ratios[:n])]]

    def show_most_informative_features(self, n: int = 10) -> None:
        """Print `most_informative_features` as NLTK does, and those that it leaves out.

        A value that only one label had is set against the label for which it is least likely.
        """
        features = self.most_informative_features(n)
        ids = list(self._table.ids.ids(features))
        as_seen = WeightMatrix(self._table.seen).rows(tuple(ids))
        rows = zip(features, as_seen, self._nltk_logprobs(ids), strict=True)
        safe_print("Most Informative Features")
        for (name, value), seen, logs in rows:
            had = [i for i in self._greatest_first if seen[i] > 0]
            likeliest = max(reversed(had), key=seen.__getitem__)
            others = [i for i in (had if had[1:] else self._greatest_first) if i != likeliest]
            rival = min(others or had, key=logs.__getitem__)
            bits = float(logs[likeliest] - logs[rival])
            ratio = seen[likeliest] / seen[rival] if had[1:] else 2 ** min(bits, 1023)
            pair = f"{self._labels[likeliest]!s:>6.6} : {self._labels[rival]!s:<6.6}"
            shown = "INF" if bits > 1023 else f"{ratio:8.1f}"
            safe_print(f"{name!s:>24} = {value!r:<14} {pair} = {shown} : 1.0")

    def _uncalibrated_state(self) -> State:
        if self._counts is not None:
            return super()._uncalibrated_state()
        if isinstance(words := self._feature_probdist, WordDistributions):
            # These came from a model of texts. A pickle holds them as that model; `save` refuses.
            given = words.counts, words.extractor, words.options
            answers = words.estimator.answers.items() if words.estimator else ()
            model = NaiveBayesClassifier._from_counts(*given, answers)
            return {"prior": self._label_probdist, "distributions": SimpleNamespace(of=model)}
        return {"prior": self._label_probdist, "distributions": dict(self._feature_probdist)}

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> NaiveBayesClassifier:
        if isinstance(state.get("distributions"), SimpleNamespace):
            return cls(state["prior"], state["distributions"].of._feature_probdist)
        if "distributions" in state:
            return cls(state["prior"], state["distributions"])
        return super()._from_uncalibrated_state(state)

    def _estimates(self) -> list[tuple[Any, Any]]:
        _ = self._table  # making the table asks the estimator for every distribution
        return super()._estimates()

"""NLTK's Naive Bayes, in which each feature has one of several values."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from nltk.classify import naivebayes
from nltk.probability import (
    DictionaryProbDist,
    ELEProbDist,
    LaplaceProbDist,
    LidstoneProbDist,
    ProbDistI,
)
from nltk.termsec import safe_print

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.counted import CountedClassifier, Options, Settings
from nltk_ext.classify.estimators import Estimator, EstimatorFunction, weighted_freqdist
from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.features.documents import FEATURESET, Document, Extractor, Labeled
from nltk_ext.classify.features.reader import Ids, Reader
from nltk_ext.classify.linear.weights import Weights
from nltk_ext.classify.naive_bayes import ALL_ABSENT, presence_weights
from nltk_ext.classify.scoring import PRIOR, ScoringClassifier, log2, prior_shares
from nltk_ext.classify.value_tables import (
    CountedDistributions,
    Distributions,
    ValueTable,
    WordDistributions,
    is_plain,
    logprob_of,
    tabulate,
)
from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, UnsavableError, describe
from nltk_ext.core.memo import Memo
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import UNKNOWN

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DISTRIBUTIONS = ("_label_probdist", "_feature_probdist")
_ALPHA_OF = {ELEProbDist: 0.5, LaplaceProbDist: 1.0}


class NaiveBayesClassifier(CountedClassifier, naivebayes.NaiveBayesClassifier):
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
        naivebayes.NaiveBayesClassifier.__init__(self, label_probdist, feature_probdist)
        if not (labels := self._labels):
            raise InvalidValueError("label_probdist has no labels")
        log_priors = np.array(list(map(label_probdist.logprob, labels)), float).clip(RULED_OUT)
        constants = {PRIOR: log_priors}
        self._made_table: ValueTable | None = None
        self._probabilities: Weights | None = None
        self._rankings: dict[int | None, list[tuple[Any, Any]]] = {}
        self._absence_is_evidence = isinstance(feature_probdist, WordDistributions)
        if isinstance(words := feature_probdist, WordDistributions):
            # NLTK skips the names that a featureset lacks, but a text lacks no name. To count only
            # the words that it has would favour the rarest label, for which smoothing is strongest.
            reader, self._is_tabulated = Reader(words.extractor, words.counts.features), True
            _, weights, constants[ALL_ABSENT] = presence_weights(
                words.counts, words.settings, words.bins()
            )
        else:
            reader = Reader(Extractor(FEATURESET, binary=True, categorical=True), self._table.ids)
            self._is_tabulated = self._table.is_complete and is_plain(label_probdist)
            weights = self._table.probabilities.map(lambda p, _: log2(p))
        self._set_up(labels, reader, Weights(weights), constants, log_priors)

    def __setattr__(self, name: str, value: Any) -> None:
        """Programs written for NLTK's classifier change it by assigning to its distributions."""
        if name in _DISTRIBUTIONS and name in vars(self) and "_weights" in vars(self):
            given = (value if own == name else getattr(self, own) for own in _DISTRIBUTIONS)
            self._adopt(NaiveBayesClassifier(*given))
            self._counts, self._settings = None, Settings()  # they describe another model now
        else:
            super().__setattr__(name, value)

    @property
    def _table(self) -> ValueTable:
        self._made_table = self._made_table or tabulate(self._labels, self._feature_probdist)
        return self._made_table

    @classmethod
    def train(
        cls,
        labeled_featuresets: Labeled,
        estimator: EstimatorFunction | None = None,
        *,
        alpha: float | None = None,
        ngrams: int = 1,
        **options: "Unpack[Options]",
    ) -> "NaiveBayesClassifier":
        """Learn from (document, label) pairs. The options are `MultinomialNBClassifier.train`'s,
        except for `unlabeled`.

        :param estimator: smooths the labels' counts, and each feature's for each label. The
            default is NLTK's: `ELEProbDist`, which adds 0.5.
        :param alpha: in place of an estimator, what to add.
        """
        if alpha is None and isinstance(estimator, type) and estimator in _ALPHA_OF:
            alpha, estimator = _ALPHA_OF[estimator], None
        return cls._train(
            labeled_featuresets,
            alpha,
            estimator,
            options,
            usual_alpha=0.5,
            binary=True,
            ngrams=ngrams,
        )

    @classmethod
    def _estimate(
        cls, counts: FeatureCounts, extractor: Extractor, settings: Settings
    ) -> "NaiveBayesClassifier":
        shares = prior_shares(settings.priors, counts.labels, counts.documents)
        freqdist = weighted_freqdist(counts.labels, counts.documents.tolist())
        estimator = settings.estimator and Estimator(settings.estimator)
        labels: ProbDistI
        if settings.priors is not None:
            labels = DictionaryProbDist(dict(zip(counts.labels, shares.tolist(), strict=True)))
        elif estimator:
            labels = estimator.of_labels(freqdist)
        else:
            labels = LidstoneProbDist(freqdist, settings.alpha)
        if not (occurred := counts.feature_totals() > 0).all():  # only with the weight 0
            counts = counts.only(occurred)
        if extractor.categorical:
            return cls(labels, CountedDistributions(counts, settings))
        return cls(labels, WordDistributions(counts, extractor, settings))

    def _settle_tie(self, scores: list[float], ids: Ids) -> list[float]:
        if self._absence_is_evidence:
            return super()._settle_tie(scores, ids)
        # NLTK's rounding decides its near ties, so only its arithmetic gives its label.
        sums = self._log_priors.copy()
        for bits in self._exact_bits([i for i in ids if i != UNKNOWN]):
            sums += bits
        odds = dict(zip(self._labels, sums.tolist(), strict=True))
        return list(map(DictionaryProbDist(odds, log=True, normalize=True).logprob, self._labels))

    def _exact_bits(self, ids: list[int]) -> Iterator[Floats]:
        """For each id, what `logprob` says for each label. NumPy's log₂ rounds otherwise."""
        is_counted = isinstance(self._feature_probdist, CountedDistributions | WordDistributions)
        if not (is_counted and self._table.is_complete):
            yield from map(self._asked_bits, map(self._table.ids.features.__getitem__, ids))
            return
        self._probabilities = self._probabilities or Weights(self._table.probabilities)
        for rows in self._probabilities.pieces(int_array(ids)):
            bits: Memo[float, float] = Memo(lambda p: math.log(p, 2) if p else RULED_OUT)
            yield from np.reshape([*map(bits.__getitem__, rows.ravel().tolist())], rows.shape)

    def _asked_bits(self, feature: tuple[Hashable, Hashable]) -> Floats:
        name, value = feature
        dists = (self._feature_probdist.get((label, name)) for label in self._labels)
        ask = logprob_of if self._reader.knows_nan else lambda dist, value: dist.logprob(value)
        return np.array([RULED_OUT if d is None else ask(d, value) for d in dists], float)

    def _score(self, document: Document) -> tuple[list[float], int]:
        if self._is_tabulated:
            return super()._score(document)
        own = self._reader.afresh()
        own.read(document)
        known: list[Any] = [f for f in own.vocabulary if self._table.ids[f] != UNKNOWN]
        if own.knows_nan:  # NLTK would ask the distributions for that very NaN
            priors = np.array([*map(self._label_probdist.logprob, self._labels)], float)
            return sum(map(self._asked_bits, known), priors).tolist(), len(known)
        posterior = naivebayes.NaiveBayesClassifier.prob_classify(self, dict(known))
        return list(map(posterior.logprob, self._labels)), len(known)

    def _scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        if self._is_tabulated:
            return super()._scores(documents)
        return ScoringClassifier._scores(self, documents)

    def _weights_of(self, features: Sequence[Any]) -> Iterable[Floats]:
        if self._is_tabulated:
            return super()._weights_of(features)
        return [self._asked_bits(feature)[np.newaxis] for feature in features]

    def most_informative_features(self, n: int | None = 100) -> list[tuple[Any, Any]]:
        """The (name, value) pairs whose probability differs most between the labels that had them.

        As in NLTK, a value that only one label had comes last, and an `n` of None asks for all.
        """
        if (ranking := self._rankings.get(n)) is None:
            self._rankings = {n: (ranking := self._ranking(n))}
        return ranking.copy()

    def _ranking(self, n: int | None) -> list[tuple[Any, Any]]:
        lowest, highest = Weights(self._table.seen).extremes()
        ids = np.flatnonzero(lowest > 0)
        ratios = lowest[ids] / highest[ids]
        worst_wanted = np.sort(ratios)[:n].max(initial=-1)
        wanted, features = ratios <= worst_wanted, self._table.ids.features
        found = [
            (r, *features[i]) for r, i in zip(ratios[wanted].tolist(), ids[wanted], strict=True)
        ]

        def order(ratio: float, name: Any, value: Any) -> tuple[Any, ...]:
            return ratio, name, value in (None, False, True), str(value).lower()

        try:
            found = sorted(found, key=lambda row: order(*row))
        except TypeError:  # names such as 1 and "a" have no order
            found.sort(key=lambda row: order(row[0], repr(row[1]), row[2]))
        return [(name, value) for _, name, value in found[: min(len(found), len(ratios[:n]))]]

    def show_most_informative_features(self, n: int = 10) -> None:
        """Print `most_informative_features` as NLTK does, and those that it leaves out.

        A value that only one label had is set against the label for which it is least likely.
        """
        features = self.most_informative_features(n)
        ids = list(self._table.ids.ids(features))
        as_seen = Weights(self._table.seen).rows(tuple(ids))
        rows = zip(features, as_seen, self._exact_bits(ids), strict=True)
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

    def _parts(self) -> State:
        if self._counts is not None:
            return super()._parts()
        if self._absence_is_evidence:
            raise UnsavableError("this model of texts has no counts to save; use pickle for it")
        return {"prior": self._label_probdist, "distributions": dict(self._feature_probdist)}

    @classmethod
    def _from_parts(cls, state: State) -> "NaiveBayesClassifier":
        if "distributions" in state:
            return cls(state["prior"], state["distributions"])
        return super()._from_parts(state)

    def __getstate__(self) -> State:
        state = super().__getstate__()
        if state.get("_settings", self._settings) is not self._settings:
            # The estimator may not come back, so the distributions are made while it is here.
            state["_feature_probdist"] = dict(self._feature_probdist)
        return state

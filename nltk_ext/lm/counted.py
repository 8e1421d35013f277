"""What the language models that are estimated from counts share: training, tuning and merging.

A model's own class supplies `_smooth`, which turns the counts of one order into probabilities.
`CountedModel._estimate` calls it for each order from the single words up, and puts the results in
a `Scorer`.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from nltk.lm import NgramCounter, Vocabulary

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.preparation import Preparation, joint_preparation, peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.levels import Level, levels_of
from nltk_ext.lm.counting.sentences import START, UNK, Sentences
from nltk_ext.lm.counting.trie import HIGHEST_ORDER, Trie
from nltk_ext.lm.counting.vocabularies import (
    as_vocabulary,
    is_closed,
    members,
    training_vocabulary,
    vocabulary_of,
)
from nltk_ext.lm.explanation import Counted, Figures, Step
from nltk_ext.lm.progress import progress_if_large
from nltk_ext.lm.scoring.lookup import Backoff
from nltk_ext.lm.scoring.scorer import Scorer, checked_backoff, checked_numbers
from nltk_ext.lm.tuning import (
    Events,
    HeldOutLikelihood,
    SearchRange,
    coordinate_ascent,
    held_out_events,
)

type VocabularyLike = Vocabulary | Iterable[str] | None

_PROGRESS_BAR_FROM = 1 << 24  # n-grams that take long enough to need a progress bar


class CountedElsewhere(NamedTuple):
    """What `train` takes in place of sentences that other processes will count."""

    counts: Callable[[int, Vocabulary], NgramCounts]  # as `NgramCounts.of_text` after its sentences
    preparation: Preparation


def checked_order(order: Any, name: str) -> int:
    """`order`, a whole number from 1 to HIGHEST_ORDER."""
    if (checked := whole_number(order, name, minimum=1)) > HIGHEST_ORDER:
        raise InvalidValueError(f"{name} can be at most {HIGHEST_ORDER}, not {order}")
    return checked


def _check_counted_up_to(order: int, counts: Any) -> None:
    """`train` keeps no sentences, so it cannot count longer n-grams later."""
    is_of_train = isinstance(counts, NgramCounts) and counts.is_padded
    if is_of_train and order > (depth := counts.current()[0].depth):
        raise InvalidValueError(
            f"train counted n-grams only up to order {depth}; train again for order {order}"
        )


class CountedModel(NgramModel):
    """A model whose probabilities are estimated again when they are first needed after a change.

    Its settings are what the user gives, such as `k`. Its parameters are the numbers that `_smooth`
    uses, a row for each order, which come from the settings and the counts, or from tuning.
    """

    _SETTINGS: ClassVar[dict[str, Callable[[Any, str], Any]]] = {}  # attributes, and their checks
    _TRAIN_DEFAULTS: ClassVar[dict[str, Any]] = {}  # where they differ from the constructor's
    _TUNED_SETTINGS: ClassVar[tuple[str, ...]] = ()  # those that tuning overwrites
    _COLUMNS = "count, of"
    _COUNTS_CONTINUATIONS = False  # whether the lower orders have Kneser-Ney's counts
    _USES_LOWER = True  # whether the model falls back on shorter contexts
    _FIRST_SMOOTHED_ORDER = 1  # any order below this has plain relative frequencies

    _tuned: Floats | None = None  # the parameters that held-out data chose
    _parameters: Floats  # those in use; set with _scorer
    _counts_before_cutoff: tuple[Floats, Floats] | None = None  # for `explain`, after `min_counts`
    _estimated_from = (0, 0)  # the counts' version and the vocabulary's size, as _scorer saw them

    def __init__(
        self, order: int, vocabulary: VocabularyLike = None, counter: NgramCounter | None = None
    ) -> None:
        """As in NLTK. `vocabulary` is a fixed one, or an empty one that `fit` will fill."""
        vocab = Vocabulary() if vocabulary is None else as_vocabulary(vocabulary)
        self._counts = (
            NgramCounts(vocab) if counter is None else NgramCounts.of_counter(counter, vocab)
        )
        self._counts.check_complete()
        self.order = order

    def __setattr__(self, name: str, value: Any) -> None:
        # In NLTK, a new gamma or order takes effect at once.
        if check := checked_order if name == "order" else self._SETTINGS.get(name):
            self._counts.check_complete()
            value = check(value, name)
            if name == "order":
                _check_counted_up_to(value, self._counts)
            self._scorer = self._tuned = None
        elif name == "counts":
            _check_counted_up_to(self.order, value)
        super().__setattr__(name, value)

    @classmethod
    def train(
        cls,
        sents: Sentences | CountedElsewhere,
        order: int = 3,
        held_out: Sentences | None = None,
        *,
        vocabulary: VocabularyLike = None,
        unk_cutoff: int = 1,
        unk_label: str | None = "<UNK>",
        min_counts: Sequence[int] | None = None,
        **settings: Any,
    ) -> Self:
        """Learn from lists of words, read once. Each gets one <s>, never predicted, and one </s>.

        The options after `min_counts`, such as `k` or `discount`, are those of the constructor.

        :param held_out: other sentences, to tune the model's parameters on.
        :param vocabulary: a fixed one, so that models can be compared. Other words are unknown.
        :param unk_cutoff: without a `vocabulary`, words seen fewer times than this are unknown.
        :param unk_label: None closes the vocabulary, so that any other word has probability 0.
        :param min_counts: for each order from 1, drop the n-grams seen fewer times than this.
        """
        model = cls._for_training(order, settings)
        cutoffs = _checked_min_counts(min_counts, model.order)
        vocab = training_vocabulary(vocabulary, unk_cutoff, unk_label)
        if isinstance(sents, CountedElsewhere):
            model._counts, model.preparation = sents.counts(model.order, vocab), sents.preparation
        else:
            text, model.preparation = peek_preparation(sents)
            model._counts = NgramCounts.of_text(text, model.order, vocab)
        model._estimate(held_out, cutoffs)
        return model

    @classmethod
    def _for_training(cls, order: int, settings: dict[str, Any]) -> Self:
        if unknown := settings.keys() - cls._SETTINGS.keys():
            raise InvalidTypeError(f"{cls.__name__}.train has no option {min(unknown)!r}")
        return cls(order=order, **{**cls._TRAIN_DEFAULTS, **settings})

    def _with_counts(self, counts: NgramCounts) -> Self:
        """A new model with the same settings as this one, and other counts."""
        return type(self)(**self._settings())._become(counts)

    def tune(self, held_out: Sentences) -> Self:
        """Set the parameters to those that suit `held_out`, lists of words, best.

        They stay through `fit`, `update` and `merge`, until a setting is changed.

        :return: this model.
        """
        self._counts.check_complete()
        check_iterable(held_out, "held_out must be sentences, each a list of words")
        self._estimate(held_out)
        return self

    def update(self, sents: Sentences) -> Self:
        """Count more lists of words in a model that `train` made, as if they had been there.

        New words join the vocabulary, unless that was fixed or cut off.

        :return: this model.
        """
        counts = self._counts
        counts.check_complete()
        if not counts.is_padded:
            raise InvalidValueError("update is for a model that train made; call fit again instead")
        vocab = vocabulary_of(None, 1, self.vocab.unk_label) if counts.is_open else self.vocab
        depth = counts.current()[0].depth
        sents, theirs = peek_preparation(sents)
        more = NgramCounts.of_text(sents, depth, vocab, allow_empty=True)
        return self._add(counts + more, more.vocab, theirs) if more.N() else self

    def merge(self, other: Self) -> Self:
        """Add the counts of another model of the same class, order, settings and preparation.

        :return: this model. The other one is not changed.
        """
        if type(other) is not type(self):
            raise InvalidTypeError(
                f"a {type(self).__name__} merges only with another, not with {describe(other)}"
            )
        counts = self._counts + other._counts
        is_tuned = self._tuned is not None or other._tuned is not None
        for name, ours in self._settings().items():
            theirs = getattr(other, name)
            if ours != theirs and not (is_tuned and name in self._TUNED_SETTINGS):
                raise InvalidValueError(f"the models differ in {name}: {ours!r} and {theirs!r}")
        return self._add(counts, other.vocab, other.preparation)

    def _add(self, total: NgramCounts, new_words: Vocabulary, theirs: Preparation) -> Self:
        """Change to `total`, the counts with a new text added, if that text was prepared alike."""
        our_words, their_words = (islice(members(own), 1, None) for own in (self.vocab, new_words))
        preparation = joint_preparation(self.preparation, our_words, theirs, their_words)
        self._become(total).preparation = preparation
        return self

    def _become(self, counts: NgramCounts) -> Self:
        counts.current()  # whatever can fail does so before the model changes
        self._counts, self._scorer = counts, None
        return self

    def parameters(self) -> Table[tuple[Any, ...]]:
        """The smoothing parameters in use at each order, whether given, estimated or tuned."""
        self._current()
        rows = [(n, *row) for n, row in enumerate(self._parameters.tolist(), start=1)]
        return Table(rows[self._FIRST_SMOOTHED_ORDER - 1 :], ("order", *self._parameter_names()))

    def _parameter_names(self) -> Sequence[str]:
        return ()

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        """A row of parameters for each level, from the settings and the counts."""
        return np.zeros((len(levels), 0))

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        """The parameters that held-out data may change."""
        return []

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        """P(w | h) for each n-gram of one order, and the backoff weight of each context h.

        :param lower: the probabilities of the order below; empty for the single words.
        :param parameters: this order's row of parameters.
        """
        raise NotImplementedError

    def _unseen_context(self, predictable: int) -> float:
        """The backoff weight of a context that was never seen."""
        return 1.0

    def _fit_parameters(
        self, levels: list[Level], events: Events, scorer: Scorer, start: Floats
    ) -> Floats:
        """The parameters that make the held-out `events` likeliest, searched for from `start`."""
        likelihood = HeldOutLikelihood(self._smooth, levels, events, scorer.backoff)
        return coordinate_ascent(likelihood, start, self._search_ranges(levels))

    def _current(self) -> Scorer:
        counts = self._counts
        if self._scorer is None or (
            self._estimated_from != (counts.version, len(counts.vocab)) and counts.is_complete
        ):
            return self._estimate()
        return self._scorer

    def _levels(self, min_counts: Sequence[int] = ()) -> tuple[Trie, list[Level]]:
        trie, words = self._counts.current()
        trie = trie.deepened(self.order)
        start = words[START] if self._counts.is_padded else None
        depth = self.order if self._USES_LOWER else trie.depth
        return trie, levels_of(
            trie,
            depth,
            start,
            self._COUNTS_CONTINUATIONS,
            min_counts,
            fills_in=self._USES_LOWER,
            is_closed=is_closed(self.vocab),
        )

    def _estimate(
        self, held_out: Sentences | None = None, min_counts: Sequence[int] = (), saved: Any = None
    ) -> Scorer:
        """Work out all the probabilities. `saved` has the parameters from a model file, if any."""
        if not self.vocab:
            raise InvalidValueError("this model has no words yet: call fit, or make it with train")
        trie, levels = self._levels(min_counts)
        parameters = self._tuned if saved is None else saved
        if parameters is None or len(parameters) != len(levels):
            parameters = self._initial_parameters(levels)
        scorer = self._scorer_of(trie, levels, parameters)
        if held_out is not None:
            events = held_out_events(scorer, held_out, self.preparation)
            self._tuned = parameters = self._fit_parameters(
                levels[: self.order], events, scorer, parameters
            )
            scorer = self._scorer_of(trie, levels, parameters)
        if min_counts:
            scorer = self._cut_off(scorer, levels)
        self._parameters, self._scorer = parameters, scorer
        self._estimated_from = self._counts.version, len(self.vocab)
        return scorer

    def _smoothed(self, levels: list[Level], parameters: Floats) -> tuple[Floats, Floats]:
        """The probabilities and the backoff weights of all the levels, each in one array.

        The probabilities have one more item at the end, for a word outside the vocabulary.
        """
        probs = np.empty(sum(len(level.counts) for level in levels) + 1)
        weights = np.empty(sum(len(level.totals) for level in levels))
        lower, done, contexts = probs[:0], 0, 0
        with progress_if_large("smoothing", len(probs), _PROGRESS_BAR_FROM) as advance:
            for level, row in zip(levels, parameters, strict=True):
                first, smooth = done, partial(self._smooth, lower=lower, parameters=row)
                for own_probs, own_weights in parallel_map(smooth, level.blocks()):
                    probs[done : (done := done + len(own_probs))] = own_probs
                    weights[contexts : (contexts := contexts + len(own_weights))] = own_weights
                    advance(len(own_probs))
                lower = probs[first:done]
        return probs, weights

    def _scorer_of(self, trie: Trie, levels: list[Level], parameters: Floats) -> Scorer:
        probs, weights = self._smoothed(levels, parameters)
        closed = is_closed(self.vocab)
        probs[-1] = 0 if self._USES_LOWER or closed else weights[0]
        probs[UNK] *= not closed
        weights = np.append(weights[1:], self._unseen_context(levels[0].predictable))
        return self._scorer_with(trie, Backoff(probs, weights, self._USES_LOWER))

    def _scorer_with(self, trie: Trie, backoff: Backoff) -> Scorer:
        counts = self._counts
        # NLTK's MLE and Lidstone look a context up whole, however long it is.
        longest = self.order if self._USES_LOWER or counts.is_padded else sys.maxsize
        words, padding = counts.words(), counts.padding()
        return Scorer(trie, words, padding, backoff, self.order, longest, is_closed(self.vocab))

    def _cut_off(self, scorer: Scorer, levels: list[Level]) -> Scorer:
        """Remove the n-grams that `min_counts` drops, from both the counts and the scorer."""
        kept = np.concatenate([level.kept > 0 for level in levels])
        kept[: len(scorer.words)] = True
        probs, weights = scorer.backoff.probs, scorer.backoff.weights
        are_contexts = np.append(kept[: len(weights) - 1], True)
        backoff = scorer.backoff._replace(
            probs=probs[np.append(kept, True)], weights=weights[are_contexts]
        )
        counts, totals = self._counts_and_totals(levels)
        self._counts_before_cutoff = counts[kept], totals[are_contexts]
        trie = scorer.trie.only(kept)
        self._counts = NgramCounts.of_trie(trie, scorer.words, self.vocab, is_padded=True)
        self._counts.is_complete = False
        return self._scorer_with(trie, backoff)

    def _counts_and_totals(self, levels: list[Level]) -> tuple[Floats, Floats]:
        """The count that smoothing used for each node; each context's total, the empty one last."""
        totals = [
            level.totals if self._USES_LOWER else level.per_context(level.kept) for level in levels
        ]
        counts = np.concatenate([level.counts for level in levels])
        counts = counts.astype(np.float32 if counts.max() < 2**24 else float)  # exact either way
        return counts, np.concatenate([*totals[1:], totals[0]])

    def _explain(self, steps: list[Step]) -> tuple[list[Figures], int]:
        scorer = self._current()
        trie, levels = self._levels()
        counts, totals = self._counts_before_cutoff or self._counts_and_totals(levels)
        rows, seen_at = [], 0
        for step in steps:
            n, count = len(step.ids), int(counts[step.node]) if step.node >= 0 else 0
            followers, total = slice(0, 0), 0
            if n == 1:
                followers, total = trie.nodes(1), int(totals[-1])
            elif 0 <= step.context < len(totals) - 1:
                followers, total = trie.followers(step.context), int(totals[step.context])
            # One more n-gram stands for all those that `min_counts` dropped.
            kept = counts[followers].astype(float)
            dropped = [total - kept.sum()] * bool(total > kept.sum())
            # A level of this one context, so that the figures come from the code that smoothed it.
            level = levels[0]._replace(
                n=n,
                counts=np.append(kept, dropped),
                kept=np.pad(kept, (0, len(dropped))),
                context=np.zeros(len(kept) + len(dropped), np.int64),
                suffix=np.pad(trie.words(followers), (0, len(dropped))),
                totals=np.array([total], float),
            )
            lower = scorer.distribution(step.ids[1:-1])
            parameters = self._parameters[min(n, len(self._parameters)) - 1]
            figures = self._working(step, Counted(count, total, level, lower, parameters))
            rows.append({"count": count, "of": total, **figures})
            seen_at = seen_at or (n if count else 0)
        return rows, seen_at

    def _working(self, step: Step, counted: Counted) -> Figures:
        """The model's own figures for one row of `explain`."""
        return {}

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("order", *self._SETTINGS)}

    def _state(self) -> State:
        state = {"settings": self._settings(), "tuned": self._tuned, **self._counts.state()}
        if self.vocab:
            probs, weights, _ = self._current().backoff
            state["parameters"] = self._parameters  # EM would take long to find them again
            if not self._counts.is_complete:
                state["cut"] = probs, weights, self._counts_before_cutoff
            elif self._counts.is_large():
                state["smoothed"] = probs, weights
        return state

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls(**state["settings"])
        model._counts, tuned = NgramCounts.from_state(state), state["tuned"]
        model._tuned = None if tuned is None else model._checked_parameters(tuned)
        if not model._counts.is_complete:
            probs, weights, (counts, totals) = state["cut"]
            trie, _ = model._counts.current()
            backoff = checked_backoff(Backoff(probs, weights, cls._USES_LOWER), trie)
            model._counts_before_cutoff = (
                checked_numbers(counts, (len(trie.keys),), np.floating),
                checked_numbers(totals, weights.shape),
            )
            model._parameters = model._checked_parameters(state["parameters"])
            model._scorer = model._scorer_with(trie, backoff)
        elif "smoothed" in state:
            (probs, weights), counts = state["smoothed"], model._counts
            trie = counts.current()[0].deepened(model.order)
            backoff = Backoff(probs, weights, cls._USES_LOWER)
            checked_backoff(backoff, trie.up_to(model.order) if cls._USES_LOWER else trie)
            model._parameters = model._checked_parameters(state["parameters"])
            model._scorer = model._scorer_with(trie, backoff)
            model._estimated_from = counts.version, len(counts.vocab)
        elif model.vocab:
            model._estimate(saved=model._checked_parameters(state["parameters"]))
        return model

    def _checked_parameters(self, parameters: Floats) -> Floats:
        return checked_numbers(parameters, (None, len(self._parameter_names())))


def settings_in_signature[Model: CountedModel](model: type[Model]) -> type[Model]:
    """A class decorator that makes the signature of `train` name the model's own settings.

    So `help(KatzBackoff.train)` and tab completion show `k=5` in place of `**settings`.
    """
    shared_train = vars(CountedModel)["train"].__func__

    @wraps(shared_train)
    def train(*args: Any, **options: Any) -> Any:
        return shared_train(*args, **options)

    *shared, _ = signature(shared_train).parameters.values()
    own = [
        p.replace(kind=Parameter.KEYWORD_ONLY, default=model._TRAIN_DEFAULTS.get(name, p.default))
        for name, p in signature(model).parameters.items()
        if name in model._SETTINGS
    ]
    train.__signature__ = Signature([*shared, *own])  # type: ignore[attr-defined]
    model.train = classmethod(train)  # type: ignore[assignment, method-assign]
    return model


def _checked_min_counts(min_counts: Sequence[int] | None, order: int) -> list[int]:
    """A minimum count for each order, or an empty list if they would drop nothing."""
    if min_counts is None:
        return []
    check_iterable(min_counts, "min_counts must be a list, such as [1, 1, 2]", but_not=dict)
    counts = [whole_number(count, "each of min_counts", minimum=1) for count in min_counts]
    if len(counts) != order or counts[0] != 1 or counts != sorted(counts):
        raise InvalidValueError(
            f"min_counts must have {order} numbers that start at 1 and never fall, not {counts}; "
            "to drop rare words, give unk_cutoff"
        )
    return counts if counts[-1] > 1 else []

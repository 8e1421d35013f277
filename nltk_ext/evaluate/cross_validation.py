"""Cross-validation, with the final test part taken away first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from numbers import Real
from statistics import fmean
from typing import Any

import numpy as np

from nltk_ext.classify.cross_validation import folds as classifier_folds
from nltk_ext.core.arrays import Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.table import Figures, Table
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.copies import count_copies, item_keys
from nltk_ext.evaluate.partition import Deck, Keys, Split, listed, numbered, pick
from nltk_ext.evaluate.perplexity import sum_bits
from nltk_ext.evaluate.report import Printed
from nltk_ext.evaluate.tasks import (
    CLASSIFYING,
    PREDICTING,
    Task,
    Trainer,
    starting_afresh,
    trained_answers,
    training_function,
)

_MOST_PRINTED_FOLDS = 20


class CrossValidation(Printed):
    """What `cross_validate` found.

    :ivar report: on all the folds together, with the items in the order of `data`.
    :ivar data: the items that were folded. `fold_of` has the fold of each: its number, or the
        name that it was given.
    :ivar test: the items that were set aside. No model has seen them.
    """

    def __init__(
        self,
        train: Trainer,
        data: list[Any],
        fold_of: list[Any],
        groups: Ints | None,
        aside: tuple[list[Any], Ints | None],
    ) -> None:
        self.data, self.fold_of, self._train, self._groups = data, fold_of, train, groups
        self.test, self._test_groups = aside
        self._names = list(dict.fromkeys(fold_of))
        if len(self._names) < 2:
            raise InvalidValueError("folds puts all the items in one, leaving none to train on")
        with suppress(TypeError):
            self._names = sorted(self._names)
        ids = numbered(fold_of, len(data), "folds", Vocabulary.of(self._names))
        order = np.argsort(ids, kind="stable")
        self._places = np.split(order, np.cumsum(np.bincount(ids))[:-1])
        answers: list[Any] = []
        with progress_bar("cross-validating", total=len(self._places)) as bar:
            for task, own in _answers_by_fold(train, data, self._places):
                self._task = task
                answers.append(own)
                bar.update()
        self._answers = task.take(task.join(answers), np.argsort(order))
        self.report: Any = self._task.report(data, self._answers, groups)

    @cached_property
    def folds(self) -> list[Any]:
        """A report on each fold, in the order of their numbers or names."""
        return [
            self._task.report(
                pick(self.data, places),
                self._task.take(self._answers, places),
                None if self._groups is None else self._groups[places],
            )
            for places in self._places
        ]

    def scores(self, metric: str | None = None) -> list[float]:
        """Each fold's score."""
        return [report.score(metric) for report in self.folds]

    def final_report(self) -> Any:
        """Train on all the folds, and report on the test part. Do it once, when all is chosen."""
        if not self.test:
            raise InvalidValueError(
                "no test part was set aside; give cross_validate a test above 0"
            )
        task, answers = trained_answers(self._train, self.data, self.test)
        report = task.report(self.test, answers, self._test_groups)
        report.copies = count_copies(self.data, self.test), len(self.test)
        return report

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        return {**self.report.as_dict(), "folds": self.scores(), "set_aside": len(self.test)}

    def _headline(self) -> str:
        aside = f", with {len(self.test):,} more set aside for the final test" if self.test else ""
        scores = self.scores()
        spread = float(np.std(scores, ddof=1)) if np.isfinite(scores).all() else np.nan
        return (
            f"{len(scores)} folds of {len(self.data):,} items{aside}\n{self.report._headline()}\n"
            f"Mean of the folds {fmean(scores):.4f}, standard deviation {spread:.4f}"
        )

    def _notes(self) -> list[str]:
        return self.report._notes()  # type: ignore[no-any-return]

    def _tables(self) -> list[Table[Any]]:
        if len(self._places) > _MOST_PRINTED_FOLDS:
            return []
        figures = [report._columns() for report in self.folds]
        names = list(self.report._columns())
        folds = zip(self._names, self._places, figures, strict=True)
        rows = [(name, len(places), *map(own.get, names)) for name, places, own in folds]
        return [Figures(rows, ("fold", "items", *names))]


def cross_validate(
    trainer: Trainer,
    data: Iterable[Any] | Split,
    folds: int | Keys = 10,
    *,
    test: float | None = None,
    stratify: bool | Keys | None = None,
    groups: Keys | None = None,
    seed: int = 0,
) -> CrossValidation:
    """Set a test part aside, and test on each fold of the rest a model trained on the others.

    :param trainer: a model's class or its `train`, a `partial` of that, or any function from
        training data to a model. But for the last, a counted model reads the data only once.
    :param data: as for `evaluate`. Of a `Split`, `train` and `dev` are folded.
    :param folds: how many, or a list with each item's fold.
    :param test: the share or number to set aside, which is the part that `split_data` would. The
        default is 0.1, or none if `folds` is a list or `data` is a `Split`.

    The other parameters are `split_data`'s.
    """
    train, aside = training_function(trainer), None
    if isinstance(data, Split):
        if test is not None:
            raise InvalidValueError("a Split has its own test part, so give no test")
        aside, test = list(data.test), 0
        data = [*data.train, *data.dev]
    items = listed(data)
    group_of = None if groups is None else numbered(groups, len(items), "groups")
    is_count = isinstance(folds, Real)
    count = whole_number(folds, "folds", minimum=2) if is_count else 2
    share = 0.1 * is_count if test is None else test
    deck = Deck(items, stratify, group_of, seed)
    if groups is None and (is_count or share):
        deck = deck.with_copies_together(
            items, seed, lambda own: own.size_of(share, "test") + count <= len(own)
        )
    size = deck.size_of(share, "test")
    if size + count > len(deck):
        raise InvalidValueError(
            f"{len(deck)} {deck.unit} are too few for {count} folds and a test part of {size}"
        )
    in_test = deck.draw(size)
    kept, drawn = np.flatnonzero(~in_test), np.flatnonzero(in_test)
    fold_of = deck.deal(count).tolist() if is_count else _given_folds(folds, len(items))
    if group_of is not None and not is_count:
        _check_whole_groups(group_of, fold_of)
    test_groups = None if group_of is None or aside else group_of[drawn]
    result = CrossValidation(
        train,
        pick(items, kept),
        pick(fold_of, kept),
        None if group_of is None else group_of[kept],
        (aside or pick(items, drawn), test_groups),
    )
    result.report._places = kept
    if not is_count or groups is not None:  # the user's own division may part copies
        result.report.copies = _copies_in_other_folds(result.data, result.fold_of)
    return result


def _copies_in_other_folds(items: list[Any], fold_of: list[Any]) -> tuple[int, int]:
    keys = item_keys(items) or []
    folds_with = Counter(key for key, _ in set(zip(keys, fold_of, strict=False)))
    return sum(folds_with[key] > 1 for key in keys), len(items)


def _given_folds(folds: Any, count: int) -> list[Any]:
    names: Vocabulary[Any] = Vocabulary()
    ids = numbered(folds, count, "folds", names)
    return pick(list(names), ids)


def _check_whole_groups(group_of: Ints, fold_of: list[Any]) -> None:
    firsts: dict[int, int] = {}
    for i, group in enumerate(group_of.tolist()):
        if fold_of[first := firsts.setdefault(group, i)] != fold_of[i]:
            raise InvalidValueError(
                f"items {first} and {i} are in one group, but folds puts them in different folds"
            )


def _answers_by_fold(
    train: Trainer, data: list[Any], folds: list[Ints]
) -> Iterator[tuple[Task, Any]]:
    is_partial = isinstance(train, partial) and not train.args
    function, options = (train.func, train.keywords) if is_partial else (train, {})  # type: ignore[attr-defined]
    if (like := classifier_folds.sample_model(function, options, data)) is not None:
        for labels in classifier_folds.labels_by_fold(like, data, folds):
            yield CLASSIFYING, labels
        return
    if hasattr(getattr(function, "__self__", None), "logscore"):
        from nltk_ext.lm import folds as lm_folds  # the language models bring Numba

        if lm_folds.is_counted(function, options):
            scored = lm_folds.bits_by_fold(function, options, data, folds)
            for own, places in zip(scored, folds, strict=True):
                yield (PREDICTING, sum_bits(*own)) if own else _anew(train, data, places)
            return
    train = starting_afresh(train)
    yield from (_anew(train, data, places) for places in folds)


def _anew(train: Trainer, data: list[Any], fold: Ints) -> tuple[Task, Any]:
    rest = np.delete(np.arange(len(data)), fold)
    return trained_answers(train, pick(data, rest), pick(data, fold))

"""K-fold cross-validation: test on each fold a model that was trained on the others.

A test part is set aside first, so that the choices made by cross-validation cannot leak into it.
"""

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
from nltk_ext.evaluate.partition import (
    Keys,
    Split,
    StratifiedSampler,
    as_list,
    group_ids,
    key_ids,
    select,
)
from nltk_ext.evaluate.perplexity import sum_bits
from nltk_ext.evaluate.report import PrintedResult
from nltk_ext.evaluate.tasks import (
    CLASSIFICATION,
    LANGUAGE_MODELING,
    Task,
    Trainer,
    refusing_reuse,
    train_and_predict,
    training_function,
)
lazy from nltk_ext.lm import folds as lm_folds

_MAX_PRINTED_FOLDS = 20


class CrossValidation(PrintedResult):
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
        self._fold_names = list(dict.fromkeys(fold_of))
        if len(self._fold_names) < 2:
            raise InvalidValueError("folds puts all the items in one, leaving none to train on")
        with suppress(TypeError):  # names that have no order stay as they came
            self._fold_names = sorted(self._fold_names)
        fold_ids = key_ids(fold_of, len(data), "folds", Vocabulary.of(self._fold_names))
        by_fold = np.argsort(fold_ids, kind="stable")
        self._fold_indices = np.split(by_fold, np.cumsum(np.bincount(fold_ids))[:-1])
        self._fold_results: list[Any] = []
        with progress_bar("cross-validating", total=len(self._fold_names)) as bar:
            for task, results in _test_each_fold(train, data, self._fold_indices):
                self._task = task
                self._fold_results.append(results)
                bar.update()
        pooled = task.pool(self._fold_results, np.argsort(by_fold))
        self.report: Any = task.report(data, pooled, groups)

    @cached_property
    def folds(self) -> list[Any]:
        """A report on each fold, in the order of their numbers or names."""
        return [
            self._task.report(select(self.data, fold), results, _groups_of(self._groups, fold))
            for fold, results in zip(self._fold_indices, self._fold_results, strict=True)
        ]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle has the folds' reports, and not the private parts that they are made from."""
        attributes = vars(self) | {"folds": self.folds}
        return {name: attributes[name] for name in attributes.keys() - {"_task", "_fold_results"}}

    def scores(self, metric: str | None = None) -> list[float]:
        """Each fold's score."""
        return [report.score(metric) for report in self.folds]

    def final_report(self) -> Any:
        """Train on all the folds, and report on the test part. Call it once, at the very end."""
        if not self.test:
            raise InvalidValueError(
                "no test part was set aside; give cross_validate a test above 0"
            )
        task, results = train_and_predict(self._train, self.data, self.test)
        report = task.report(self.test, results, self._test_groups)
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
        if len(self._fold_names) > _MAX_PRINTED_FOLDS:
            return []
        columns = list(self.report._summary())
        folds = zip(self._fold_names, self._fold_indices, self.folds, strict=True)
        rows = [(name, len(fold), *map(r._summary().get, columns)) for name, fold, r in folds]
        return [Figures(rows, ("fold", "items", *columns))]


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
        training data to a model. In the first two forms, a model that is made of counts reads
        the data only once.
    :param data: as for `evaluate`. Of a `Split`, `train` and `dev` are folded.
    :param folds: how many, or a list with each item's fold.
    :param test: the share or number to set aside, which is the part that `split_data` would. The
        default is 0.1, or none if `folds` is a list or `data` is a `Split`.

    The other parameters are `split_data`'s.
    """
    train, given_test = training_function(trainer), None
    if isinstance(data, Split):
        if test is not None:
            raise InvalidValueError("a Split has its own test part, so give no test")
        given_test, test = list(data.test), 0
        data = [*data.train, *data.dev]
    items = as_list(data)
    group_of = None if groups is None else group_ids(groups, len(items))
    random_folds = isinstance(folds, Real)
    k = whole_number(folds, "folds", minimum=2) if random_folds else 2  # given folds: at least 2
    test_size = (0.1 if random_folds else 0) if test is None else test

    def has_enough_groups(sampler: StratifiedSampler) -> bool:
        return sampler.sample_size(test_size, "test") + k <= len(sampler)

    sampler = StratifiedSampler(items, stratify, group_of, seed)
    if groups is None and (random_folds or test_size):
        sampler = sampler.with_copies_grouped(has_enough_groups)
    size = sampler.sample_size(test_size, "test")
    if not has_enough_groups(sampler):
        raise InvalidValueError(
            f"{len(sampler)} {sampler.noun} are too few for {k} folds and a test part of {size}"
        )
    in_test = sampler.sample(size)
    folded, set_aside = np.flatnonzero(~in_test), np.flatnonzero(in_test)
    fold_of = (
        sampler.assign_folds(k).tolist() if random_folds else _given_folds(folds, items, group_of)
    )
    aside = (
        (given_test, None)
        if given_test
        else (select(items, set_aside), _groups_of(group_of, set_aside))
    )
    result = CrossValidation(
        train, select(items, folded), select(fold_of, folded), _groups_of(group_of, folded), aside
    )
    result.report._data_indices = folded
    if not random_folds or groups is not None:  # the user's own division may part copies
        result.report.copies = _copies_in_other_folds(result.data, result.fold_of), len(folded)
    return result


def _test_each_fold(
    train: Trainer, data: list[Any], folds: list[Ints]
) -> Iterator[tuple[Task, Any]]:
    """For each fold, the task and the results of a model that was trained on the other folds.

    A model that is made of counts takes a short cut with the same results: the data is counted
    once, and each fold's model is made from the counts of the others.
    """
    is_partial = isinstance(train, partial) and not train.args
    function, options = (train.func, train.keywords) if is_partial else (train, {})  # type: ignore[attr-defined]
    if (like := classifier_folds.sample_model(function, options, data)) is not None:
        for labels in classifier_folds.labels_by_fold(like, data, folds):
            yield CLASSIFICATION, labels
        return
    is_language_model = hasattr(getattr(function, "__self__", None), "logscore")
    if is_language_model and lm_folds.is_counted(function, options):
        scored = lm_folds.bits_by_fold(function, options, data, folds)
        for bits, fold in zip(scored, folds, strict=True):  # None if there is no short cut
            yield (LANGUAGE_MODELING, sum_bits(*bits)) if bits else _hold_out(train, data, fold)
        return
    train = refusing_reuse(train)
    yield from (_hold_out(train, data, fold) for fold in folds)


def _hold_out(train: Trainer, data: list[Any], fold: Ints) -> tuple[Task, Any]:
    """Train on everything but `fold`, and test on `fold`."""
    rest = np.delete(np.arange(len(data)), fold)
    return train_and_predict(train, select(data, rest), select(data, fold))


def _given_folds(folds: Any, items: list[Any], group_of: Ints | None) -> list[Any]:
    """The name of each item's fold, checked: a group must lie within one fold."""
    names: Vocabulary[Any] = Vocabulary()
    fold_ids = key_ids(folds, len(items), "folds", names)
    if group_of is not None:
        first_of_group = np.unique(group_of, return_index=True)[1][group_of]
        if len(strays := np.flatnonzero(fold_ids != fold_ids[first_of_group])):
            raise InvalidValueError(
                f"items {first_of_group[strays[0]]} and {strays[0]} are in one group, but folds "
                "puts them in different folds"
            )
    return select(list(names), fold_ids)


def _groups_of(group_of: Ints | None, indices: Ints) -> Ints | None:
    return None if group_of is None else group_of[indices]


def _copies_in_other_folds(items: list[Any], fold_of: list[Any]) -> int:
    """How many items have a copy in another fold, and so in their model's training data."""
    keys = item_keys(items) or []
    folds_with = Counter(key for key, _ in set(zip(keys, fold_of, strict=False)))
    return sum(folds_with[key] > 1 for key in keys)

"""Checks on what users give as training data and as lists of documents."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from nltk_ext.classify.features.extractor import FEATURESET, kind_of
from nltk_ext.classify.features.nans import is_nan
from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

type Document = Mapping[Any, Any] | Iterable[Hashable] | str
type Labeled = Iterable[tuple[Document, Hashable]]

NO_DATA = "there is no training data: it is empty, or a used-up iterator"


def split_pair(pair: Any) -> tuple[Any, Hashable]:
    """The document and the label of one item of training data."""
    try:
        if type(pair) is tuple or not isinstance(pair, str | Mapping):
            document, label = pair
            hash(label)
            return document, label
    except TypeError, ValueError:
        pass
    raise InvalidTypeError(
        f"training data must be (document, label) pairs with hashable labels, not {describe(pair)}"
    )


def check_labels(labels: Iterable[Any]) -> None:
    """Refuse a label that is NaN, which is what an empty cell of a table becomes."""
    for label in labels:
        if is_nan(label):
            raise InvalidValueError(f"a label is NaN ({label}), as from an empty cell")


def check_mostly_labeled(kind: str, labels: list[Any], documents: Floats) -> None:
    """Refuse texts of which most have the label None, as it would be the answer to everything.

    :param documents: how many each label has. Featuresets may have any labels, as in NLTK.
    """
    if kind == FEATURESET or None not in labels:
        return
    nones, total = documents[labels.index(None)], documents.sum()
    if nones > total / 2 and not math.isclose(nones, total / 2):  # weights may be fractions
        raise InvalidValueError(
            f"{nones:,.10g} of the {total:,.10g} training texts have the label None. If they are "
            "unlabelled, leave them out, or give them to MultinomialNBClassifier.train as "
            'unlabeled=. If None is a real label, give it a name, such as "none"'
        )


def peek_kind_if_any(labeled: Labeled) -> tuple[str | None, Iterator[Any]]:
    """The kind of the first training document, or None, and an iterator over all the pairs."""
    check_iterable(labeled, "expected (document, label) pairs")
    pairs = iter(labeled)
    for first in pairs:
        return kind_of(split_pair(first)[0]), chain([first], pairs)
    return None, pairs


def peek_kind(labeled: Labeled) -> tuple[str, Iterator[Any]]:
    """As `peek_kind_if_any`, but refuse data that is empty."""
    kind, pairs = peek_kind_if_any(labeled)
    if kind is None:
        raise InvalidValueError(NO_DATA)
    return kind, pairs


def check_documents(documents: object) -> None:
    """Refuse one document where a list of them is wanted."""
    check_iterable(documents, "expected a list of documents", but_not=str | Mapping)
    if hasattr(documents, "columns"):
        raise InvalidTypeError("expected a list of documents, not a table; pass one of its columns")

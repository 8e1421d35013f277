"""Checks on what users give as training data and as lists of documents."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sized
from itertools import chain
from typing import Any

from nltk_ext.classify.features.extractor import FEATURESET, kind_of
from nltk_ext.classify.features.nans import is_nan
from nltk_ext.classify.features.tables import as_column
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
    advice = ""
    if isinstance(pair, str):
        advice = "; write zip(texts, labels)"
    elif isinstance(pair, tuple | list) and len(pair) > 2:
        advice = '; to use several columns of text, join them: zip(df.a + " " + df.b, df.label)'
    elif isinstance(pair, tuple | list) and pair and isinstance(pair[-1], set | list):
        advice = "; for several labels to a document, use MultiLabelClassifier"
    raise InvalidTypeError(
        "training data must be (document, label) pairs with hashable labels, "
        f"not {describe(pair)}{advice}"
    )


def check_present(document: object, row: int) -> None:
    """Refuse what an empty cell of a table becomes."""
    if document is None or (not isinstance(document, Iterable) and is_nan(document)):
        raise InvalidTypeError(
            f"the document of row {row} (counting from 0) is missing: a document is a featureset, "
            f'a list of tokens or a string, not {describe(document)}. Use fillna("") or dropna()'
        )


def check_labels(labels: Iterable[Any], row: int | None = None) -> None:
    """Refuse a label that is NaN, which is what an empty cell of a table becomes."""
    for label in labels:
        if is_nan(label):
            where = "" if row is None else f" in row {row} (counting from 0)"
            raise InvalidValueError(f"a label is NaN ({label}), as from an empty cell{where}")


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
        check_present(document := split_pair(first)[0], 0)
        return kind_of(document), chain([first], pairs)
    return None, pairs


def peek_kind(labeled: Labeled) -> tuple[str, Iterator[Any]]:
    """As `peek_kind_if_any`, but refuse data that is empty."""
    kind, pairs = peek_kind_if_any(labeled)
    if kind is None:
        raise InvalidValueError(NO_DATA)
    return kind, pairs


def size_in_characters(document: object) -> int:
    """The length of a string. A token, or an item of a featureset, counts as five characters."""
    if not isinstance(document, Sized):
        return 0
    return len(document) * (1 if isinstance(document, str) else 5)


def check_documents(documents: object) -> None:
    """Refuse one document where a list of them is wanted."""
    check_iterable(documents, "expected a list of documents", but_not=str | Mapping)
    if as_column(documents) is not documents:
        raise InvalidTypeError("expected a list of documents, not a table; pass one of its columns")

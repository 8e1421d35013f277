"""Training data from a table: a DataFrame, or a column of documents and one of labels."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import wraps
from itertools import chain, islice, zip_longest
from numbers import Real
from pathlib import Path
from typing import Any, cast

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError

_SAMPLE = 100  # documents to judge the features by
_MOST_COLUMNS = 100  # a featureset with more names is a bag of words, and not a row of a table
_LARGE = 10  # a count is seldom this large in every document
_PACKAGE = str(Path(__file__).parents[2])


def takes_columns[Train: Callable[..., Any]](train: Train) -> Train:
    """Let a `train` take a DataFrame, or the documents and then their labels, in place of pairs."""
    place = int("." in train.__qualname__)  # a method's data comes after its class

    @wraps(train)
    def with_pairs(*arguments: Any, **options: Any) -> Any:
        if len(arguments) <= place:
            return train(*arguments, **options)
        data, *rest = arguments[place:]
        if rest and isinstance(rest[0], Iterable) and not isinstance(rest[0], str | type):
            data = _zipped(data, rest.pop(0))
        return train(*arguments[:place], _watched(as_pairs(data)), *rest, **options)

    return cast(Train, with_pairs)


def is_data_frame(data: object) -> bool:
    """Whether `data` is a table of pandas or the like. Our own `Table` is a list of rows."""
    return hasattr(data, "columns") and hasattr(data, "shape")


def as_pairs(data: Any) -> Any:
    """The columns text and label of a DataFrame as (document, label) pairs. Other data stays."""
    if not is_data_frame(data):
        return data
    names = {str(name).strip().lower(): name for name in data.columns}
    if "text" in names and "label" in names:
        return _zipped(data[names["text"]], data[names["label"]])
    *first, last = [f"df[{name!r}]" for name in data.columns] or ['df["label"]']
    advice = f"zip({first[0] if first else 'df["text"]'}, {last}), with the documents first"
    if len(first) > 1:
        advice += f'. To use several columns of text, join them: {first[0]} + " " + {first[1]}'
    raise InvalidTypeError(
        f"the data is a table without text and label; pass its columns, as in {advice}"
    )


def as_column(documents: Any) -> Any:
    """The documents of a column or of a table with one column, of which none may be missing."""
    if is_data_frame(documents):
        if len(names := list(documents.columns)) != 1:
            joined = ' + " " + '.join(f"df[{name!r}]" for name in names[:2])
            raise InvalidTypeError(
                "expected a list of documents, not a table; pass one of its columns, or join "
                f'several of text, as in {joined}, or make featuresets with df.to_dict("records")'
            )
        documents = documents[names[0]]
    _check_cells(documents, "document", 'fill it with fillna(""), or drop the row with dropna()')
    return documents


def _check_cells(column: Any, what: str, remedy: str, allows_none: bool = False) -> None:
    if hasattr(column, "isna") and hasattr(column, "iloc"):
        for row, cell in column[column.isna()].items():
            if cell is not None or not allows_none:
                raise InvalidValueError(f"the {what} of row {row!r} is missing; {remedy}")


def _zipped(documents: Any, labels: Any) -> Iterable[tuple[Any, Any]]:
    documents = as_column(documents)
    if isinstance(documents, str | Mapping) or not isinstance(documents, Iterable):
        raise InvalidTypeError("with a list of labels, the first argument is a list of documents")
    if is_data_frame(labels):
        raise InvalidTypeError("the labels must be one column, not a table")
    _check_cells(labels, "label", "give it one, or drop the row with dropna()", allows_none=True)
    ended = object()

    def pairs() -> Iterator[tuple[Any, Any]]:
        for i, (document, label) in enumerate(zip_longest(documents, labels, fillvalue=ended)):
            if document is ended or label is ended:
                fewer = "documents" if document is ended else "labels"
                raise InvalidValueError(f"each document needs one label, but {fewer} end after {i}")
            yield document, label

    return list(pairs()) if isinstance(documents, Sized) else pairs()


def _watched(labeled: Any) -> Any:
    """The same data, with a warning if its first documents have features that no model can use."""
    if isinstance(labeled, list | tuple):
        if labeled and _may_be_misread(labeled[0]):
            _warn_if_misread(list(map(_items, labeled[:_SAMPLE])))
        return labeled
    if not isinstance(labeled, Iterator):
        return labeled
    first = list(islice(labeled, 1))
    if not (first and _may_be_misread(first[0])):
        return chain(first, labeled)

    def start() -> Iterator[Any]:
        sample = []
        for pair in chain(first, islice(labeled, _SAMPLE - 1)):
            sample.append(_items(pair))
            yield pair
        _warn_if_misread(sample)

    return chain(start(), labeled)


def _items(pair: Any) -> dict[Any, Any]:
    """The named values of a pair's document, if it could be a row of a table."""
    document = pair[0] if type(pair) in (tuple, list) and pair else ""
    if isinstance(document, str) or not isinstance(document, Sized):
        return {}
    if len(document) > _MOST_COLUMNS or not isinstance(document, Iterable):
        return {}
    return dict(document.items() if hasattr(document, "items") else enumerate(document))


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and value.count(" ") > 3


def _may_be_misread(pair: Any) -> bool:
    """A quick look at one document, which nearly always spares the look at more."""
    values = _items(pair).values()
    is_named = values and hasattr(pair[0], "items")
    for value in values:
        if type(value) is str:
            if _is_prose(value):
                return True
        elif is_named and isinstance(value, Real) and (value % 1 or value >= _LARGE):  # type: ignore[operator]
            return True
    return False


def _warn_if_misread(sample: list[dict[Any, Any]]) -> None:
    for name in sample[0]:
        values = [items.get(name) for items in sample]
        if 2 * sum(map(_is_prose, values)) > len(values) and _are_varied(map(str, values), 0.9):
            _warn(
                f"the part {name!r} of each document is a whole text, which is one feature that no "
                'other document will have. Join the columns into one string: df.a + " " + df.b'
            )
            return
        numbers: list[Any] = [value for value in values if isinstance(value, Real)]
        is_measured = any(number % 1 for number in numbers) or min(numbers, default=0) >= _LARGE
        is_column = len(numbers) == len(values) and all(
            x.keys() == sample[0].keys() for x in sample
        )
        if is_measured and is_column and _are_varied(numbers, 0.1) and len(set(numbers)) > 3:
            _warn(
                f"the feature {name!r} looks like a measurement, but this model takes a number as "
                "a count or as a category, and cannot learn which values are near each other. Put "
                f'it in ranges, as in {{{name!r}: f"{{x // 10 * 10}}s"}}, or use scikit-learn\'s '
                "GaussianNB"
            )
            return


def _are_varied(values: Iterable[Any], share: float) -> bool:
    listed = list(values)
    return len(listed) > 3 and len(set(listed)) > share * len(listed)


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=2, skip_file_prefixes=(_PACKAGE,))

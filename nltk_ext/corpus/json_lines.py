"""Named fields from JSON lines, or from one JSON list of objects."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import normalize

from nltk_ext.core.errors import describe
from nltk_ext.corpus.tables import Row, column_key
from nltk_ext.corpus.text_files import TextFile, listed

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # pandas' NaN is empty


def json_rows(file: TextFile, wanted: Sequence[str]) -> Iterator[Row]:
    """The `wanted` fields of each object, as the cells that a CSV file would have."""
    is_list = file.peek().lstrip().startswith("[")
    for number, item in _items(file) if is_list else _lines(file):
        if not isinstance(item, dict):
            raise file.error(number, f"expected a JSON object, not {describe(item)}")
        yield number, [_cell(file, number, item, name) for name in wanted]


def _lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in file:
        file.check_row(number, line)
        if line := line.strip().removesuffix(","):
            yield number, _parsed(file, number, line)


def _items(file: TextFile) -> Iterator[tuple[int, Any]]:
    text = file.whole("write an object on each line, not one list")
    number, counted, at = 1, 0, text.index("[") + 1
    for item in _parsed(file, 1, text):  # it is valid, so a second pass can find each item's line
        start = _BETWEEN_ITEMS.match(text, at).end()  # type: ignore[union-attr]
        number, counted = number + text.count("\n", counted, start), start
        at = _decoder.raw_decode(text, start)[1]
        yield number, item


def _parsed(file: TextFile, number: int, text: str) -> Any:
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        cause = f"it is not JSON, with an object on each line ({error.msg}: column {error.colno})"
        raise file.error(number + error.lineno - 1, cause) from error
    except (RecursionError, ValueError) as error:
        raise file.error(number, "its JSON is nested too deeply, or has a huge number") from error


def _cell(file: TextFile, number: int, item: dict[str, Any], name: str) -> str:
    keys = [name] if name in item else [k for k in item if column_key(k) == column_key(name)]
    if len(keys) != 1:
        raise file.error(
            number,
            f"{len(keys) or 'none'} of the keys {listed(item)} can be {name!r}; "
            "choose with --text-column and --label-column",
        )
    value = item[keys[0]]
    if isinstance(value, str):
        return normalize("NFC", value).strip()
    if isinstance(value, list | dict):
        raise file.error(number, f"{keys[0]!r} must be a string or a number, not {describe(value)}")
    return "" if value is None else json.dumps(value)

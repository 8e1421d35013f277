"""Objects from JSON lines, or from one JSON list: rows of a table, or sentences with their tags."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from nltk_ext.core.errors import describe
from nltk_ext.core.files.cells import column_key
from nltk_ext.core.files.header import TAG_COLUMNS
from nltk_ext.core.files.text_file import TextFile, listed
from nltk_ext.corpus.readers.items import Columns, ListedSentence, newest_name
from nltk_ext.corpus.readers.labels import ListCell

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # pandas' NaN is empty


def json_objects(file: TextFile) -> Iterator[tuple[int, Columns]]:
    """Each object, with the number of its line."""
    first = next((line for line in file if line[1].strip()), None)
    if first is None:
        return
    file.put_back([first])
    for number, item in _items(file, first[0]) if first[1].lstrip()[0] == "[" else _lines(file):
        if not isinstance(item, dict):
            raise file.error(number, f"expected a JSON object, not {describe(item)}")
        yield number, item


def _lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in file:
        file.check_row(number, line)
        if line := line.strip().removesuffix(","):
            yield number, _parsed(file, number, line)


def _items(file: TextFile, number: int) -> Iterator[tuple[int, Any]]:
    text = file.whole("write an object on each line, not one list")
    counted, at = 0, text.index("[") + 1
    for item in _parsed(file, number, text):  # it is valid, so a second pass can find the lines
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


def json_cell(file: TextFile, number: int, item: Columns, name: str, is_label: bool = False) -> str:
    """A field of an object, as the cell that a CSV file would have. A label may be a list."""
    keys = [name] if name in item else [k for k in item if column_key(k) == column_key(name)]
    if is_label and not keys:
        keys = [k for k in item if column_key(k) == column_key(f"{name}s")]
    if len(keys) != 1:
        raise file.error(
            number,
            f"{len(keys) or 'none'} of the keys {listed(item)} can be {name!r}; "
            "choose with --text-column and --label-column",
        )
    value = item[keys[0]]
    if is_label and isinstance(value, list) and not any(isinstance(x, list | dict) for x in value):
        return ListCell(json.dumps(value))
    if isinstance(value, list | dict):
        raise file.error(number, f"{keys[0]!r} must be a string or a number, not {describe(value)}")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def lists_words(item: Columns, text_column: str) -> bool:
    """Whether an object has a list of words in place of a text."""
    has_text = column_key(text_column) in map(column_key, item)
    return not has_text and _list_key(item, ("words", "tokens")) is not None


def json_sents(
    file: TextFile, number: int, item: Columns, tag_column: str | None, wants_tags: bool
) -> Iterator[ListedSentence]:
    """The `words` and `tags` of an object. If it has the lengths of its `sentences`, each apart."""
    word_key = _list_key(item, ("words", "tokens"))
    tag_key = _list_key(item, [column_key(tag_column)] if tag_column else TAG_COLUMNS)
    if word_key is None or (wants_tags and tag_key is None):
        cause = f"expected the lists 'words' and {tag_column or 'tags'!r}, but found {listed(item)}"
        raise file.error(number, f"{cause}; choose the tags with --tag-column")
    words, tags = item[word_key], item[tag_key] if tag_key and wants_tags else []
    if not all(isinstance(word, str) and word for word in words):
        raise file.error(number, f"{word_key!r} must be a list of words, not {describe(words)}")
    if wants_tags and (len(tags) != len(words) or any(isinstance(t, list | dict) for t in tags)):
        raise file.error(number, f"{tag_key!r} must have a tag for each of {len(words)} words")
    tags = [tag if isinstance(tag, str | None) else json.dumps(tag) for tag in tags]
    lengths = item.get(_list_key(item, ["sentences"]), [])  # type: ignore[arg-type]
    if not all(type(n) is int and n > 0 for n in lengths) or sum(lengths) != len(words):
        lengths = [len(words)]
    for start, end in pairwise(accumulate(lengths, initial=0)):
        yield ListedSentence(words[start:end], tags[start:end], columns=item)


def _list_key(item: Columns, names: Sequence[str]) -> str | None:
    """The key of the first of these lists that is there; a tagger's answer before its input."""
    keys = {column_key(key): key for key in item}
    found = (newest_name(keys[name], item) for name in names if name in keys)
    return next((key for key in found if isinstance(item[key], list)), None)

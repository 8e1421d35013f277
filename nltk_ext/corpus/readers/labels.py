"""One spelling for each label, over all the files of a job."""

import json
import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from unicodedata import normalize

from nltk_ext.core.files.text_file import warn

_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u2060\ufe0f\ufeff]")
_SEPARATOR = re.compile("[,;|]")
_ITEM = re.compile(r"""(?:'([^']*+)'|"([^"]*+)"|([^,\s][^,]*+))""")
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0*$")  # as pandas writes it in a column with an empty cell


class LabelSpellings:
    """Labels that differ only in how a program wrote them, such as 1 and 1.0, are the first one.

    :param known: a model's labels, which need not be strings.
    """

    def __init__(self, known: Iterable[Hashable] = ()) -> None:
        self.of_cell: dict[str, Hashable] = {str(label): label for label in known}
        self._of_key = {_key(cell): label for cell, label in self.of_cell.items()}
        self._of_folded_key = {key.casefold(): label for key, label in self._of_key.items()}

    def of(self, cell: str, where: str) -> Hashable:
        """The label for any cell."""
        return self.of_cell[cell] if cell in self.of_cell else self.add(cell, where)

    def add(self, cell: str, where: str) -> Hashable:
        """The label for a cell that is not in `of_cell` yet."""
        tidy = " ".join(normalize("NFC", cell).split())
        is_new = _key(tidy) not in self._of_key
        label = self.of_cell[cell] = self._of_key.setdefault(_key(tidy), tidy)
        first = self._of_folded_key.setdefault(_key(tidy).casefold(), label)
        # Case can matter, as between "US" and "us", so only the user can tell.
        if is_new and first != label:
            warn(where, f"{label!r} and {first!r} are read as two labels; if they are one, mend it")
        elif isinstance(label, str) and label != tidy:
            warn(where, f"{tidy!r} and {label!r} are read as one label")
        return label


class ListCell(str):
    """A JSON list of labels, as the text that a cell of a table would have."""

    __slots__ = ()


def labels_in(cell: str, separator: str | None) -> list[str]:
    """The labels in a cell: a list as JSON or pandas writes it, or names between separators.

    >>> labels_in("oil; crude oil", None), labels_in("['oil', 'a, b']", None), labels_in("[1]", "/")
    (['oil', 'crude oil'], ['oil', 'a, b'], ['1'])
    """
    cell = cell.strip()
    names = cell.split(separator) if separator else _SEPARATOR.split(cell)
    if cell == "set()":
        return []
    if cell[:1] + cell[-1:] in ("[]", "{}", "()"):
        names = [single or double or bare for single, double, bare in _ITEM.findall(cell[1:-1])]
        with suppress(ValueError, RecursionError):
            if isinstance(items := json.loads(cell), list):
                names = [x if isinstance(x, str) else json.dumps(x) for x in items if x is not None]
    return [name.strip() for name in names if name.strip()]


def _key(label: str) -> str:
    return _WHOLE_NUMBER.sub(r"\1", _INVISIBLE.sub("", normalize("NFC", label)))

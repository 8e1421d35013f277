"""Writing a model as an ARPA file."""

import re
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.files import StrPath, open_output
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lm.counting.word_table import Bytes, WordTable
from nltk_ext.lm.progress import progress_if_large
from nltk_ext.lm.scoring.scorer import Scorer

ARPA_UNK = "<unk>"
ARPA_UNKS = (ARPA_UNK, "<UNK>")  # readers take both for the unknown word

_LINES_AT_ONCE = 1 << 15
_SCALE = 10**8  # numbers are written with eight decimals
_LONGEST_NUMBER = 16  # bytes
_LOG_OF_ZERO = -99
_UNWRITABLE = re.compile("[ \t\n\r\v\f\0\ud800-\udfff]")
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write_arpa(scorer: Scorer, path: StrPath, comment: bytes) -> None:
    """Replace `path` with the model, or say why ARPA cannot express it."""
    _check_padding(scorer)
    word_table, trie = _word_table(scorer.names), scorer.trie
    order = max(scorer.order, 2)  # KenLM reads no model of order 1
    sizes = [len(trie.counts[i]) if i < scorer.order else 0 for i in range(order)]
    with open_output(path) as file, progress_if_large("writing", sum(sizes)) as advance:
        counts = "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, start=1))
        file.write(comment + f"\\data\\\n{counts}".encode())
        for n, size in enumerate(sizes, start=1):
            file.write(f"\n\\{n}-grams:\n".encode())
            for done in range(0, size, _LINES_AT_ONCE):
                first = trie.starts[n - 1] + done
                nodes = slice(first, first + min(_LINES_AT_ONCE, size - done))
                file.write(_lines(scorer, word_table, nodes, n).data)
                advance(nodes.stop - first)
        file.write(b"\n\\end\\\n")


def _check_padding(scorer: Scorer) -> None:
    if scorer.padding[:2] != (1, 1):
        raise InvalidValueError(
            f"ARPA cannot express this model: its padding is {scorer.padding}, but readers of ARPA "
            "put one of each; make the model with train"
        )


def _word_table(names: list[str]) -> WordTable:
    for word in names[1:]:
        if word in ARPA_UNKS:
            raise InvalidValueError(
                f"ARPA cannot express the word {word!r}, which it takes for the unknown word; "
                f"if that is what it means, train with unk_label={word!r}"
            )
        if not word or _UNWRITABLE.search(word):
            raise InvalidValueError(
                f"ARPA cannot express the word {word!r}: a word there is UTF-8 with no white space"
            )
    return WordTable.of([ARPA_UNK, *names[1:]])


def _lines(scorer: Scorer, word_table: WordTable, nodes: slice, n: int) -> Bytes:
    rows, probs = scorer.trie.rows(nodes, n), scorer.backoff.probs[nodes]
    logs = _scaled_logs(np.where(rows[:, -1] == scorer.never_predicted, 0, probs))
    weights = _scaled_logs(scorer.backoff.weights[nodes] if n < scorer.order else probs[:0])
    letters = np.diff(word_table.spans[rows]).sum()
    text = np.empty(letters + len(rows) * (n + 2 + 2 * _LONGEST_NUMBER), np.uint8)
    return text[: _write_lines(word_table, rows, logs, weights, text)]


def _scaled_logs(values: Floats) -> Ints:
    logs = np.log10(values, out=np.full(len(values), float(_LOG_OF_ZERO)), where=values > 0)
    scaled: Ints = np.rint(logs * _SCALE).astype(np.int64)
    return scaled


@inlined
def _write_number(scaled: int, text: Bytes, end: int) -> int:
    """Write `scaled / _SCALE` in decimals at `text[end]`, and return the text's new length."""
    if scaled < 0:
        text[end] = _MINUS
        end += 1
    rest: Any = np.uint64(abs(scaled))
    length = 10 + (rest >= 10 * _SCALE) + (rest >= 100 * _SCALE)
    for i in range(length - 1, -1, -1):
        if i == length - 9:
            text[end + i] = _POINT
        else:
            text[end + i] = _ZERO + rest % np.uint64(10)
            rest //= np.uint64(10)
    return int(end + length)


@kernel
def _write_lines(word_table: WordTable, rows: Ints, logs: Ints, weights: Ints, text: Bytes) -> int:
    """A line for each row of word ids. Returns the length of the text."""
    end = 0
    for i in range(len(rows)):
        end = _write_number(logs[i], text, end)
        for j in range(rows.shape[1]):
            text[end] = _SPACE if j else _TAB
            end += 1
            for letter in range(word_table.spans[rows[i, j], 0], word_table.spans[rows[i, j], 1]):
                text[end] = word_table.letters[letter]
                end += 1
        if len(weights):
            text[end] = _TAB
            end = _write_number(weights[i], text, end + 1)
        text[end] = _NEWLINE
        end += 1
    return end

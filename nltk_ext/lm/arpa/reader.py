"""Models from ARPA files, as KenLM, SRILM, IRSTLM, OpenGrm and Sphinx write them."""

import os
import re
from typing import Any

import numpy as np
from nltk.lm import Vocabulary

from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.checks import check_encoding
from nltk_ext.core.errors import ArpaError, InvalidValueError
from nltk_ext.core.files import StrPath, open_input
from nltk_ext.core.files.opening import read_rest
from nltk_ext.lm.arpa import scanner
from nltk_ext.lm.arpa.comment import from_comment
from nltk_ext.lm.arpa.model import ArpaModel
from nltk_ext.lm.arpa.scanner import Section
from nltk_ext.lm.arpa.writer import ARPA_UNKS
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import START, UNK, Words
from nltk_ext.lm.counting.streaming import count_ngrams
from nltk_ext.lm.counting.trie import HIGHEST_ORDER, MAX_NODES, Trie, flattened
from nltk_ext.lm.counting.word_table import WordTable, as_bytes

_DATA = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\\data\\[ \t\r]*$", re.MULTILINE)
_COUNT = re.compile(rb"\s*ngram[ \t]+(\d{1,9})[ \t]*=[ \t]*(\d{1,18})[ \t\r]*$", re.MULTILINE)
_LINE = re.compile(rb"\s*([^\n]*)")
_SPARE_NODES = 1_000_000  # allowed for prefixes and suffixes of n-grams that a file does not list
_HIGHEST_LOG = 300  # of a product of weights, which must be a finite float
_LOG_OF_MISSING_UNK = -100.0  # as in KenLM
_ROUNDING = 1e-3  # IRSTLM writes some logarithms a little above 0
_PROBLEMS = {
    scanner.TOO_MANY: "there are more {n}-grams than the {size} that the header gives",
    scanner.BAD_PROBABILITY: "a line must start with a log probability",
    scanner.TOO_FEW_WORDS: "a {n}-gram needs {n} words",
    scanner.NEW_WORD: "a word of this {n}-gram is not among the 1-grams",
    scanner.BAD_WEIGHT: "only a backoff weight can follow the words of a {n}-gram",
    scanner.TOO_LONG: "a line ends with its backoff weight",
}


def load_arpa(path: StrPath, encoding: str = "utf-8") -> ArpaModel:
    """The model in an ARPA file, which may be packed with gzip, bzip2 or xz.

    :param encoding: of the words. It must agree with ASCII, as UTF-8 and Latin-1 do.
    """
    check_encoding(encoding)
    with open_input(path, ArpaError) as file:
        data = read_rest(file, path, ArpaError)
    return _Reader(os.fspath(path), data, encoding).model()


class _Reader:
    """Parses the bytes of one file from start to end. `_at` is the position that it has reached."""

    def __init__(self, name: str, data: bytearray, encoding: str) -> None:
        self._name, self._encoding = name, encoding
        self._data = data if b"\n" in data else data.replace(b"\r", b"\n")
        self._at = 0
        self._log_of_weights = 0.0  # the sum of each order's highest log weight so far

    def _error(self, cause: str, at: int) -> ArpaError:
        data = self._data
        start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at)
        if end < 0 and b"\\end\\" not in data[self._at :] and _DATA.search(data):
            cause = f"the file is cut short, before \\end\\ ({cause})"
        text = data[start : min(len(data) if end < 0 else end, start + 80)]
        shown = f": {text.decode(self._encoding, 'replace').strip()!r}" if text.strip() else ""
        line = data.count(b"\n", 0, min(at, len(data) - 1)) + 1
        return ArpaError(f"cannot load {self._name}, line {line}: {cause}{shown}")

    def _expect(self, heading: str) -> None:
        line = _LINE.match(self._data, self._at)
        assert line  # the pattern matches anywhere
        if line[1].rstrip() != heading.encode():
            raise self._error(f"expected {heading}", line.start(1))
        self._at = line.end()

    def _sizes(self) -> list[int]:
        """The number of n-grams of each order, as the header gives it."""
        if not (header := _DATA.search(self._data)):
            raise self._error("an ARPA file has a line \\data\\, but this has none", 0)
        self._at = header.end()
        sizes: list[int] = []
        while count := _COUNT.match(self._data, self._at):
            if len(sizes) == HIGHEST_ORDER:
                raise self._error(f"the order can be at most {HIGHEST_ORDER}", count.start(1))
            if int(count[1]) != len(sizes) + 1:
                raise self._error(f"expected the count of {len(sizes) + 1}-grams", count.start(1))
            sizes.append(int(count[2]))
            self._at = count.end()
        if not sizes:
            self._expect("ngram 1=COUNT")
        return sizes

    def _section(self, n: int, size: int, words: WordTable) -> Section:
        self._expect(f"\\{n}-grams:")
        section = Section.with_room_for(self._capacity(n, size), n)
        problem, at, count = scanner.read_section(len(self._data), self._at, words, section)
        if problem != scanner.ENDED:
            raise self._error(_PROBLEMS[problem].format(n=n, size=size), at)
        if count < size:
            raise self._error(f"the header gives {size} {n}-grams, but there are {count}", at)
        self._at = at
        self._refuse(section, section.logs > _ROUNDING, "a log probability cannot be above 0")
        is_huge = section.weights > _HIGHEST_LOG - self._log_of_weights
        self._refuse(section, is_huge, "this backoff weight is too large")
        self._log_of_weights += section.weights.max(initial=0)
        return section

    def _capacity(self, n: int, size: int) -> int:
        """`size`, unless a wrong header asks for more than the file could hold."""
        return min(size, (len(self._data) - self._at) // (2 * n + 1) + 1)

    def _refuse(self, section: Section, wrong: Any, cause: str) -> None:
        """Raise an error at the first line of `section` for which `wrong` is True."""
        if wrong.any():
            raise self._error(cause, int(section.places[wrong.argmax()]))

    def _names(self, table: WordTable, unigrams: Section) -> list[str]:
        repeated = unigrams.rows[:, 0] != np.arange(len(unigrams.rows))
        self._refuse(unigrams, repeated, "this 1-gram is listed twice")
        names = []
        for start, end in zip(*table.spans[: len(unigrams.rows)].T.tolist(), strict=True):
            try:
                names.append(self._data[start:end].decode(self._encoding))
            except UnicodeError:
                raise self._error(f"a word is not {self._encoding}; give encoding", start) from None
        if len(set(names)) < len(names):
            raise self._error(f"two 1-grams are the same word in {self._encoding}", 0)
        return names

    def model(self) -> ArpaModel:
        sizes = self._sizes()
        preparation = from_comment(self._data[: self._at])
        table = WordTable.with_room_for(self._capacity(1, sizes[0]), as_bytes(self._data))
        sections = [self._section(n, size, table) for n, size in enumerate(sizes, start=1)]
        self._expect("\\end\\")
        names = self._names(table, sections[0])
        # ARPA's <unk> becomes NLTK's <UNK>, unless the file has both as different words.
        has_both = all(unk in names for unk in ARPA_UNKS)
        unk_label, other_label = ARPA_UNKS if has_both else ARPA_UNKS[::-1]
        names = names if has_both else [unk_label if w == other_label else w for w in names]
        words = Words.of([unk_label, START, *names])
        new_ids = int_array(list(words.ids(names)))
        rows = [new_ids[section.rows] for section in sections]
        trie = self._trie(rows, len(words))
        vocab = Vocabulary(list(words)[1:], 1, unk_label)
        counts = NgramCounts.of_trie(trie, words, vocab, is_padded=True)
        counts.is_complete = False
        model = ArpaModel(counts, *self._numbers(trie, sections, rows))
        model.preparation = preparation
        return model

    def _trie(self, rows: list[Ints], word_count: int) -> Trie:
        ids, lengths = flattened(rows)
        most = min(_SPARE_NODES + 2 * len(ids), MAX_NODES)  # a line of n words has n² / 2 parts
        try:
            trie = count_ngrams(ids, lengths, np.ones(len(lengths), np.uint8), word_count, most)
        except InvalidValueError:
            cause = f"with the parts that it does not list, it has over {most:,} n-grams"
            raise ArpaError(f"cannot load {self._name}: {cause}") from None
        return trie.deepened(len(rows))

    def _numbers(
        self, trie: Trie, sections: list[Section], rows: list[Ints]
    ) -> tuple[Floats, Floats]:
        """The probability and the backoff weight of each node."""
        probs, weights = np.zeros(len(trie.keys) + 1), np.ones(len(trie.keys))
        probs[UNK] = 10**_LOG_OF_MISSING_UNK
        for n, (section, own) in enumerate(zip(sections, rows, strict=True), start=1):
            nodes = trie.find(own)
            if trie.counts[n - 1].max(initial=0) > 1:
                repeated = np.ones(len(nodes), bool)
                repeated[np.unique(nodes, return_index=True)[1]] = False
                self._refuse(section, repeated, f"this {n}-gram is listed twice")
            probs[nodes], weights[nodes] = (np.exp(x * np.log(10)) for x in section[1:3])
        # A file may list an n-gram but not a part of it. That part gets what backing off gives.
        if not all(counts.all() for counts in trie.counts[1:]):
            for n, suffixes in enumerate(trie.suffixes(), start=2):
                unlisted = np.flatnonzero(trie.counts[n - 1] == 0)
                nodes = unlisted + trie.starts[n - 1]
                probs[nodes] = weights[trie.parents(nodes)] * probs[suffixes[unlisted]]
        return probs, np.append(weights[: trie.starts[-2]], 1)

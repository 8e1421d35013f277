"""Models from ARPA files, as KenLM, SRILM, IRSTLM, OpenGrm and Sphinx write them."""

import math
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from nltk.lm import Vocabulary

from nltk_ext.core.arrays import Bools, Floats, int_array
from nltk_ext.core.checks import check_encoding
from nltk_ext.core.errors import ArpaError, InvalidValueError
from nltk_ext.core.files import StrPath, open_input
from nltk_ext.core.files.opening import read_pieces
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.preparation import Preparation
from nltk_ext.lm.arpa import scanner
from nltk_ext.lm.arpa.comment import from_comment
from nltk_ext.lm.arpa.listing import Listing, Ngrams
from nltk_ext.lm.arpa.model import ArpaModel
from nltk_ext.lm.arpa.scanner import Lines
from nltk_ext.lm.arpa.text import ArpaText, Piece
from nltk_ext.lm.arpa.writer import ARPA_UNKS
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import START, UNK, Words
from nltk_ext.lm.counting.trie import HIGHEST_ORDER
from nltk_ext.lm.counting.word_table import WordTable
from nltk_ext.lm.progress import progress_if_large

_BLOCK = 1 << 19  # bytes that are read at once
_DATA = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*\\data\\[ \t\r]*$", re.MULTILINE)
_COUNT = re.compile(rb"ngram[ \t]+(\d{1,9})[ \t]*=[ \t]*(\d{1,18})[ \t\r]*")
_END = "\\end\\"
_HIGHEST_LOG = 300  # of a product of weights, which must be a finite float
_MISSING_UNK = 1e-100  # its probability, as in KenLM
_ROUNDING = 1e-3  # IRSTLM writes some logarithms a little above 0
_PROBLEMS = {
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
        text = ArpaText(read_pieces(file, path, ArpaError, _BLOCK))
        return _Reader(os.fspath(path), text, encoding).model()


class _Reader:
    """Parses one file from start to end. Threads scan the pieces of a section side by side."""

    def __init__(self, name: str, text: ArpaText, encoding: str) -> None:
        self._name, self._text, self._encoding = name, text, encoding
        self._table = WordTable.of([])  # the file's words, once the unigrams have been read
        self._new_ids = int_array([])  # the model's id for each of those
        self._log_of_weights = 0.0  # the sum of each order's highest log weight so far

    def model(self) -> ArpaModel:
        preparation, sizes = self._preamble(), self._sizes()
        words, listing = self._unigrams(sizes)
        with progress_if_large("reading", sum(sizes[1:])) as advance:
            for n, size in enumerate(sizes[1:], start=2):
                for found, orphans in self._section(n, size, partial(self._keyed, listing)):
                    listing.add(found, orphans)
                    advance(len(found.probs))
                listing.end_order()
        self._expect(_END)
        self._text.finish()
        try:
            trie, probs, weights = listing.finished()
        except InvalidValueError:
            cause = f"it has over {listing.most_nodes():,} n-grams"
            raise self._refusal(f"with the parts that it does not list, {cause}") from None
        unk_label, *known = words
        counts = NgramCounts.of_listed(trie, words, Vocabulary(known, 1, unk_label))
        model = ArpaModel(counts, probs, weights)
        model.preparation = preparation
        return model

    def _refusal(self, cause: str) -> ArpaError:
        return ArpaError(f"cannot load {self._name}: {cause}")

    def _error(self, cause: str, piece: Piece, at: int | None = None) -> ArpaError:
        """The error for the line at a position of `piece`, by default its start."""
        line, text = piece.line_at(piece.start if at is None else at)
        if piece.is_last and text != _END.encode():
            cause = f"the file is cut short, before {_END} ({cause})"
        shown = f": {text.decode(self._encoding, 'replace')!r}" if text else ""
        return ArpaError(f"cannot load {self._name}, line {line}: {cause}{shown}")

    def _expect(self, heading: str) -> None:
        line = self._text.next_line()
        if line.text().rstrip() != heading.encode():
            raise self._error(f"expected {heading}", line)
        self._text.skip_to(line.stop)

    def _preamble(self) -> Preparation:
        """Read up to the end of the line \\data\\."""
        start, preparation = self._text.rest._replace(is_last=False), from_comment(b"")
        for piece in self._text.up_to(_DATA):
            if b"nltk-ext" in (text := piece.text()):
                preparation = from_comment(text)
        if not (line := self._text.next_line()).text():
            raise self._error("an ARPA file has a line \\data\\, but this has none", start)
        self._text.skip_to(line.stop)
        return preparation

    def _sizes(self) -> list[int]:
        """The number of n-grams of each order, as the header gives it."""
        sizes: list[int] = []
        while count := _COUNT.fullmatch((line := self._text.next_line()).text()):
            if len(sizes) == HIGHEST_ORDER:
                raise self._error(f"the order can be at most {HIGHEST_ORDER}", line)
            if int(count[1]) != len(sizes) + 1:
                raise self._error(f"expected the count of {len(sizes) + 1}-grams", line)
            sizes.append(int(count[2]))
            self._text.skip_to(line.stop)
        if not sizes:
            raise self._error("expected ngram 1=COUNT", line)
        return sizes

    def _section[Result](
        self, n: int, size: int, convert: Callable[[Piece, Lines], Result]
    ) -> Iterator[Result]:
        """What `convert` makes of each piece of the lines of order `n`."""

        def read(piece: Piece) -> tuple[Piece, Lines, Result]:
            lines = self._scanned(n, piece)
            return piece, lines, convert(piece, lines)

        self._expect(f"\\{n}-grams:")
        count, highest_weight = 0, 0.0
        for piece, lines, result in parallel_map(read, self._text.section()):
            if count + len(lines.logs) > size:
                cause = f"there are more {n}-grams than the {size} that the header gives"
                raise self._error(cause, piece, int(lines.places[size - count]))
            count += len(lines.logs)
            highest_weight = lines.weights.max(initial=highest_weight)
            yield result
        if count < size:
            cause = f"the header gives {size} {n}-grams, but there are {count}"
            raise self._error(cause, self._text.rest)
        self._log_of_weights += highest_weight

    def _scanned(self, n: int, piece: Piece) -> Lines:
        room = min(piece.newlines, (piece.stop - piece.start) // (2 * n + 2)) + 1
        lines, data = Lines.with_room_for(room, n), np.frombuffer(piece.data, np.uint8)
        problem, at, count = scanner.read_lines(
            data, piece.start, piece.stop, n, self._table, lines
        )
        if problem != scanner.ENDED:
            raise self._error(_PROBLEMS[problem].format(n=n), piece, at)
        lines = lines.first(count)

        def refuse(wrong: Bools, cause: str) -> None:
            if wrong.any():
                raise self._error(cause, piece, int(lines.places[wrong.argmax()]))

        refuse(lines.logs > _ROUNDING, "a log probability cannot be above 0")
        is_huge = lines.weights > _HIGHEST_LOG - self._log_of_weights
        refuse(is_huge, "this backoff weight is too large")
        return lines

    def _keyed(self, listing: Listing, _: Piece, lines: Lines) -> tuple[Ngrams, Ngrams]:
        words = self._new_ids.take(lines.words)
        weights = _power_of_10(lines.weights) if lines.weights.any() else np.ones(len(lines.logs))
        return listing.keyed(words, _power_of_10(lines.logs), weights)

    def _spelt(self, piece: Piece, lines: Lines) -> tuple[list[bytes], list[str], Lines]:
        """The words of unigrams, as they are in the file and as strings."""
        spellings = [
            piece.data[start:end] for start, end in zip(*lines.words.tolist(), strict=True)
        ]
        names: list[str] = []
        try:
            for word in spellings:
                names.append(word.decode(self._encoding))
        except UnicodeError:
            at = int(lines.places[len(names)])
            raise self._error(f"a word is not {self._encoding}; give encoding", piece, at) from None
        return spellings, names, lines

    def _unigrams(self, sizes: list[int]) -> tuple[Words, Listing]:
        """The model's words, and a listing that has them."""
        own_spellings, own_names, parts = zip(*self._section(1, sizes[0], self._spelt), strict=True)
        names = [*chain.from_iterable(own_names)]
        spellings = dict(zip(chain.from_iterable(own_spellings), names, strict=True))
        # ARPA's <unk> becomes NLTK's <UNK>, unless the file has both as different words.
        has_both = all(unk.encode() in spellings for unk in ARPA_UNKS)
        unk_label, other_label = ARPA_UNKS if has_both else ARPA_UNKS[::-1]
        names = names if has_both else [unk_label if w == other_label else w for w in names]
        words = Words.of([unk_label, START, *names])
        ids = int_array([*words.ids(names)])
        listed, lines = np.unique(ids, return_index=True)
        if len(listed) < len(spellings):
            raise self._refusal(f"two 1-grams are the same word in {self._encoding}")
        self._table, self._new_ids = WordTable.of(spellings), ids[np.sort(lines)]
        # As in KenLM, a word's first line counts, but the unknown word's last.
        lines[listed == UNK] = np.flatnonzero(ids == UNK)[-1:]
        probs, weights = np.zeros(len(words)), np.ones(len(words))
        probs[UNK] = _MISSING_UNK
        probs[listed] = _power_of_10(np.concatenate([own.logs for own in parts])[lines])
        weights[listed] = _power_of_10(np.concatenate([own.weights for own in parts])[lines])
        unigrams = Ngrams(np.arange(len(words)), probs, weights)
        return words, Listing([len(words), *sizes[1:]], unigrams, np.isin(unigrams.ngrams, listed))


def _power_of_10(logs: Floats) -> Floats:
    return np.exp(logs * math.log(10))

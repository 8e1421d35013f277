"""Tagged sentences from word/TAG text and from CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import takewhile

from nltk_ext.corpus.text_files import ITEM, Line, TextFile, listed

TaggedSent = list[tuple[str, str | None]]

NO_TAG = "_"
FORM, LEMMA, UPOS, XPOS, MISC, FIELDS = 1, 2, 3, 4, 9, 10
_LOOK_AHEAD = 1000  # lines, or tokens
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token, or an empty node
_COMMENT = re.compile(r"#(\s|\w+\s*=)")  # a hashtag in a pipe must not wait for the next line
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_TOO_LONG = "the sentence has over {}; one empty line ends each sentence"
_FIRST_ROW = re.compile(r"[01]([-.]\d+)?(\t[^\t]*){9}")


class ConlluSent(list[str]):
    """A sentence's words, with all that the file says of it.

    :ivar rows: the fields of each line. A comment has one.
    :ivar word_rows: those of the rows that are words.
    :ivar number: the line of the first word.
    """

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.word_rows: list[list[str]] = []
        self.number = 0


def slashed_sents(file: TextFile) -> Iterator[TaggedSent]:
    """A sentence for each line of word/TAG, or run of one-token lines. A tag has no slash."""
    for lines in _paragraphs(file) if _is_vertical(file) else zip(file):
        sent: TaggedSent = []
        for number, line in lines:
            for token in line.split():
                word, _, tag = token.rpartition("/")
                if not (word and tag):
                    raise file.error(number, f"expected word/TAG, not {listed([token])}")
                sent.append((word, None if tag == NO_TAG else tag))
        if sent:
            yield sent


def _paragraphs(file: TextFile) -> Iterator[list[Line]]:
    """The runs of lines that are not empty."""
    for first in file:
        if not first[1].isspace():
            file.put_back([first])
            lines = file.held(ITEM, _TOO_LONG)
            yield list(takewhile(lambda line: line[1].strip(), lines))


def _is_vertical(file: TextFile) -> bool:
    """Whether each of the first lines has one token, and empty lines part runs of those."""
    seen = []
    for line in file.ahead(_LOOK_AHEAD):
        seen.append(line)
        if len(line[1].split(maxsplit=1)) > 1:
            break
    file.put_back(seen)
    sizes = "".join(str(len(line.split(maxsplit=1))) for _, line in seen).strip("0")
    return "2" not in sizes and "11" in sizes and "0" in sizes


def is_slashed(line: str) -> bool:
    """Whether a line is plainly word/TAG, and no list of dates or addresses."""
    tokens = line.split(maxsplit=_LOOK_AHEAD)[:_LOOK_AHEAD]
    is_marked = len(tokens) > 1 and all("/" in token and "://" not in token for token in tokens)
    return is_marked and any(token.rpartition("/")[2].isalpha() for token in tokens)


def starts_as_conllu(file: TextFile) -> bool:
    """Whether the first line that is no comment is a sentence's first row."""
    first = file.peek(lambda line: line.strip() and not _COMMENT.match(line))
    return bool(_FIRST_ROW.match(first))


def conllu_sents(file: TextFile) -> Iterator[ConlluSent]:
    """The syntactic words of each sentence: "du" is "de" and "le", and an empty node is none."""
    while sent := _conllu_sent(file):
        yield sent


def _conllu_sent(file: TextFile) -> ConlluSent:
    sent = ConlluSent()
    for number, line in file.held(ITEM, _TOO_LONG):
        line = line.strip()
        if not line:
            if sent:
                break
        elif line[0] == "#":
            sent.rows.append([line])
            if _NEW_DOCUMENT.match(line):
                file.group = file.name, number
        else:
            row = [*map(str.strip, line.split("\t"))]
            if len(row) != FIELDS:
                cause = f"a CoNLL-U row has {FIELDS} fields with tabs between them, not {len(row)}"
                raise file.error(number, cause)
            if row[0] == str(len(sent) + 1) and row[FORM]:
                sent.number = sent.number or number
                sent.append(row[FORM])
                sent.word_rows.append(row)
            elif not _NOT_A_WORD.fullmatch(row[0]):
                raise file.error(
                    number,
                    f"expected word {len(sent) + 1} of a sentence, not {listed(row[:2])}; "
                    "one empty line ends each sentence",
                )
            sent.rows.append(row)
    return sent


def conllu_tagged_sents(file: TextFile, field: int) -> Iterator[TaggedSent]:
    """The words with their UPOS or XPOS tags."""
    has_tags, first_line = False, None
    for sent in conllu_sents(file):
        tags = [None if row[field] in (NO_TAG, "") else row[field] for row in sent.word_rows]
        has_tags, first_line = has_tags or any(tags), first_line or sent.number
        yield list(zip(sent, tags, strict=True))
    if first_line and not has_tags:
        own, other = ("UPOS", "xpos") if field == UPOS else ("XPOS", "upos")
        raise file.error(first_line, f"no word has a tag under {own}; try --tagset {other}")

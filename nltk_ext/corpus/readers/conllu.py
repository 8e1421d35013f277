"""CoNLL-U, and CoNLL-U Plus, whose first line names its columns."""

import re
from collections.abc import Iterator
from typing import Any

from nltk_ext.core.files.text_file import TextFile, listed
from nltk_ext.core.preparation import WHOLE_READINGS
from nltk_ext.corpus.readers.items import NO_TAG, ListedSentence, paragraphs
from nltk_ext.corpus.readers.word_tag import SPACE
lazy from nltk_ext.lexicon.treebank import Annotation

FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
GLOBAL_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token, or an empty node
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")


def conllu_sents(file: TextFile, tag_field: str | None) -> Iterator[ListedSentence]:
    """The syntactic words of each sentence: "du" is "de" and "le", and an empty node is none.

    :param tag_field: the name or the number of the field of tags, if those are wanted.
    """
    fields: tuple[str, ...] = FIELDS
    rows: list[list[str]] = []  # with any comments that stood apart from their sentence
    first_word, has_tags = None, False
    for lines in paragraphs(file):
        word_rows: list[list[str]] = []
        for number, line in lines:
            line = line.strip()
            # Without IDs, a row can start with the word "#".
            if line[0] == "#" and (fields[0] == "ID" or line.count("\t") != len(fields) - 1):
                rows.append([line])
                if _NEW_DOCUMENT.match(line):
                    file.group = file.name, number
                elif named := GLOBAL_COLUMNS.match(line):
                    fields = tuple(named[1].upper().split())
                continue
            rows.append(row := [*map(str.strip, line.split("\t"))])
            # The usual row needs only a quick look.
            is_usual = fields is FIELDS and len(row) == len(FIELDS) and row[1]
            if (is_usual and row[0] == str(len(word_rows) + 1)) or _is_word(
                file, number, row, fields, len(word_rows) + 1
            ):
                first_word = first_word or number
                word_rows.append(row)
        if word_rows:
            words = _column(file, word_rows, fields, "FORM")
            tags: list[Any] = []
            if tag_field == WHOLE_READINGS.upper():
                tags = _readings(word_rows, fields)
            elif tag_field:
                tags = _column(file, word_rows, fields, tag_field)
                tags = [None if tag in (NO_TAG, "") else tag.replace(SPACE, " ") for tag in tags]
            has_tags = has_tags or any(tags)
            yield ListedSentence(words, tags, rows, word_rows, fields)
            rows = []
    if rows:
        yield ListedSentence([], [], rows, [], fields)
    if tag_field and first_word and not has_tags:
        if tag_field == WHOLE_READINGS.upper():
            raise file.error(first_word, "no word has a tag under UPOS, XPOS or FEATS")
        other = "xpos" if tag_field == "UPOS" else "upos"
        raise file.error(first_word, f"no word has a tag under {tag_field}; try --tagset {other}")


def _readings(rows: list[list[str]], fields: tuple[str, ...]) -> list[Any]:
    """Each row's lemma, tags and features as a `Reading`; None if it has only a lemma."""
    places = [fields.index(name) if name in fields else None for name in FIELDS[2:6]]
    cells = ([NO_TAG if i is None else row[i] or NO_TAG for i in places] for row in rows)
    return [None if {*own[1:]} == {NO_TAG} else Annotation(*own).reading() for own in cells]


def _is_word(file: TextFile, number: int, row: list[str], fields: tuple[str, ...], n: int) -> bool:
    """Whether the row is word `n` of its sentence. If not, it must be no word at all."""
    if len(row) != len(fields):
        cause = f"a CoNLL-U row has {len(fields)} fields with tabs between them, not {len(row)}"
        raise file.error(number, cause)
    own_id = row[fields.index("ID")] if "ID" in fields else str(n)
    if own_id == str(n) and ("FORM" not in fields or row[fields.index("FORM")]):
        return True
    if not _NOT_A_WORD.fullmatch(own_id):
        cause = f"expected word {n} of a sentence, not {listed(row[:2])}"
        raise file.error(number, f"{cause}; one empty line ends each sentence")
    return False


def _column(file: TextFile, rows: list[list[str]], fields: tuple[str, ...], name: str) -> list[str]:
    place = int(name) - 1 if name.isdecimal() else fields.index(name) if name in fields else -1
    if not 0 <= place < len(fields):
        advice = "" if name == "FORM" else "; choose one with --tag-column"
        raise file.error(None, f"it has no column {name}, but {listed(fields, 20)}{advice}")
    return [row[place] for row in rows]

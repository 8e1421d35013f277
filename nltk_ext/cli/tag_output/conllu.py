"""Tagged sentences as CoNLL-U, with all that the input had kept."""

from typing import Any

from nltk_ext.cli.tag_output.annotations import fill_empty_fields
from nltk_ext.core.memo import Memo
from nltk_ext.core.preparation import WHOLE_READINGS, Preparation
from nltk_ext.corpus.readers.conllu import FIELDS, GLOBAL_COLUMNS
from nltk_ext.corpus.readers.items import NO_TAG, ListedSentence, RawSentence
from nltk_ext.corpus.readers.word_tag import written_word
lazy from nltk_ext.cli.tag_output.readings import fill_rows

_UPOS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)


class ConlluWriter:
    """Overwrites only the field that the tagger predicts. Other answers fill what is empty."""

    def __init__(self, tagger: Any, preparation: Preparation) -> None:
        self._tagger, self._count = tagger, 0
        self._learned = (preparation.tag_column or "").upper()
        self._field = self._learned if self._learned in FIELDS[2:] else _fitting_field(tagger)
        self._tag_names: dict[Any, str] = Memo(_tag_name)

    def lines(
        self,
        source: RawSentence,
        words: list[str],
        originals: list[str],
        tags: list[Any],
        comments: list[str],
        readings: list[Any] | None = None,
    ) -> list[str]:
        """The lines of a sentence, and the empty one after it."""
        if isinstance(source, ListedSentence) and source.fields:
            lines, rows, fields = source.lines or [], source.word_lines or [], source.fields
            if self._learned in fields[2:]:
                self._field = self._learned
            if self._field not in fields:  # CoNLL-U Plus
                fields = (*fields, self._field)
                for line in lines:
                    if len(line) > 1 or not line[0].startswith("#"):
                        line.append(NO_TAG)
                    elif GLOBAL_COLUMNS.match(line[0]):
                        line[0] += f" {self._field}"
        elif words:
            self._count += 1
            text = " ".join(
                (source if isinstance(source, str) else " ".join(originals)).splitlines()
            )
            rows, fields = _rows(text.strip(), originals), FIELDS
            above = [f"# sent_id = {self._count}", *comments, f"# text = {text.strip()}"]
            lines = [*([line] for line in above), *rows]
        else:
            return []
        if readings is not None and self._learned == WHOLE_READINGS.upper():
            fill_rows(rows, fields, readings)
            return [*map("\t".join, lines), ""]
        place = fields.index(self._field)
        for row, tag in zip(rows, tags, strict=True):
            row[place] = self._tag_names[tag]
        if rows and hasattr(self._tagger, "annotate"):
            fill_empty_fields(rows, fields, self._tagger.annotate(words))
        if rows and hasattr(self._tagger, "lemmatize"):
            _add_readings(rows, fields, readings or self._tagger.readings(words))
        return [*map("\t".join, lines), ""]


def _fitting_field(tagger: Any) -> str:
    """UPOS if the tagger has only the tags that are allowed there."""
    if getattr(tagger, "tagset", None) == "upos":
        return "UPOS"
    lexicon = getattr(getattr(tagger, "_initial_tagger", tagger), "lexicon", None)
    if hasattr(tagger, "readings_sents"):
        return "UPOS"
    if lexicon is None or hasattr(tagger, "lemmatize"):
        return "XPOS"
    return "UPOS" if {" ".join(tags) for tags in lexicon.table.tags} <= _UPOS_TAGS else "XPOS"


def _tag_name(tag: object) -> str:
    return NO_TAG if tag is None else written_word(str(tag)) or NO_TAG


def _rows(text: str, words: list[str]) -> list[list[str]]:
    """A row for each word, which tells whether a space follows it in the text."""
    rows, end = [], 0
    for number, word in enumerate(words, 1):
        end = text.find(word, end) + len(word)
        misc = "SpaceAfter=No" if text[end : end + 1].strip() else NO_TAG
        rows.append([str(number), word, "_", "_", "_", "_", "_", "_", "_", misc])
    return rows


def _add_readings(rows: list[list[str]], fields: tuple[str, ...], readings: list[Any]) -> None:
    lemma, misc = (fields.index(name) if name in fields else None for name in ("LEMMA", "MISC"))
    for row, reading in zip(rows, readings, strict=True):
        if lemma is not None and row[lemma] == NO_TAG:
            row[lemma] = reading.lemma
        if misc is not None and "|Reading=" not in f"|{row[misc]}":
            note = f"Reading={','.join(reading.tags)}"
            row[misc] = note if row[misc] == NO_TAG else f"{row[misc]}|{note}"

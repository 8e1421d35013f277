"""The output of a tagger that gives whole readings, and that chooses among a cohort's."""

from collections.abc import Iterator
from typing import Any

from nltk_ext.cg import Cohort, Reading
from nltk_ext.corpus.readers.items import ListedSentence, RawSentence
from nltk_ext.lexicon.treebank import Annotation


def cohorts_of(source: RawSentence) -> list[Cohort]:
    """The cohorts of a sentence that came from a stream of them, and else none."""
    return (source.cohorts or []) if isinstance(source, ListedSentence) else []


def tokens_for(source: RawSentence, words: list[str]) -> list[Any]:
    """The words, each with the readings that the input offers for it."""
    cohorts = cohorts_of(source)
    return [*map(Cohort, words, (cohort.readings for cohort in cohorts))] if cohorts else words


def resolved(
    source: RawSentence, originals: list[str], readings: list[Reading]
) -> Iterator[Cohort]:
    """Each cohort with only the reading that was chosen."""
    return map(Cohort.with_readings, cohorts_of(source) or map(Cohort, originals), zip(readings))


def fill_rows(rows: list[list[str]], fields: tuple[str, ...], readings: list[Reading]) -> None:
    """Overwrite LEMMA, UPOS, XPOS and FEATS in CoNLL-U's rows, as far as those have them."""
    names = [name.upper() for name in Annotation._fields]
    places = [(fields.index(name), i) for i, name in enumerate(names) if name in fields]
    for row, annotation in zip(rows, map(Annotation.of, readings), strict=True):
        for place, i in places:
            cell = annotation[i]
            row[place] = cell if cell.isprintable() else " ".join(cell.split()) or "_"

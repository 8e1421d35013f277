"""A stream of cohorts in CG-3's format, as sentences. An empty line ends each."""

import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from nltk_ext.core.files.text_file import Line, TextFile, warn
from nltk_ext.corpus.readers.items import ListedSentence, paragraphs
lazy from nltk_ext.cg import Cohort, Reading

COHORT = re.compile(r'"<(.+?)>"(\s.*)?')
READING = re.compile(r'(\s+)"(.*?)"(?:\s+(.*))?')

_LIKELIHOOD = re.compile(r"<P:[\d.]+>")  # the mark of a trained constraint tagger's lexicon
_MOST_PARTS = 100  # of a reading with sub-readings


def cohort_sents(
    file: TextFile, wants_tags: bool, wants_lemmas: bool = False
) -> Iterator[ListedSentence]:
    """Each word, and the tags of its readings if those are all alike; otherwise None.

    :param wants_lemmas: give the first `Reading` in place of its joined tags.
    """
    has_warned, has_cohorts, has_lines = not wants_tags, False, False
    for lines in paragraphs(file):
        cohorts = _cohorts(lines)
        found = [{*map(_tags_of, cohort.readings)} for cohort in cohorts]
        if not has_warned and (has_warned := any(len(tags) > 1 for tags in found)):
            warn(file.place(lines[0][0]), "a word with several readings is read as having no tag")
        has_cohorts, has_lines = has_cohorts or bool(cohorts), True
        tags: list[Any] = [(len(own) == 1 and own.pop()) or None for own in found]
        if wants_lemmas:
            pairs = zip(cohorts, tags, strict=True)
            tags = [tag and Reading(cohort.readings[0].lemma, tag) for cohort, tag in pairs]
        if cohorts:
            yield ListedSentence([cohort.word for cohort in cohorts], tags, cohorts=cohorts)
    if has_lines and not has_cohorts:
        raise file.error(None, 'it has no cohort such as "<word>"; for prose, give --format text')


def _tags_of(reading: Reading) -> str:
    return " ".join(filterfalse(_LIKELIHOOD.fullmatch, reading.tags))


def _cohorts(lines: list[Line]) -> list[Cohort]:
    """The cohorts in these lines, without the readings that a trace shows as removed."""
    found: list[tuple[re.Match[str], list[list[re.Match[str]]], list[str]]] = []
    for _, line in lines:
        if cohort := COHORT.fullmatch(line):
            found.append((cohort, [], []))
        elif found and (part := READING.fullmatch(line)):
            readings = found[-1][1]
            if not readings or len(part[1]) <= len(readings[0][0][1]):
                readings.append([part])
            elif len(readings[-1]) < _MOST_PARTS:  # a deeper line is a sub-reading
                readings[-1].append(part)
        elif found and not line.startswith(";"):
            found[-1][2].append(line)
    return [
        Cohort(cohort[1], map(_reading, readings), cohort[2] or "", "\n".join(text))
        for cohort, readings, text in found
    ]


def _reading(parts: list[re.Match[str]]) -> Reading:
    first, *others = parts
    return Reading(first[2], first[3] or "", _reading(others) if others else None)

"""A stream of cohorts in CG-3's format, as sentences. An empty line ends each."""

import re
from collections.abc import Iterator

from nltk_ext.core.files.text_file import TextFile, warn
from nltk_ext.corpus.readers.items import ListedSentence, paragraphs

COHORT = re.compile(r'"<(.+?)>"(\s.*)?')
READING = re.compile(r'\s+".*?"(?:\s+(.*))?')

_LIKELIHOOD = re.compile(r"<P:[\d.]+>")  # the mark of a trained constraint tagger's lexicon


def cohort_sents(file: TextFile, wants_tags: bool) -> Iterator[ListedSentence]:
    """Each word, and the tags of its readings if those are all alike; otherwise None."""
    has_warned, has_cohorts, has_lines = not wants_tags, False, False
    for lines in paragraphs(file):
        words: list[str] = []
        readings: list[set[str]] = []
        indent = ""
        for _, line in lines:
            if cohort := COHORT.fullmatch(line):
                words.append(cohort[1])
                readings.append(set())
            elif words and (reading := READING.fullmatch(line)):
                own_indent = line[: line.index('"')]
                indent = indent if readings[-1] else own_indent
                if len(own_indent) <= len(indent):  # a deeper line is a sub-reading
                    tags = (reading[1] or "").split()
                    readings[-1].add(" ".join(t for t in tags if not _LIKELIHOOD.fullmatch(t)))
        if not has_warned and (has_warned := any(len(tags) > 1 for tags in readings)):
            warn(file.place(lines[0][0]), "a word with several readings is read as having no tag")
        has_cohorts, has_lines = has_cohorts or bool(words), True
        if words:
            yield ListedSentence(
                words, [(len(tags) == 1 and tags.pop()) or None for tags in readings]
            )
    if has_lines and not has_cohorts:
        raise file.error(None, 'it has no cohort such as "<word>"; for prose, give --format text')

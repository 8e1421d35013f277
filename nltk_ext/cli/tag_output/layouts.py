"""The layouts of tagged text. Each has the words in the user's own characters."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from operator import add, itemgetter
from typing import Any

import click

from nltk_ext.cli.outputs import Output
from nltk_ext.cli.rows import TableWriter, json_row
from nltk_ext.cli.tag_output.conllu import ConlluWriter
from nltk_ext.cli.tag_output.traces import steps
from nltk_ext.core.memo import Memo
from nltk_ext.corpus.readers.items import NO_TAG, Passage, RawSentence
from nltk_ext.corpus.readers.word_tag import written_tag, written_word
lazy from nltk_ext.cg import Cohort, Reading
lazy from nltk_ext.cli.tag_output.readings import cohorts_of, resolved, tokens_for


@dataclass(slots=True)
class TaggedSentence:
    source: RawSentence
    words: list[str]  # as the tagger saw them
    originals: list[str]  # as the user wrote them
    tags: list[Any]
    readings: list[Reading] | None = None  # from a tagger that chooses whole readings


class TagWriter:
    """Tags batches of passages, and writes them in one layout."""

    def __init__(
        self, tagger: Any, tokenizer: Any, output: Output, layout: str | None, trace: bool
    ) -> None:
        if trace and layout not in (None, "tagged", "cohorts"):
            raise click.UsageError(f"--trace is for people to read, and would spoil {layout}")
        if trace and not any(hasattr(tagger, name) for name in ("analyze", "trellis", "explain")):
            raise click.UsageError(f"a {type(tagger).__name__} has no steps for --trace to show")
        self._tagger, self._tokenizer, self._trace = tagger, tokenizer, trace
        self._output, self._layout = output, layout
        self._write_lines = output.write_lines if layout else output.write_text
        self._endings: dict[Any, str] = Memo(lambda tag: f"/{written_tag(tag)}")
        self._conllu = ConlluWriter(tagger, tokenizer.preparation) if layout == "conllu" else None
        self.table = TableWriter(output, ("tagged",))

    def write(self, passages: list[Passage]) -> None:
        """Tag the passages, and write them."""
        if self._layout is None and hasattr(self._tagger, "readings_sents"):
            self._choose_layout_with_lemmas(passages)
        if self._layout is None:
            is_table = (
                self._output.is_spreadsheet and any(p.columns for p in passages) and not self._trace
            )
            self._layout = "table" if is_table else "tagged"
        sents = self._tagged([sent for passage in passages for sent in passage.sents])
        each = [[*islice(sents, len(passage.sents))] for passage in passages]
        if self._layout == "table":
            cells = (["\n".join(map(self._word_tag_line, row))] for row in each)
            self.table.write([passage.with_text() for passage in passages], cells)
        else:
            lay_out = self._traced if self._trace else getattr(self, f"_as_{self._layout}")
            self._write_lines(chain.from_iterable(map(lay_out, passages, each)))

    def _choose_layout_with_lemmas(self, passages: list[Passage]) -> None:
        """Word/TAG has no place for a lemma, so cohorts stay cohorts and other text is CoNLL-U."""
        if self._output.is_spreadsheet:
            return
        if self._trace or any(cohorts_of(sent) for p in passages for sent in p.sents):
            self._layout = "cohorts"
        else:
            self._layout = "conllu"
            self._conllu = ConlluWriter(self._tagger, self._tokenizer.preparation)
        self._write_lines = self._output.write_lines

    def _tagged(self, sources: list[RawSentence]) -> Iterator[TaggedSentence]:
        split = [*map(self._tokenizer.words_and_originals, sources)]
        if hasattr(self._tagger, "readings_sents"):
            found = self._tagger.readings_sents(map(tokens_for, sources, (w for w, _ in split)))
            for source, (words, originals), readings in zip(sources, split, found, strict=True):
                tags = [" ".join(reading.tags) for reading in readings]
                yield TaggedSentence(source, words, originals, tags, readings)
            return
        answers = self._tagger.tag_sents([words for words, _ in split])
        for source, (words, originals), pairs in zip(sources, split, answers, strict=True):
            yield TaggedSentence(source, words, originals, [*map(itemgetter(1), pairs)])

    def _traced(self, passage: Passage, sents: list[TaggedSentence]) -> Iterator[str]:
        for sent in sents:
            result = getattr(self, f"_as_{self._layout}")(passage, [sent])
            tokens = tokens_for(sent.source, sent.words) if sent.readings else sent.words
            yield from (
                [*steps(self._tagger, tokens), "# Result", *result, ""] if sent.words else result
            )

    def _as_tagged(self, passage: Passage, sents: list[TaggedSentence]) -> list[str]:
        if len(sents) == 1 and not sents[0].words and not isinstance(sents[0].source, str):
            return []  # only comments
        return [" ".join(map(self._word_tag_line, sents))]

    def _word_tag_line(self, sent: TaggedSentence) -> str:
        words = sent.originals
        if not isinstance(sent.source, str):  # a listed word can have a space in it
            words = (
                words if len(" ".join(words).split()) == len(words) else [*map(written_word, words)]
            )
        return " ".join(map(add, words, map(self._endings.__getitem__, sent.tags)))

    def _as_jsonl(self, passage: Passage, sents: list[TaggedSentence]) -> list[str]:
        answers: dict[str, Any] = {
            "words": [*chain.from_iterable(sent.originals for sent in sents)],
            "tags": [*chain.from_iterable(sent.tags for sent in sents)],
        }
        if hasattr(self._tagger, "lemmatize"):
            readings = [
                r for sent in sents for r in sent.readings or self._tagger.readings(sent.words)
            ]
            answers["lemmas"] = [reading.lemma for reading in readings]
            if hasattr(self._tagger, "annotate"):  # it knows more than a reading's tag can show
                answers["lemmas"] = [
                    x for sent in sents for x in self._tagger.lemmatize(sent.words)
                ]
            answers["readings"] = [" ".join(reading.tags) for reading in readings]
        if passage.row is not None:
            answers["sentences"] = [len(sent.words) for sent in sents]
        return [json_row(passage.columns or {}, tuple(answers), [*answers.values()])]

    def _as_cohorts(self, passage: Passage, sents: list[TaggedSentence]) -> Iterator[str]:
        for sent in filter(_has_words, sents):
            if sent.readings:
                cohorts = [*resolved(sent.source, sent.originals, sent.readings)]
            elif not hasattr(self._tagger, "analyze"):
                pairs = zip(sent.originals, sent.tags, strict=True)
                cohorts = [Cohort(w, [] if t is None else [Reading(w, str(t))]) for w, t in pairs]
            else:
                cohorts = self._tagger.analyze(sent.words)
                # A grammar may add or remove cohorts, and then only its own words fit them.
                if sent.words != sent.originals and len(cohorts) == len(sent.words):
                    cohorts = [
                        *map(Cohort, sent.originals, (cohort.readings for cohort in cohorts))
                    ]
            yield from (*passage.comments(), *map(str, cohorts), "")

    def _as_columns(self, passage: Passage, sents: list[TaggedSentence]) -> Iterator[str]:
        """A file of columns keeps them, and gets one more."""
        for sent in filter(_has_words, sents):
            source: Any = sent.source
            lines = rows = [[word] for word in sent.originals]
            if not isinstance(source, str) and source.word_lines and not source.fields:
                lines, rows = source.lines, source.word_lines
            for row, tag in zip(rows, sent.tags, strict=True):
                row.append(NO_TAG if tag is None else " ".join(str(tag).split()))
            yield from (*passage.comments(), *map("\t".join, lines), "")

    def _as_conllu(self, passage: Passage, sents: list[TaggedSentence]) -> Iterator[str]:
        assert self._conllu
        for sent in sents:
            yield from self._conllu.lines(
                sent.source,
                sent.words,
                sent.originals,
                sent.tags,
                passage.comments(),
                sent.readings,
            )


def _has_words(sent: TaggedSentence) -> bool:
    return bool(sent.words)

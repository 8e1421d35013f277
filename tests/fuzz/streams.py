"""Damaged streams are refused, or give one result however they are cut, and lose no cohort.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.streams --seconds 300
"""

import io
import re
from unittest import mock

from nltk_ext import NltkExtError
from nltk_ext.cg import Grammar
from nltk_ext.cg.formats import streams
from nltk_ext.cg.runtime import engine
from tests.fuzz.grammars import random_case, random_settings, read
from tests.fuzz.texts import damaged, main
from tests.helpers.vislcg3 import stream_of

COMMANDS = [f"\n<STREAMCMD:{name}>\n" for name in ("FLUSH", "IGNORE", "RESUME", "EXIT")]
CG_WORDS = [
    *COMMANDS,
    *['\n"<x>" s\n', '\n\t"p"', '\n\t\t"q" @m @n', '\n\t"<x>" a', "\ntext\n", "\n;", "@m @n"],
    *['"<>"', '"<', '>"', "\udcff", "\udcc3", "<W:1" + "9" * 400 + ">"],
]
APERTIUM_WORDS = [
    *r"^ $ / + < > \ \$ \/ [ ] [^a$] # * <a> <@m> <> ^$ +p<s>".split(),
    "\0",
    "\udcff",
]
LAYOUTS = (
    ["names_only", "unique_tags", "hide_removed"],
    ["names_only", "surface_case", "first_only", "hide_words", "null_flush"],
)


def apertium_stream(cohorts):
    def analysis(reading):
        return "+".join(p.lemma + "".join(f"<{tag}>" for tag in p.tags) for p in reading.parts())

    return " ".join(f"^{'/'.join([c.word, *map(analysis, c.readings)])}$" for c in cohorts)


def result(grammar, stream, *arguments, **options):
    grammar.apply_stream(io.BytesIO(stream), sink := io.BytesIO(), *arguments, **options)
    return sink.getvalue()


def case(rng):
    cases, rules = random_case(rng)
    is_apertium, cohorts = rng.random() < 0.5, cases.cohorts(rng.choice([1, 5, 20]))
    if is_apertium:
        text = damaged(rng, apertium_stream(cohorts), APERTIUM_WORDS)
    else:
        text = damaged(rng, stream_of(cohorts).decode(), CG_WORDS)
    stream = text.encode("utf-8", "surrogateescape")

    unchanged = result(Grammar(""), stream, apertium=is_apertium)
    marks = rb"\\.|(\$)" if is_apertium else rb'(?m)^("<[^ \t\r\n\xa0]*>")$'
    if b"STREAMCMD" not in stream and b"\xef\xbb\xbf" not in stream:
        before, after = (filter(None, re.findall(marks, own)) for own in (stream, unchanged))
        assert set(before) <= set(after), stream
        assert unchanged.count(b"text") >= stream.count(b"\ntext\n"), stream

    grammar, arguments = Grammar(rules, read=read), (rng.random() < 0.3, random_settings(rng))
    layout = {name: rng.random() < 0.3 for name in LAYOUTS[is_apertium]}
    whole = result(grammar, stream, *arguments, apertium=is_apertium, **layout)
    with (
        mock.patch.object(streams, "_CHUNK_BYTES", rng.choice([7, 50, 200]) + len(stream) // 50),
        mock.patch.object(engine, "MOST_REMEMBERED", rng.choice([20, 1000])),
    ):
        try:
            cut = result(grammar, stream, *arguments, apertium=is_apertium, **layout)
        except NltkExtError as error:
            raise AssertionError(f"only in pieces: {stream}") from error
    # Earlier windows are read again as they were written, and what they forgot is not kept.
    assert cut == whole or grammar.engine.span(arguments[1]), (rules, stream)


if __name__ == "__main__":
    main(case, __doc__)

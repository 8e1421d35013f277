"""Input past each of the engine's limits is refused, with little memory; and Ctrl-C stops a run."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from nltk_ext import NltkExtError
from nltk_ext.cg import Cohort, Grammar, Reading, Settings
from nltk_ext.cg.syntax import patterns
from tests.helpers.processes import on_posix

MEMORY_CAP = 1500 << 20  # of which the libraries take about half
WORDS = [Cohort("w", [Reading("w", "a"), Reading("w", "b")])] * 40
HEAD = b'"<w>"\n'


def each_from_the_last(first, statement, count):
    return first + "".join(statement.format(i + 1, i) for i in range(count))


def stream(data, **options):
    Grammar("").apply_stream(io.BytesIO(data), io.BytesIO(), **options)


def search(pattern, word):
    Grammar(f"REMOVE ({pattern}) ;").apply([Cohort("w", [Reading(word, "a")])])


def nested_reading(depth):
    reading = None
    for _ in range(depth):
        reading = Reading("w", "a", reading)


LONG_LIST = f"LIST S0 = {' '.join(f't{i}' for i in range(5000))} ; "
WRITTEN_OUT = "sets, templates and sections written out"
CASES = {
    "a long tag": (lambda: Grammar(f"LIST A = {'a' * 10**6} ;"), "10,000 characters"),
    "a long position": (lambda: Grammar(f"SELECT (a) ({'C' * 10**6}/x (a)) ;"), "a position"),
    "nested tests": (lambda: Grammar("SELECT (a) " + "(" * 10**6), "50 deep"),
    "nested files": (
        lambda: Grammar("INCLUDE a ;", read=lambda path: f"INCLUDE {path}a ;"),
        "50 deep",
    ),
    "nested templates": (
        lambda: Grammar(
            each_from_the_last("TEMPLATE 0 = 1 (a) ;", "TEMPLATE {} = T:{} ;", 2000)
            + "SELECT (a) (T:2000) ;"
        ),
        "100 deep",
    ),
    "nested sets": (
        lambda: Grammar(
            each_from_the_last("LIST S0 = a ;", "SET S{} = S{} + (b) ;", 2000)
            + "SELECT (a) (1f S2000) ;"
        ),
        "200 deep",
    ),
    "nested $$": (
        lambda: Grammar(
            each_from_the_last("LIST S0 = a ;", "SET S{} = S{} + (b) ;", 2000) + "SELECT $$S2000 ;"
        ),
        "50 deep",
    ),
    "sets that double": (
        lambda: Grammar(
            each_from_the_last("LIST L = a ; SET S0 = $$L ;", "SET S{0} = S{1} + S{1} ;", 60)
            + "SELECT S60 ;"
        ),
        WRITTEN_OUT,
    ),
    "lists that pile up": (
        lambda: Grammar(each_from_the_last(LONG_LIST, "SET S{} = S{} + S0 OR S0 ;", 5000)),
        WRITTEN_OUT,
    ),
    "templates that double": (
        lambda: Grammar(
            each_from_the_last("TEMPLATE 0 = 1 (a) ;", "TEMPLATE {0} = T:{1} LINK T:{1} ;", 60)
            + "SELECT (a) (T:60) ;"
        ),
        WRITTEN_OUT,
    ),
    "sections": (lambda: Grammar("SECTION\n" * 10_000 + "SELECT (a) ;"), WRITTEN_OUT),
    "listed sections": (lambda: Settings(range(1, 10**12)), "1,000 sections"),
    "bindings": (
        lambda: Grammar(
            "LIST A = a ; SET B = A OR (b) + (c) ; SELECT (a) "
            + "".join(f"(1 &&{i}:B)" for i in range(2000))
            + ";"
        ),
        "1,000 lists",
    ),
    "repeats in a regex": (lambda: search('"((a{999}){999}){999}"r', "a"), "100,000 characters"),
    "a regex that calls itself": (lambda: search('"(?R)"r', "a"), "itself"),
    "repeated groups": (lambda: search(r'"(a|aa|a?a)+(\\1)b"r', "a" * 200 + "cb"), "never ends"),
    "many repeats": (lambda: search(rf'"{".*a" * 12}(.)\\1x"r', "a" * 99 + "bx"), "never ends"),
    "a varstring that doubles": (
        lambda: Grammar('SECTION\nSUBSTITUTE ITERATE ("[^<]+"r) ("$1$1"v) ("([^<]+)"r) ;').apply(
            WORDS
        ),
        "10,000 characters",
    ),
    "a long chain": (
        lambda: Grammar(f"SELECT (a) ({'0 (a) LINK ' * 5001}0 (a)) ;").apply(WORDS),
        "5,000 steps",
    ),
    "a chain of scans": (
        lambda: Grammar(f"SELECT (a) ({'**0 (a) LINK ' * 30}NOT 0 (b)) ;").apply(WORDS),
        "for each cohort",
    ),
    "tags without end": (
        lambda: Grammar(f"SECTION\nADD ITERATE ({'x ' * 9}) (a) ;").apply(WORDS),
        "far more readings and tags|for each cohort",
    ),
    "readings": (
        lambda: stream(HEAD + b"".join(b'\t"w" %d\n' % i for i in range(10_001))),
        '"<w>" a cohort has over 10,000 readings',
    ),
    "tags": (lambda: stream(HEAD + b'\t"w"' + b" a" * 10_000), "10,000 tags"),
    "sub-readings": (lambda: stream(b"^w/" + b"w<a>+" * 10**4 + b"w$", apertium=True), "100 deep"),
    "sub-readings as objects": (lambda: nested_reading(5000), "100 deep"),
    "a line": (lambda: stream(b"a" * (17 << 20)), "16,777,216 bytes"),
    "a lexical unit": (lambda: stream(b"^" + b"a" * (17 << 20), apertium=True), "16,777,216 bytes"),
    "short lines": (lambda: stream(HEAD + b"a\n" * 10**7), "1,000,000 lines"),
    "a window": (lambda: stream(HEAD + (b"a" * 999 + b"\n") * 18_000), "a window.*16,777,216"),
}


def refusals():
    import resource

    patterns._SECONDS_FOR_A_MATCH = 0.05
    Grammar("").apply(WORDS)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for name, (job, _) in CASES.items():
        start = time.process_time()
        try:
            job()
        except NltkExtError as error:
            print(json.dumps([name, round(time.process_time() - start, 2), str(error)[:200]]))


@pytest.mark.skipif(sys.platform != "linux", reason="the cap needs RLIMIT_AS")
def test_input_past_each_limit_is_refused_under_a_memory_cap():
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    messages = {name: text for name, _, text in map(json.loads, done.stdout.splitlines())}
    for name, (_, expected) in CASES.items():
        assert re.search(expected, messages[name]), name


def test_the_number_of_rules_is_limited(monkeypatch):
    monkeypatch.setattr("nltk_ext.cg.syntax.parser.MOST_RULES", 10)
    with pytest.raises(NltkExtError, match=r"line 11.*at most 10 rules"):
        Grammar("SELECT (a) ;\n" * 11)


def test_input_at_the_limits_is_run():
    readings = [Reading("w", f"t{i} x y z") for i in range(10_000)]
    assert Grammar("REMOVE (t0) ;").apply([Cohort("w", readings)]) == [Cohort("w", readings[1:])]
    readings = [Reading("w", [f"t{i}" for i in range(9999)]), Reading("w", "a")]
    assert Grammar("SELECT (t0) ;").apply([Cohort("w", readings)]) == [Cohort("w", readings[:1])]


@on_posix
@pytest.mark.parametrize("way", ["objects", "threads", "callbacks"])
def test_ctrl_c_stops_a_long_run(way, ctrl_c, monkeypatch):
    monkeypatch.setenv("NLTK_EXT_THREADS", "2")
    last = "(VSTR:b)" if way == "callbacks" else "(b)"
    grammar = Grammar(f"SELECT (a) ({'**0 (a) LINK ' * 30}NOT 0 {last}) ;")
    grammar.apply(WORDS[:1])  # compiles
    cohorts, settings = WORDS * 500, Settings(hard_limit=100_000)
    source = io.BytesIO("\n".join(map(str, cohorts)).encode())
    main = threading.main_thread().ident
    threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT)).start()
    start = time.process_time()
    arguments = [source, io.BytesIO()] if way == "threads" else [cohorts]
    with pytest.raises(KeyboardInterrupt):
        (grammar.apply_stream if way == "threads" else grammar.apply)(*arguments, False, settings)
    assert time.process_time() - start < 10  # the limit on steps would end it far later
    assert grammar.apply(WORDS[:1]) == WORDS[:1]


@pytest.mark.parametrize("method", ["line", "tag_ids", "flush"])
def test_ctrl_c_at_any_step_of_numbering_leaves_the_grammar_right(method):
    grammar = Grammar('ADD (<x$1>v) ("<(.*)>"r) ;')

    def interrupt(frame, event, _):
        nonlocal steps
        caller = frame if frame.f_code.co_name == method else frame.f_back
        if (caller.f_code.co_name, Path(caller.f_code.co_filename).stem) != (method, "symbols"):
            return None
        if event in ("call", "line") and not (steps := steps - 1):
            raise KeyboardInterrupt
        return interrupt

    interrupts = 0
    for step in range(1, 40):
        word, steps, usual = f"w{step}", step, sys.gettrace()
        cohorts = [Cohort(word, [Reading(word, "a")])]
        sys.settrace(interrupt)
        try:
            grammar.apply(cohorts)
        except KeyboardInterrupt:
            interrupts += 1
        finally:
            sys.settrace(usual)
        assert grammar.apply(cohorts) == [Cohort(word, [Reading(word, ["a", f"<x{word}>"])])]
    assert interrupts


if __name__ == "__main__":
    refusals()

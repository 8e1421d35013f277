"""Full disks, signals, missing rights and rival processes. Installs are in test_corpora."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nltk_ext
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.core.files import drafts, replacing
from nltk_ext.core.kernels.jit import IS_PLAIN_PYTHON
from tests.helpers.processes import (
    bound_by_permissions,
    command,
    disk_full_after,
    finished,
    killed,
    on_posix,
    start,
    stopped,
)

HALF_A_SAVE = """
from nltk_ext.core.files import replacing
with replacing("out") as file:
    file.write(b"theirs")
    file.flush()
    input("writing\\n")
"""
compiles = pytest.mark.skipif(IS_PLAIN_PYTHON, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def _an_old_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").write_text("old")


def hidden():
    return list(Path().glob(".*"))


def assert_nothing_changed():
    assert (Path("out").read_text(), hidden()) == ("old", [])


def save_a_model(name):
    MultinomialNBClassifier.train([("good", "pos"), ("bad", "neg")]).save(name)


@pytest.mark.parametrize("line", ["train classifier in.csv -o out", "classify -m m in.csv -o out"])
def test_a_full_disk_leaves_the_old_file(line):
    save_a_model("m")
    Path("in.csv").write_text("text,label\n" + "good,pos\nbad,neg\n" * 100)
    assert finished(disk_full_after(100) + command(line)) == (1, "", "Error: out: File too large\n")
    assert_nothing_changed()


def test_a_full_disk_under_standard_output_is_an_error():
    save_a_model("m")
    with Path("printed").open("w") as printed:
        code = disk_full_after(2) + command("classify -m m out")
        done = finished(code, stdout=printed, PYTHONUNBUFFERED="1")
    assert done == (1, None, "Error: File too large\n")


@on_posix
def test_what_kills_leave_does_not_pile_up():
    for _ in range(3):
        with start(HALF_A_SAVE) as writer:
            writer.stdout.readline()
            killed(writer)
        assert (Path("out").read_text(), len(hidden())) == ("old", 1)
    save_a_model("out")
    assert (nltk_ext.load("out").classify("good"), hidden()) == ("pos", [])


def test_a_draft_in_use_is_left_alone():
    with start(HALF_A_SAVE) as writer:
        writer.stdout.readline()
        os.utime(*hidden(), (0, 0))
        save_a_model("out")
        assert writer.communicate("\n") == ("", "")
    assert (Path("out").read_text(), hidden()) == ("theirs", [])


def test_without_locks_only_old_drafts_are_removed(monkeypatch):
    monkeypatch.setattr(drafts, "_lock", lambda *_, **__: False)
    old, new, users = (Path(f".out.{middle}.part") for middle in ("0" * 16, "1" * 16, "mine"))
    for path in (old, new, users):
        path.touch()
    for path in (old, users):
        os.utime(path, (0, 0))
    save_a_model("out")
    assert sorted(hidden()) == [new, users]


@on_posix
def test_rival_writers_leave_one_whole_file():
    def write(number):
        with replacing("out") as file:
            file.write(bytes([number]) * 10_000)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(60)))
    content = Path("out").read_bytes()
    assert (len(content), len(set(content)), hidden()) == (10_000, 1, [])


def test_a_protected_file_is_refused_before_the_work():
    Path("out").chmod(0o444)
    done = finished(command("train lm absent.txt -o out"), prefix=bound_by_permissions())
    assert done == (1, "", "Error: out: Permission denied\n")
    assert_nothing_changed()


@pytest.mark.parametrize(
    ("number", "wait"),
    [
        (signal.SIGINT, "ask()"),
        (signal.SIGTERM, "ask()"),
        (signal.SIGINT, "ctypes.CFUNCTYPE(None)(ask)()"),  # as the compiler calls back
        (signal.SIGINT, "ThreadPoolExecutor().submit(ask).result()"),
        # Minutes in compiled code, where Python runs no handler.
        (signal.SIGINT, "Timer(0.05, ask).start(); pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"),
    ],
)
def test_a_signal_ends_a_command_quietly_wherever_it_is(number, wait):
    code = f"""
import ctypes
from concurrent.futures import ThreadPoolExecutor
from hashlib import pbkdf2_hmac
from pathlib import Path
from types import SimpleNamespace
from threading import Timer
from nltk_ext.cli import main, outputs
ask = lambda: input("waiting\\n")
@main.command()
def wait():
    with outputs.writing(Path("out")) as output:
        output.write_lines(["new"])
        {wait}
main(["wait"])
"""
    with start(code) as process:
        assert process.stdout.readline() == "waiting\n"
        assert stopped(process, number) == ""
    assert_nothing_changed()


def test_ctrl_c_from_within_leaves_no_draft_on_any_system():
    code = """
from pathlib import Path
from nltk_ext.cli import main, outputs
@main.command()
def wait():
    with outputs.writing(Path("out")) as output:
        output.write_lines(["new"])
        signal.raise_signal(signal.SIGINT)
main(["wait"])
"""
    status, _, errors = finished(code)
    assert (status != 0, errors) == (True, "")
    assert_nothing_changed()


@compiles
def test_ctrl_c_while_a_command_compiles():
    Path("g.cg3").write_text("REMOVE (a) ;")
    Path("in.cg").write_text('"<w>"\n\t"w" a\n\t"w" b\n' * 3000)
    code = "import sys; sys.stderr.isatty = lambda: True\n" + command("cg -g g.cg3 -I in.cg -O out")
    nothing_compiled = "from nltk_ext.core.kernels import store; store.FOLDER /= 'none'\n"
    with start(nothing_compiled + code) as process:
        assert process.stderr.readline().startswith("Compiling.")
        assert stopped(process, signal.SIGINT) == ""
    assert_nothing_changed()


def test_a_process_that_outlives_its_own_signal_still_ends():
    code = """
import signal
from nltk_ext.cli import signals
signal.raise_signal = lambda number: None  # as for the first process of a container
signals._end(signal.SIGINT, None)
print("alive")
"""
    assert finished(code) == (128 + signal.SIGINT, "", "")

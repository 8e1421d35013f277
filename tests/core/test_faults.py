"""Full disks, signals, missing rights and rival processes. Installs are in test_corpora."""

import os
import resource
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest

import nltk_ext
from nltk_ext.classify import MultinomialNBClassifier
from nltk_ext.core.files import drafts, replacing
from nltk_ext.core.kernels import cache as kernel_cache
from nltk_ext.core.kernels.jit import is_cached, kernel
from tests.helpers.processes import (
    bound_by_permissions,
    command,
    disk_full_after,
    finished,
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
DOUBLE = """
import sys; sys.modules["scipy"] = None  # which Numba would take its time to import
from nltk_ext.core.kernels.jit import kernel
@kernel
def double(x):
    return 2 * x
"""
compiles = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")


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


def test_what_kills_leave_does_not_pile_up():
    for _ in range(3):
        with start(HALF_A_SAVE) as writer:
            writer.stdout.readline()
            stopped(writer, signal.SIGKILL)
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


@compiles
def test_ctrl_c_while_a_command_compiles():
    Path("g.cg3").write_text("REMOVE (a) ;")
    Path("in.cg").write_text('"<w>"\n\t"w" a\n\t"w" b\n' * 3000)
    code = "import sys; sys.stderr.isatty = lambda: True\n" + command("cg -g g.cg3 -I in.cg -O out")
    with start(code, NUMBA_CACHE_DIR="cache") as process:
        assert process.stderr.readline().startswith("Compiling.")
        assert stopped(process, signal.SIGINT) == ""
    assert_nothing_changed()


def double(x):
    return 2 * x


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    kernel_cache.tell_once.cache_clear()
    return tmp_path / "cache"


def cache_hits(*arguments):
    compiled = kernel(double)
    assert [compiled(x) for x in arguments] == [2 * x for x in arguments]
    return len(compiled.stats.cache_hits)


@compiles
def test_a_damaged_kernel_is_compiled_again(cache):
    assert (is_cached(double), cache_hits(1), is_cached(double)) == (False, 0, True)
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"\xff" * 8 + whole[middle + 8 :]):
        file.write_bytes(damaged)
        assert (cache_hits(1), cache_hits(1)) == (0, 1)


@compiles
def test_only_a_terminal_is_told_of_compiling_and_only_once(cache, capsys, monkeypatch):
    cache_hits(1)
    kernel_cache.tell_once.cache_clear()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert (cache_hits(1), capsys.readouterr().err) == (1, "")
    assert (cache_hits(1.5, 1j), capsys.readouterr().err.count("Compiling")) == (0, 1)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "out/cache")
    cache_hits(1)
    assert "cannot be kept (Not a directory)" in capsys.readouterr().err


@compiles
def test_two_first_runs_at_once_keep_both_their_kernels(cache):
    Path("small.py").write_text(DOUBLE)
    code = "from small import double; input('ready\\n'); print(double({}))"
    with start(code.format(2)) as one, start(code.format(0.25)) as other:
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            print(file=process.stdin, flush=True)
        assert [own.communicate() for own in (one, other)] == [("4\n", ""), ("0.5\n", "")]
    code = "from small import double; print(double(0.25), double(2), len(double.stats.cache_hits))"
    for path in (cache, *cache.iterdir()):  # as in an image that was built with its kernels
        path.chmod(0o555)
    assert finished(code, prefix=bound_by_permissions()) == (0, "0.5 4 2\n", "")


@compiles
def test_a_full_disk_under_the_cache(cache):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        hits = cache_hits(1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (hits, list(cache.iterdir())) == (0, [])


def test_a_user_with_no_home_has_no_cache(monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert (kernel(double)(2), is_cached(double)) == (4, False)
    assert list(Path().iterdir()) == [Path("out")]


def test_a_read_only_install_and_home(tmp_path):
    shutil.copytree(Path(nltk_ext.__file__).parent, "nltk_ext")
    Path("small.py").write_text(DOUBLE)
    for path in (tmp_path, *(before := sorted(tmp_path.rglob("*")))):
        path.chmod(0o555)
    code = "import small; print(small.double(2), flush=True)\n" + command("tag It works")
    unset = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "NLTK_DATA"])
    done = finished(code, prefix=bound_by_permissions(), HOME=str(tmp_path / "absent"), **unset)
    assert done == (0, "4\nIt/PRP works/VBZ\n", "")
    assert sorted(tmp_path.rglob("*")) == before


@compiles
def test_a_standard_error_that_can_only_be_written_to_does_not_stop_compiling(cache, monkeypatch):
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=len, flush=bool))
    assert kernel(double)(2) == 4


def test_a_process_that_outlives_its_own_signal_still_ends():
    code = """
import signal
from nltk_ext.cli import signals
signal.raise_signal = lambda number: None  # as for the first process of a container
signals._end(signal.SIGINT, None)
print("alive")
"""
    assert finished(code) == (128 + signal.SIGINT, "", "")

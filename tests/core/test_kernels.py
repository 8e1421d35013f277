"""Calling machine code from Python, and keeping it in files."""

import math
import shutil
import sys
import threading
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import nltk_ext
from nltk_ext.core.kernels import build, compiler, store
from nltk_ext.core.kernels.jit import IS_PLAIN_PYTHON, kernel
from tests.helpers.interpreter import python
from tests.helpers.processes import bound_by_permissions, command, finished, start

pytestmark = pytest.mark.skipif(IS_PLAIN_PYTHON, reason="nothing is compiled")

DOUBLE = """
import pathlib, sys; sys.modules["scipy"] = None  # which Numba would take its time to import
from nltk_ext.core.kernels import jit, store
store.FOLDER = pathlib.Path("compiled")
@jit.kernel
def double(x):
    return 2 * x
"""


class Pair(NamedTuple):
    values: np.ndarray
    factor: float


def double(x):
    return 2 * x


def summary(pair, is_negated, nothing):
    if len(pair.values) == 0:
        raise ValueError("no values")
    total = 0.0
    for value in pair.values.flat:
        total += value * pair.factor
    return (-total if is_negated else total), (len(pair.values), nothing is None), np.uint64(2**63)


def add_one(records):
    for record in records:
        record.second += record.first + 1


def wait_for_flag(flags):
    flags[0] = 1
    for i in range(1 << 34):
        flags[2 + i % 2] += 1
        if flags[flags[4] + 1]:  # an index that the compiler cannot know, so it reads each time
            return True
    return False


def draw():
    return np.random.random()


@pytest.fixture(autouse=True)
def compilations(monkeypatch, tmp_path):
    """The signatures that are compiled during a test, which starts with an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "FOLDER", tmp_path / "compiled")
    store.tell_once.cache_clear()
    signatures, compile_kernel = [], compiler.compile_kernel

    def noting(function, signature):
        signatures.append(signature)
        return compile_kernel(function, signature)

    monkeypatch.setattr(compiler, "compile_kernel", noting)
    return signatures


def test_each_kind_of_argument_gets_its_own_code_and_gives_pythons_result(compilations):
    table, compiled = np.arange(12).reshape(3, 4), kernel(summary)
    arrays = table, table[:, 1], table[0], table[0].astype(np.uint8), table[0] / 2
    for _ in range(2):
        for values in arrays:
            for arguments in (Pair(values, 0.5), True), (Pair(values, np.float64(3)), np.False_):
                assert compiled(*arguments, None) == summary(*arguments, None)
    assert len(compilations) == len(arrays)
    assert [type(kernel(double)(x)) for x in (1, np.int32(1), 1.0)] == [int, int, float]


def test_records_are_changed_in_place_and_other_fields_are_another_signature():
    compiled = kernel(add_one)
    for first in "i1", "i1", "i8":
        records = np.array([(1, 2), (3, 4)], np.dtype([("first", first), ("second", "i4")], True))
        compiled(records)
        assert records["second"].tolist() == [4, 8]


def test_errors_come_out_as_pythons_and_leak_no_references():
    compiled, pair = kernel(summary), Pair(np.zeros(0), 1.0)
    before = sys.getrefcount(pair), sys.getrefcount(pair.values)
    for _ in range(100):
        with pytest.raises(ValueError, match="no values"):
            compiled(pair, True, None)
    assert (sys.getrefcount(pair), sys.getrefcount(pair.values)) == before
    with pytest.raises(OverflowError):
        kernel(double)(2**64)
    with pytest.raises(TypeError, match="cannot take a list"):
        kernel(double)([1])
    with pytest.raises(TypeError, match="needs Numba's"):
        kernel(draw)()
    assert math.isnan(kernel(double)(math.nan))


def test_a_kernel_lets_other_threads_run():
    flags, results = np.zeros(5, np.int64), []
    thread = threading.Thread(target=lambda: results.append(kernel(wait_for_flag)(flags)))
    thread.start()
    while thread.is_alive() and not flags[0] + flags[2]:
        thread.join(0.001)
    flags[1] = 1
    thread.join()
    assert results == [True]


def test_a_damaged_file_is_compiled_again(compilations):
    assert (kernel(double)(1), kernel(double)(2), len(compilations)) == (2, 4, 1)
    (file,) = store.FOLDER.iterdir()
    whole = file.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"\xff" * 8 + whole[middle + 8 :]):
        file.write_bytes(damaged)
        compilations.clear()
        assert (kernel(double)(1), kernel(double)(2), len(compilations)) == (2, 4, 1)


def test_an_edit_in_another_file_is_noticed_and_the_old_code_is_removed():
    ignored = shutil.ignore_patterns("__pycache__", "compiled", "data")
    copy = Path(shutil.copytree(Path(nltk_ext.__file__).parent, "nltk_ext", ignore=ignored))
    (copy / "middle.py").write_text("from nltk_ext.constant import ANSWER")
    (copy / "caller.py").write_text(
        "from nltk_ext.core.kernels.jit import kernel\nfrom nltk_ext.middle import ANSWER\n"
        "@kernel\ndef answer(): return ANSWER"
    )
    code = "import sys; from nltk_ext.caller import answer; print(answer(), 'numba' in sys.modules)"
    results = []
    for value in (1, 1, 22):
        (copy / "constant.py").write_text(f"ANSWER = {value}")
        results.append(python(code, cwd=Path()))
    assert results == ["1 True", "1 False", "22 True"]
    assert len(list(copy.rglob("*.kernel"))) == 1


def test_only_a_terminal_is_told_of_compiling_and_only_once(capsys, monkeypatch):
    kernel(double)(1)
    store.tell_once.cache_clear()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert (kernel(double)(1), capsys.readouterr().err) == (2, "")
    kernel(double)(1.5), kernel(double)(True)
    assert capsys.readouterr().err.count("Compiling") == 1
    Path("file").touch()
    monkeypatch.setattr(store, "FOLDER", Path("file/compiled"))
    assert kernel(double)(1) == 2
    assert "cannot be kept" in capsys.readouterr().err


def test_a_standard_error_that_can_only_be_written_to_does_not_stop_compiling(monkeypatch):
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=len, flush=bool))
    assert kernel(double)(2) == 4


def test_two_first_runs_at_once_keep_both_their_files():
    Path("small.py").write_text(DOUBLE)
    code = "from small import double; input('ready\\n'); print(double({}))"
    with start(code.format(2)) as one, start(code.format(0.25)) as other:
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            print(file=process.stdin, flush=True)
        assert [own.communicate() for own in (one, other)] == [("4\n", ""), ("0.5\n", "")]
    code = "from small import *; print(double(0.25), double(2), 'numba' in sys.modules)"
    assert finished(code) == (0, "0.5 4 False\n", "")


def test_a_full_disk_leaves_no_file():
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        result = kernel(double)(1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result, list(store.FOLDER.iterdir())) == (2, [])


def test_a_read_only_install_with_no_home_runs_without_numba(tmp_path):
    finished(command("tag It works"))  # in a checkout that was edited, this compiles
    shutil.copytree(Path(nltk_ext.__file__).parent, "nltk_ext")
    for path in (tmp_path, *(before := sorted(tmp_path.rglob("*")))):
        path.chmod(0o555)
    code = "import sys; sys.modules['numba'] = None\n" + command("tag It works")
    done = finished(code, prefix=bound_by_permissions(), HOME="absent", NLTK_DATA=None)
    assert done == (0, "It/PRP works/VBZ\n", "")
    assert sorted(tmp_path.rglob("*")) == before


def test_every_kernel_has_a_signature_for_the_build():
    listed = {line.split()[0] for line in build.SIGNATURES.read_text().splitlines()}
    package = Path(nltk_ext.__file__).parent
    marked = set()
    for file in package.rglob("*.py"):
        module = ".".join(file.relative_to(package.parent).with_suffix("").parts)
        after_marks = file.read_text(encoding="utf-8").split("@kernel\ndef ")[1:]
        marked |= {f"{module}:{text.partition('(')[0]}" for text in after_marks}
    assert listed == marked
    assert all(resolve_name(name).__wrapped__ for name in listed)

"""Other processes, for the tests of what happens to one."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

on_posix = pytest.mark.skipif(
    sys.platform == "win32", reason="it needs the shell, signals, locks or permissions of POSIX"
)

# A test run in the background would hand on SIGINT as ignored.
_START = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"


def start(code, prefix=(), stdout=subprocess.PIPE, **variables):
    """Python running `code`, with pipes. A variable that is None is taken away."""
    env = {name: value for name, value in (os.environ | variables).items() if value is not None}
    command = [*prefix, sys.executable, "-c", _START + code]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=env, stdin=pipe, stdout=stdout, stderr=pipe, text=True)


def finished(code, **options):
    """The status, the output and the errors."""
    with start(code, **options) as process:
        output, errors = process.communicate(timeout=120)
    return process.returncode, output, errors


def command(line):
    """Code that runs `nltk-ext` as a whole process."""
    return f"from nltk_ext.cli import main\nmain({line.split()!r})"


def killed(process):
    """The errors of a process that gets no chance to tidy up."""
    process.kill()
    process.wait(10)
    return process.stderr.read()


def stopped(process, number=signal.SIGINT):
    """The errors of a process that the signal must end."""
    try:
        if sys.platform == "win32":
            pytest.skip("Windows cannot send a signal to one process")
        process.send_signal(number)
        assert process.wait(10) in (-number, 128 + number)
    finally:
        process.kill()
    return process.stderr.read()


def disk_full_after(size):
    """Code after which no file can grow past `size` bytes."""
    pytest.importorskip("resource")
    return (
        "import resource, sys; sys.dont_write_bytecode = True\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
    )


def bound_by_permissions():
    """A `prefix` that takes from root its right to write anywhere."""
    if sys.platform == "win32":
        pytest.skip("Windows has other permissions")
    if os.geteuid():
        return []
    if not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not on PATH")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]

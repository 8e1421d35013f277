"""The files of machine code, which are in the package and so are trusted as its source is.

A file's name has a hash of every source file that its kernel depends on, so it is never out of
date. It holds a checksum, a line with the kernel's name and signature, and the code.
"""

import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from nltk_ext.core.files import replacing
lazy from nltk_ext.core.progress import ProgressBar

FOLDER = Path(__file__).with_name("compiled")

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(
    rb"^(?:lazy )?(?:from|import) nltk_ext\.([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE
)
_CHECKSUM_SIZE = hashlib.sha256().digest_size
# What the code depends on, apart from the source. The suffix names Python's version and platform.
_SETTINGS = sysconfig.get_config_var("EXT_SUFFIX"), os.environ.get("NUMBA_BOUNDSCHECK")


def path_of(function: Callable[..., Any], signature: str) -> Path:
    """The file for one signature of a kernel."""
    variant = hashlib.sha256(repr((signature, _SETTINGS)).encode()).hexdigest()[:12]
    source = source_digest(function)
    return FOLDER / f"{function.__module__}.{function.__name__}-{source}-{variant}.kernel"


def read(function: Callable[..., Any], signature: str) -> bytes | None:
    """The code, or None if its file is missing or damaged."""
    with suppress(OSError):
        data = path_of(function, signature).read_bytes()
        if hashlib.sha256(data[_CHECKSUM_SIZE:]).digest() == data[:_CHECKSUM_SIZE]:
            return data[_CHECKSUM_SIZE:].partition(b"\n")[2]
    return None


def write(function: Callable[..., Any], signature: str, code: bytes) -> None:
    """Keep the code if the folder can be written, and remove that of the kernel's older sources."""
    path = path_of(function, signature)
    name, source, _ = path.name.split("-")
    content = f"{function.__module__}:{function.__name__} {signature}\n".encode() + code
    try:
        FOLDER.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(hashlib.sha256(content).digest() + content)
        for old in {*FOLDER.glob(f"{name}-*")} - {*FOLDER.glob(f"{name}-{source}-*")}:
            old.unlink(missing_ok=True)
    except OSError as error:
        tell_once(f"The compiled code cannot be kept ({error.strerror}), so each run compiles it.")


def contents() -> set[str]:
    """The line with the kernel's name and signature from each file."""
    files = (path.read_bytes()[_CHECKSUM_SIZE:] for path in FOLDER.glob("*.kernel"))
    return {data.partition(b"\n")[0].decode() for data in files}


@cache
def tell_once(line: str) -> None:
    """Explain a wait on standard error, once in a run, and only if that is a terminal."""
    if getattr(sys.stderr, "isatty", bool)():  # it may be None, or only pass text to a log
        ProgressBar.write(line, sys.stderr)  # above any progress bar


@cache
def source_digest(function: Callable[..., Any]) -> str:
    """A hash of a function's source file and of all the package's files that it imports."""
    digests: dict[Path, bytes] = {}
    pending = [Path(function.__code__.co_filename)]
    while pending:
        if (file := pending.pop()) not in digests:
            digests[file], imported = _digest_and_imports(file)
            pending += imported
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:12]


@cache
def _digest_and_imports(file: Path) -> tuple[bytes, list[Path]]:
    source = file.read_bytes()
    imported = [
        *_files_of(_PACKAGE.joinpath(*name.decode().split(".")), members.decode())
        for name, members in _IMPORT.findall(source)
    ]
    return hashlib.sha256(source).digest(), imported


def _files_of(module: Path, members: str) -> list[Path]:
    """The files that `from module import members` takes its names from."""
    if not module.is_dir():
        return [module.with_suffix(".py")]
    files = [module / f"{member}.py" for member in re.findall(r"\w+", members)]
    return files if files and all(map(Path.exists, files)) else list(module.rglob("*.py"))

"""Numba kernels whose cache on disk can never be stale. Only `kernel` imports Numba."""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from nltk_ext.core.kernels.cache import KernelFiles

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Tuple = TypeVar("_Tuple")
_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(
    rb"^\s*(?:from|import) nltk_ext\.([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE
)

_lock = threading.RLock()
_untaught: list[Callable[[Any], object]] = [
    lambda compiler: compiler.compile_as_reference(by_reference)
]


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls: on first use, then cached on disk."""
    with _lock:
        compiler = _compiler()
        while _untaught:
            _untaught.pop()(compiler)
        return cast(_Function, compiler.cached(function, _kept(function)))


def is_cached(function: Callable[..., Any]) -> bool:
    """Whether `kernel(function)` seems to have been compiled before, without asking Numba."""
    return _kept(function).exist()


def _kept(function: Callable[..., Any]) -> KernelFiles:
    return KernelFiles(function, source_digest(Path(function.__code__.co_filename)))


def inlined(function: _Function) -> _Function:
    """Let kernels call a function. It becomes part of each, and of its cache."""
    teach(lambda compiler: compiler.add_part(function, is_inlined=True))
    return function


def called(function: _Function) -> _Function:
    """As `inlined`, for a long function with several callers, which share one copy of it."""
    teach(lambda compiler: compiler.add_part(function, is_inlined=False))
    return function


def by_reference(fields: _Tuple) -> _Tuple:
    """In a kernel, a stand-in for a large NamedTuple, valid until that kernel returns.

    It is passed as one pointer. Numba passes each array of a tuple as seven numbers, which with
    dozens of arrays makes calls slow and compiling several times slower.
    """
    return fields


def teach(lesson: Callable[[Any], object]) -> None:
    """Call `lesson` with the module `core.compiler`, as soon as there is a kernel."""
    with _lock:
        if _compiler.cache_info().currsize:
            lesson(_compiler())
        else:
            _untaught.append(lesson)


@cache
def _compiler() -> Any:
    from nltk_ext.core.kernels import compiler

    return compiler


@cache
def source_digest(path: Path) -> str:
    """A hash of a source file and of all the package's files that it imports, at any depth."""
    sources: dict[Path, bytes] = {}
    pending = [path]
    while pending:
        if (file := pending.pop()) not in sources:
            sources[file] = file.read_bytes()
            for name, members in _IMPORT.findall(sources[file]):
                pending += _files_of(_PACKAGE.joinpath(*name.decode().split(".")), members.decode())
    return hashlib.sha256(b"".join(sorted(sources.values()))).hexdigest()[:16]


def _files_of(module: Path, members: str) -> list[Path]:
    """The files that `from module import members` takes its names from."""
    if not module.is_dir():
        return [module.with_suffix(".py")]
    files = [module / f"{member}.py" for member in re.findall(r"\w+", members)]
    return files if files and all(map(Path.exists, files)) else list(module.rglob("*.py"))

"""Decorators that have Numba compile a loop. Such a compiled function is called a kernel.

A kernel's machine code is kept on disk under a hash of every source file that it depends on, so it
is never out of date. Numba is slow to import, so nothing imports it before `kernel` is called.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from nltk_ext.core.kernels.cache import KernelFiles
lazy from nltk_ext.core.kernels import compiler

_PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(
    rb"^(?:lazy )?(?:from|import) nltk_ext\.([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE
)

_lock = threading.RLock()
_pending_registrations: list[Callable[[Any], object]] = [
    lambda compiler: compiler.compile_as_reference(by_reference)
]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. That happens on its first call on each machine."""
    with _lock:
        compiler = _compiler()
        while _pending_registrations:
            _pending_registrations.pop()(compiler)
        return cast(Function, compiler.compile_kernel(function, _cache_files(function)))


def for_types_of(compiled: Any, *arguments: Any) -> Any:
    """A kernel's code for arguments of just these types, which are then never checked.

    That saves a microsecond a call, which matters only where a call is as short as that.
    """
    if not hasattr(compiled, "typeof_pyval"):  # NUMBA_DISABLE_JIT is set
        return compiled
    return compiled.compile(tuple(map(compiled.typeof_pyval, arguments)))


def is_cached(function: Callable[..., Any]) -> bool:
    """Whether `kernel(function)` seems to have been compiled before, without asking Numba."""
    return _cache_files(function).exist()


def _cache_files(function: Callable[..., Any]) -> KernelFiles:
    return KernelFiles(function, source_digest(Path(function.__code__.co_filename)))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function, whose code is copied into each. In Python it is unchanged."""
    register(lambda compiler: compiler.add_helper(function, is_inlined=True))
    return function


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, for a long function with several callers, which share one copy of it."""
    register(lambda compiler: compiler.add_helper(function, is_inlined=False))
    return function


def by_reference[Tuple](fields: Tuple) -> Tuple:
    """In a kernel, a stand-in for a large NamedTuple, valid until that kernel returns.

    It is passed as one pointer. Numba passes each array of a tuple as seven numbers, which with
    dozens of arrays makes calls slow and compiling several times slower.
    """
    return fields


def register(registration: Callable[[Any], object]) -> None:
    """Tell Numba about a function: now if Numba is imported, or else before the first kernel.

    :param registration: is called with the module `kernels.compiler`.
    """
    with _lock:
        if _compiler.cache_info().currsize:
            registration(_compiler())
        else:
            _pending_registrations.append(registration)


@cache
def _compiler() -> Any:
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

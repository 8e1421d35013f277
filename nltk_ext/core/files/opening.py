"""Opening the files that users name, with one rule for packing, devices and overwriting.

An output is packed if its name ends in .gz, .bz2 or .xz. An input is unpacked if its first bytes
are those of one of the three, so that a pipe can be packed too. During a command, a file that is
to be written cannot be opened for reading, and so no input is ever replaced.
"""

import bz2
import gzip
import lzma
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, NamedTuple

from nltk_ext.core.errors import DataFileError, InvalidValueError
from nltk_ext.core.files.drafts import StrPath, check_writable, replacing

type Source = StrPath | IO[Any]


class _Packing(NamedTuple):
    signature: bytes  # a regular expression
    open: Callable[[Any, Any], Any]


_PACKINGS = {
    # Without a name or a time in it, the same content always packs to the same bytes.
    ".gz": _Packing(rb"\x1f\x8b", lambda file, mode: gzip.GzipFile("", mode, 4, file, mtime=0)),
    ".bz2": _Packing(rb"BZh\d(1AY&SY|\x17rE8P\x90)", bz2.BZ2File),
    ".xz": _Packing(rb"\xfd7zXZ\x00", lzma.LZMAFile),
}
_PIECE = 1 << 24  # bytes
_MOST_UNPACKED = 100  # times the packed size, beyond the first piece; real files are under 10
_MOST_LINKS = 40

# The running command's outputs: the name of each, by the identity of its file.
_outputs: ContextVar[dict[object, str] | None] = ContextVar("outputs", default=None)


def is_path(source: object) -> bool:
    """Whether `source` is a file's name, and not an open file."""
    return isinstance(source, str | os.PathLike)


def name_of(source: Source) -> str:
    """What a message calls `source`."""
    name: Any = source if is_path(source) else getattr(source, "name", None)
    if source is getattr(sys.stdin, "buffer", None):
        return "standard input"
    return str(os.fspath(name)) if is_path(name) else "the input"


def format_suffix(name: StrPath | None) -> str:
    """The ending that tells a file's format.

    >>> format_suffix("Brown.ARPA.gz")
    '.arpa'
    """
    path = Path(os.fspath(name or "").lower())
    return (path.with_suffix("") if path.suffix in _PACKINGS else path).suffix


@contextmanager
def open_input(source: Source, error: type[Exception] = DataFileError) -> Iterator[Any]:
    """The unpacked bytes of a path or of an open binary file, which is left open.

    :param error: what to raise if packed data is damaged.
    """
    with ExitStack() as stack:
        file: Any = stack.enter_context(open(source, "rb")) if is_path(source) else source  # type: ignore[arg-type] # noqa: PTH123
        check_not_output(source)
        start = _first_bytes(file)
        packing = next((p for p in _PACKINGS.values() if re.match(p.signature, start)), None)
        if packing is None:
            yield file
            return
        try:
            yield stack.enter_context(packing.open(file, "rb"))
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as cause:
            if getattr(cause, "errno", None):  # the system's own errors say enough
                raise
            message = f"it cannot be unpacked, as it is cut short or damaged ({cause})"
            raise error(f"{name_of(source)}: {message}") from cause


def _first_bytes(file: Any) -> bytes:
    """The start of a file, which is still to be read."""
    if hasattr(file, "peek"):
        return bytes(file.peek(16))
    if not getattr(file, "seekable", bool)():
        return b""
    start: bytes = file.read(16)
    file.seek(-len(start), os.SEEK_CUR)
    return start


def read_pieces(
    file: Any, path: StrPath, error: type[Exception], size: int = _PIECE
) -> Iterator[bytes]:
    """All that is left of what `open_input` made of `path`, unless it unpacks without end."""
    is_pipe, done = not Path(path).stat().st_size, 0
    while piece := file.read(size):
        done += len(piece)
        packed_size = done if is_pipe else os.lseek(file.fileno(), 0, os.SEEK_CUR)  # so far
        if done > _PIECE + _MOST_UNPACKED * packed_size:
            cause = f"it unpacks to over {_MOST_UNPACKED} times its size; unpack it first"
            raise error(f"cannot load {os.fspath(path)}: {cause}")
        yield piece


@contextmanager
def open_output(path: StrPath) -> Iterator[Any]:
    """A binary file to write. It replaces `path` only if the block ends without an error.

    A device, a pipe or a descriptor such as /dev/stdout is written in place.
    """
    with ExitStack() as stack:
        file = stack.enter_context(_destination(Path(path)))
        packing = _PACKINGS.get(Path(path).suffix.lower())
        yield stack.enter_context(packing.open(file, "wb")) if packing else file


def _destination(path: Path) -> AbstractContextManager[Any]:
    if (descriptor := descriptor_of(path)) is not None:
        # To open it again by name would empty a file that the shell is appending to.
        return open(descriptor, "wb", closefd=False)
    return path.open("wb") if _is_device(path) else replacing(path)


def descriptor_of(path: Path) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 leads to."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _is_device(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def protecting_inputs(standard_output: IO[Any] | None) -> Iterator[None]:
    """The run of a command, in which `declare_output` must come before any input is opened."""
    identity = identity_of(standard_output)
    token = _outputs.set({identity: "standard output"} if identity else {})
    try:
        yield
    finally:
        _outputs.reset(token)


def declare_output(path: Path) -> None:
    """Refuse, before any work, a place that cannot be written. From now on it cannot be read."""
    if descriptor_of(path) is None and not _is_device(path):
        if not path.parent.is_dir():
            raise InvalidValueError(f"cannot write {path}: there is no folder {path.parent}")
        check_writable(path)
    outputs = _outputs.get()
    if outputs is not None and not _is_device(path):
        if (real := os.path.realpath(path)) in outputs:
            raise InvalidValueError(f"two outputs, {outputs[real]} and {path}, are the same file")
        outputs[real] = outputs[identity_of(path) or real] = str(path)


def check_not_output(source: Source) -> None:
    """Refuse to read a file that the running command is going to write."""
    if (outputs := _outputs.get()) and (output := outputs.get(identity_of(source))):
        raise InvalidValueError(
            f"{name_of(source)} is an input, so it cannot also be the output ({output})"
        )


def identity_of(file: Any) -> tuple[int, int] | None:
    """What a regular file has in common with all its other names, links and descriptors."""
    with suppress(AttributeError, OSError, ValueError):  # it is missing, or only in memory
        status = os.stat(file if is_path(file) else file.fileno())  # noqa: PTH116
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None

"""Writing a file so that a failure leaves the old one whole, and nothing beside it for long.

The work is done in a hidden draft, which its writer keeps locked. The system drops the lock of a
process that is killed, so the next writer can tell an abandoned draft from one in use.
"""

import errno
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nltk_ext.core.errors import InvalidValueError

if sys.platform != "win32":
    import fcntl

type StrPath = str | os.PathLike[str]

_ABANDONED_AFTER_SECONDS = 24 * 3600  # where there are no locks
_own_drafts: dict[Path, BinaryIO | None] = {}  # each with its file, once that is open


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block ends without an error."""
    target = Path(os.path.realpath(path))  # write through a symbolic link, as open() would
    check_writable(path)
    try:
        with _draft_of(target) as (draft, file):
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(target)
    except OSError as error:
        if error.errno and str(error.filename or ".part").endswith(".part"):  # name what was asked
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


def check_writable(path: StrPath) -> None:
    """Refuse to replace what is not a file, or what its owner has protected."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InvalidValueError(f"cannot write {os.fspath(path)}: it is not a regular file")
    if any(place.exists() and not os.access(place, os.W_OK) for place in (target, target.parent)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))


@contextmanager
def scratch_folder(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, since a rename cannot cross file systems."""
    with _draft_of(target) as (draft, _):
        _folder_of(draft).mkdir(0o700)
        yield _folder_of(draft)


def remove_abandoned_drafts(target: Path) -> None:
    """Remove what killed writers of `target` have left."""
    is_draft = re.compile(rf"{re.escape(_prefix(target))}[0-9a-f]{{16}}\.part").fullmatch
    with suppress(OSError):
        for name in filter(is_draft, os.listdir(target.parent)):  # noqa: PTH208 (far quicker)
            draft = target.with_name(name)
            with suppress(OSError), draft.open("r+b") as file:
                age = time.time() - draft.stat().st_mtime
                if _lock(file.fileno(), waits=False) or age > _ABANDONED_AFTER_SECONDS:
                    if sys.platform == "win32":
                        file.close()
                    _remove(draft)


def remove_own_drafts() -> None:
    """For a process that must end without leaving its `with` blocks."""
    for draft, file in list(_own_drafts.items()):
        if sys.platform == "win32" and file and not file.closed:
            os.close(file.fileno())  # an open file cannot be removed there
        _remove(draft)


@contextmanager
def _draft_of(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    remove_abandoned_drafts(target)
    while True:
        draft = target.with_name(f"{_prefix(target)}{secrets.token_hex(8)}.part")
        with ExitStack() as stack:
            stack.callback(_remove, draft)
            _own_drafts[draft] = None
            file = _own_drafts[draft] = stack.enter_context(draft.open("xb"))
            if _lock(file.fileno(), waits=True):
                stack.callback(os.close, os.dup(file.fileno()))  # the lock outlasts `file`
            if draft.exists():  # until it was locked, another writer could take it for abandoned
                yield draft, file
                return


def _lock(descriptor: int, waits: bool) -> bool:
    """Whether there are locks here. Raises BlockingIOError if another has this one."""
    if sys.platform != "win32":
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            return True
        except BlockingIOError:
            raise
        except OSError:
            pass
    return False


def _prefix(target: Path) -> str:
    return f".{target.name[:50]}."  # short enough for any file system


def _folder_of(draft: Path) -> Path:
    return draft.with_suffix(".parts")


def _remove(draft: Path) -> None:
    shutil.rmtree(_folder_of(draft), ignore_errors=True)
    with suppress(OSError):
        if not _folder_of(draft).exists():  # or else the next writer must find it
            draft.unlink()
    _own_drafts.pop(draft, None)

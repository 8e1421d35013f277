"""Compiled kernels on disk. If the folder or a file is unusable, the kernel is compiled again."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

lazy from platformdirs import user_cache_path

from nltk_ext.core.files import replacing
lazy from nltk_ext.core.progress import ProgressBar

_CHECKSUM_SIZE = hashlib.sha256().digest_size


def cache_folder() -> Path | None:
    """Where compiled kernels are kept; None for a user who has no home."""
    # Numba's default is inside the package. pip leaves those files behind on uninstalling, and
    # their folder then hides the next editable install.

    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen)
    with suppress(RuntimeError):
        if (folder := user_cache_path("nltk-ext", appauthor=False)).is_absolute():
            return folder
    return None


class KernelFiles:
    """A file with a checksum for each `variant` of a kernel: its argument types and machine.

    Numba's own cache has no checksums, and numbers the variants in an index, so that two processes
    can give one number to different code.
    """

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        self._folder = cache_folder()
        self._name = f"{function.__module__}.{function.__name__}-{digest}"

    def exist(self) -> bool:
        """Whether some variant has been kept."""
        with suppress(OSError):
            return bool(self._folder and any(self._folder.glob(f"{self._name}-*.nbc")))
        return False

    def read(self, variant: str) -> bytes | None:
        """The code that was kept for `variant`, or None if it is missing or damaged."""
        with suppress(OSError):
            data = self._path(variant).read_bytes()
            if hashlib.sha256(data[_CHECKSUM_SIZE:]).digest() == data[:_CHECKSUM_SIZE]:
                return data[_CHECKSUM_SIZE:]
        return None

    def write(self, variant: str, code: bytes) -> None:
        """Keep `code`, if that can be done."""
        try:
            path = self._path(variant)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(hashlib.sha256(code).digest() + code)
        except OSError as error:
            tell_once(
                f"The compiled code cannot be kept ({error.strerror}), so each run compiles it. "
                "Set NUMBA_CACHE_DIR to a folder that can be written."
            )

    def _path(self, variant: str) -> Path:
        if self._folder is None:
            raise FileNotFoundError(None, "there is no home folder")
        suffix = hashlib.sha256(variant.encode()).hexdigest()[:16]
        return self._folder / f"{self._name}-{suffix}.nbc"


@cache
def tell_once(line: str) -> None:
    """Explain a wait on standard error, once in a run, and only if that is a terminal."""
    if getattr(sys.stderr, "isatty", bool)():  # it may be None, or only pass text to a log
        ProgressBar.write(line, sys.stderr)  # above any progress bar

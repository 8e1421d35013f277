"""Noticing that a pipe has paused, so that what it has sent can be answered."""

import select
import sys
import time
from typing import Any

if sys.platform == "win32":
    import _winapi
    import msvcrt

_POLL_SECONDS = 0.002


def is_silent(file: Any, seconds: float) -> bool:
    """Whether a pipe or a terminal stays open for so long, and sends nothing."""
    try:
        if sys.platform == "win32":  # where `select` can only wait for sockets
            return bool(file.isatty()) or _is_silent_on_windows(file, seconds)
        return not select.select([file], [], [], seconds)[0]
    except AttributeError, OSError, TypeError, ValueError:  # it has ended, or is no pipe
        return False


if sys.platform == "win32":

    def _is_silent_on_windows(pipe: Any, seconds: float) -> bool:
        handle, deadline = msvcrt.get_osfhandle(pipe.fileno()), time.monotonic() + seconds
        while not _winapi.PeekNamedPipe(handle)[0]:  # the number of bytes that are waiting
            if time.monotonic() > deadline:
                return True
            time.sleep(_POLL_SECONDS)
        return False

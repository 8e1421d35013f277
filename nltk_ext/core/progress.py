"""Progress bars: on standard error, and only where a person is watching."""

import sys
import threading
from typing import NoReturn

from tqdm import tqdm


class ProgressBar(tqdm):  # type: ignore[type-arg]
    """tqdm's usual lock is for several processes, and starts a helper process to look after it."""


ProgressBar.set_lock(threading.RLock())


def progress_bar(description: str, total: float) -> tqdm[NoReturn]:
    """A bar that is cleared when it closes."""
    return ProgressBar(
        desc=description,
        total=total,
        file=sys.stderr,
        disable=None,  # off unless the stream is a terminal
        leave=False,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    )

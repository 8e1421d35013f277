"""Progress bars: on standard error, and only where a person is watching."""

import sys
from typing import NoReturn

from tqdm import tqdm


def progress_bar(description: str, total: float) -> tqdm[NoReturn]:
    """A bar that is cleared when it closes."""
    return tqdm(
        desc=description,
        total=total,
        file=sys.stderr,
        disable=None,  # off unless the stream is a terminal
        leave=False,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    )

"""A progress bar for work on many n-grams."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nltk_ext.core.progress import progress_bar

_FEWEST = 1 << 19  # n-grams that take long enough to need one


@contextmanager
def progress_if_large(
    description: str, ngrams: int, fewest: int = _FEWEST
) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each further number of n-grams that are done."""
    if ngrams <= fewest:
        yield lambda _: None
        return
    with progress_bar(description, ngrams) as bar:
        yield bar.update

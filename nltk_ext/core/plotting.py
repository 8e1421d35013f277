"""What all plots share. Nothing imports matplotlib until a plot is asked for."""

from collections.abc import Iterable, Sequence
from typing import Any

from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.extras import import_extra
from nltk_ext.core.table import one_line

Axes = Any  # matplotlib's

_LONGEST_NAME = 40
_AS_TEXT = {"parse_math": False, "usetex": False}


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """`ax`, or those of a new figure of `size` inches."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot", "a plot")
        return pyplot.subplots(figsize=size, layout="constrained")[1]
    if not hasattr(ax, "plot"):
        raise InvalidTypeError(f"ax must be matplotlib Axes, not {describe(ax)}")
    return ax


def short_name(name: object) -> str:
    """A label or a model's name, on one short line."""
    text = one_line(name)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def name_ticks(axis: Any, names: Iterable[object], **style: Any) -> None:
    """Put the names at 0, 1, 2 and so on. One with dollar signs stays text."""
    texts = list(map(short_name, names))
    axis.set_ticks(range(len(texts)), texts, **_AS_TEXT, **style)


def legend(ax: Axes, lines: Sequence[Any], names: Iterable[object]) -> None:
    """A legend in which each name stays text."""
    for text in ax.legend(lines, list(map(short_name, names))).get_texts():
        text.set(**_AS_TEXT)

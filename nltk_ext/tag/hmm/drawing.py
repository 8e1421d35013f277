"""Drawing a trellis, with a column for each word and a row for each state."""

import math
from collections.abc import Sequence
from typing import Any

from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.plotting import Axes, axes, name_ticks
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.tokens import as_text

_MOST_STATES = 2000  # more could not be read, and take minutes to draw
_BEST, _OTHER = "#0072b2", "#aaaaaa"


def draw_trellis(ax: Axes, rows: Sequence[Any]) -> Axes:
    """Show each `TrellisRow` as its δ, with a line to the state that it came from."""
    if not 0 < len(rows) <= _MOST_STATES:
        raise InvalidValueError(
            f"a plot can show from 1 to {_MOST_STATES:,} states, but the trellis has {len(rows):,}"
        )
    heights = Vocabulary[str].of([rows[0].previous, *(row.state for row in rows)])
    words = {-1: "", **{row.position: as_text([row.word]) for row in rows}}
    ax = axes(ax, (min(1.05 * len(words) + 1, 40), min(0.5 * len(heights) + 1.2, 30)))
    _draw_state(ax, 0, 0, "1", is_best=True)
    for row in rows:
        x, y, is_best = row.position + 1, heights[row.state], bool(row.on_best_path)
        if is_best or row.log_delta > -math.inf:
            style = {"color": _BEST, "lw": 2.5, "zorder": 2} if is_best else {"color": _OTHER}
            ax.plot([x - 1, x], [heights[row.previous], y], **{"lw": 1, "zorder": 1, **style})
        is_tiny = not row.delta and row.log_delta > -math.inf
        _draw_state(ax, x, y, f"2^{row.log_delta:.0f}" if is_tiny else f"{row.delta:.3g}", is_best)
    name_ticks(ax.xaxis, words.values())
    name_ticks(ax.yaxis, heights)
    ax.set(xlim=(-0.5, len(words) - 0.4), ylim=(len(heights) - 0.5, -0.5))
    ax.set(ylabel="state", title="δ of each state, and the best path")
    return ax


def _draw_state(ax: Axes, x: int, y: int, text: str, is_best: bool) -> None:
    box = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": _BEST if is_best else _OTHER}
    ax.text(x, y, text, ha="center", va="center", size=8, bbox=box, zorder=3)

"""Drawing a confusion matrix."""

from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.extras import import_extra
from nltk_ext.core.plotting import Axes, axes, name_ticks

_MAX_LABELS_WITH_COUNTS = 30  # with more labels, the counts would not fit in their cells


def draw_confusions(ax: Axes, names: list[Any], counts: Ints, support: Ints, title: str) -> Axes:
    """Shade each cell by its share of the row, on a square-root scale so that rare errors show.

    `counts` may have one more column than there are `names`, for all the other labels.
    """
    side = min(max(0.42 * len(names) + 1.6, 4.0), 14.0)
    ax = axes(ax, (side + 1.2, side))
    shares = counts / np.maximum(support, 1)[:, np.newaxis]
    scale = import_extra("matplotlib.colors", "plot", "a plot").PowerNorm(0.5, 0, 1)
    image = ax.imshow(shares, cmap="Blues", norm=scale)
    ticks = [0, 0.01, 0.1, 0.25, 0.5, 1]
    ax.figure.colorbar(image, ax=ax, label="share of the row", ticks=ticks, shrink=0.8)
    if len(names) <= _MAX_LABELS_WITH_COUNTS:
        size = 10 if len(names) <= 5 else 7
        for (row, column), count in np.ndenumerate(counts):
            if count:
                colour = "white" if shares[row, column] > 0.4 else "black"
                ax.text(column, row, count, ha="center", va="center", color=colour, size=size)
    columns = [*names, "(others)"][: counts.shape[1]]
    name_ticks(ax.xaxis, columns, rotation=45, ha="right", rotation_mode="anchor")
    name_ticks(ax.yaxis, names)
    ax.set(xlabel="predicted", ylabel="gold", title=title)
    return ax

"""The book's look, and the plots that more than one chapter, or the audit report, draws."""

import io
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from pscpred import CLASSES
from pscpred.identity import identity_matrix, similarity_groups
from pscpred.metrics import Estimate

# Okabe and Ito's colours, which stay distinct under the common forms of colour blindness.
COLOURS = dict(zip(CLASSES, ("#D55E00", "#0072B2", "#009E73", "#CC79A7"), strict=True))
MARKERS = dict(zip(CLASSES, "os^D", strict=True))
# For everything that is not a class, so that a class's colour never means anything else.
INK, GOLD, GREY, INDIGO = "#1A1A1A", "#E69F00", "#8C8C8C", "#5D3A9B"
NEUTRALS = (INK, GOLD, GREY, INDIGO)

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=NEUTRALS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "font.size": 12,
    "image.cmap": "cividis",
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.linewidth": 2,
}


def subplots(
    rows: int = 1, columns: int = 1, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """Start a figure in the book's style, narrow enough to read on a phone."""
    mpl.rcParams.update(_STYLE)
    figure = Figure((6.4, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def png(figure: Figure) -> bytes:
    """Render a figure on white, which is legible under a light or a dark page."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=120, facecolor="white", metadata={"Software": None})
    return buffer.getvalue()


def dot_plot(
    axes: Axes, series: Mapping[str, Mapping[str, Estimate]], label: str = "accuracy (%)"
) -> None:
    """Draw estimates with their intervals: one row per inner key, one colour per outer key."""
    rows = list(dict.fromkeys(row for estimates in series.values() for row in estimates))
    for number, (name, estimates) in enumerate(series.items()):
        value, low, high = np.array(list(estimates.values())).T
        nudge = 0.6 * (number - (len(series) - 1) / 2) / len(series)
        axes.errorbar(
            value,
            [rows.index(row) + nudge for row in estimates],
            xerr=np.maximum([value - low, high - value], 0),
            fmt="osD^"[number],
            color=COLOURS.get(name, NEUTRALS[number]),
            label=name,
        )
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    if len(series) > 1 and not axes.figure.legends:
        axes.figure.legend(loc="outside upper center", ncols=2)


def identity_map(axes: Axes, pairs: pd.DataFrame, classes: Any, most: int = 400) -> Any:
    """Draw every pair's identity, sorted by class and then by group; return the image.

    Of a set larger than ``most``, evenly spaced members of that order are drawn.
    """
    rank = np.array([CLASSES.index(name) for name in classes])
    order = np.lexsort((similarity_groups(pairs, len(rank)), rank))
    order = order[:: -(-len(order) // most)]
    matrix = identity_matrix(pairs, len(rank), order)
    image = axes.imshow(100 * matrix, cmap="Greys", vmin=0, vmax=100, interpolation="nearest")
    for number, name in enumerate(CLASSES):
        if (members := np.flatnonzero(rank[order] == number)).size:
            corner, side = (members[0] - 0.5,) * 2, len(members)
            frame = mpl.patches.Rectangle(
                corner, side, side, fill=False, lw=2, color=COLOURS[name], label=name, clip_on=False
            )
            axes.add_patch(frame)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    return image


def nearest_histogram(axes: Axes, identities: Mapping[str, np.ndarray]) -> None:
    """Draw, for each named set, how close its sequences come to their nearest relative."""
    axes.hist([100 * values for values in identities.values()], range(0, 101, 10))
    axes.set(xlabel="identity to the nearest relative (%; 0 if none)", ylabel="sequences")
    if len(identities) > 1:
        axes.legend(list(identities))


def confusion_map(axes: Axes, counts: pd.DataFrame) -> None:
    """Draw a confusion table, each row as percentages of its true class."""
    shares = 100 * counts.div(counts.sum(axis=1), axis=0).to_numpy()
    axes.imshow(shares, cmap="Greys", vmin=0, vmax=100)
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 55 else INK
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour)
    axes.set_xticks(range(counts.shape[1]), counts.columns, rotation=40, ha="right")
    axes.set_yticks(range(counts.shape[0]), counts.index)
    axes.set(xlabel="predicted", ylabel="true")

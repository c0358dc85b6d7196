"""The book's two interactive figures: plain HTML and JavaScript, with no server and no library."""

from collections.abc import Mapping

import pandas as pd
from IPython.display import HTML

from pscpred.pages import render
from pscpred.plots import COLOURS


def table_explorer(tables: Mapping[tuple[str, int], pd.DataFrame]) -> HTML:
    """Show 20 x 20 tables of ratios, keyed by class and distance, one at a time."""
    classes, distances = (list(dict.fromkeys(part)) for part in zip(*tables, strict=True))
    ratios = [[tables[name, d].round(2).to_numpy().tolist() for d in distances] for name in classes]
    letters = list(next(iter(tables.values())).index)
    return HTML(
        render("tables.html", classes=classes, distances=distances, letters=letters, ratios=ratios)
    )


def space_explorer(scores: pd.DataFrame, classes: pd.Series, names: pd.Series) -> HTML:
    """Plot any two columns of ``scores`` against each other, naming a domain when pointed at."""
    points = list(zip(names, classes, scores.round(2).to_numpy().tolist(), strict=True))
    return HTML(render("space.html", axes=list(scores.columns), points=points, colours=COLOURS))

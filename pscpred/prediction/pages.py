"""Self-contained pages of HTML, from the package's templates."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from pscpred.inputs import Query
from pscpred.prediction.drawing import chain_bar, legend
from pscpred.prediction.table import Prediction

MOST_DRAWN = 200  # the chains of a report


def render(template: str, **values: object) -> str:
    """Fill a template, named by its path in the package. Users' text is escaped, so stays text."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader("pscpred", "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template(template).render(values)


def reported(
    predict: Callable[[Iterator[Query]], Iterator[Prediction]],
    queries: Iterator[Query],
    file: BinaryIO,
) -> Iterator[Prediction]:
    """Yield each query's result, and then write a self-contained page that draws the first ones."""
    first, drawn, total = list(islice(queries, MOST_DRAWN)), [], 0
    for total, result in enumerate(predict(chain(first, queries)), start=1):
        if total <= MOST_DRAWN:
            drawn.append((first[total - 1].sequence, result))
        yield result
    values = {"drawn": drawn, "total": total, "chain_bar": chain_bar, "legend": legend}
    file.write(render("prediction/report.html", **values).encode(errors="replace"))

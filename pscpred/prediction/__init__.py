"""Classify any number of records with a trained model, a chunk at a time.

With ``sequence`` or ``gu``, all but the frame that :func:`predict` returns runs on NumPy alone.
"""

import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import groupby, repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from pscpred import CLASSES, InputError, InputWarning
from pscpred.alphabet import as_text, problems
from pscpred.fasta import Record
from pscpred.inputs import ProfileRecord, Query, as_queries
from pscpred.methods import method_named
from pscpred.methods.regions import Region, verdict
from pscpred.model_files import Model, bundled_model
from pscpred.prediction.table import Prediction, columns, write_table
from pscpred.prediction.workers import on_cluster, spread

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Prediction", "Region", "on_cluster", "predict", "predictions", "write_table"]
DEFAULT_METHOD = "sequence"
Answer = tuple[str, Sequence[float], Sequence[Region]]  # a label, probabilities and regions


def predict(
    sequences: Any,
    model: Model | str | None = None,
    jobs: int | None = None,
    *,
    regions: bool = False,
    domains: bool = False,
) -> "pd.DataFrame":
    """Classify sequences or records, and return the table that ``pscpred predict`` writes.

    Parameters
    ----------
    sequences
        One sequence or several, as text, or as Biopython's ``Seq`` or ``SeqRecord``; a dict of
        them by id; a column of a frame, whose index the result keeps; FASTA text; a path or an
        open file; or what ``read_fasta`` or ``read_inputs`` gives. Those with no id are numbered
        from 1.
    model
        A method's name, for its bundled model, or a model from ``train`` or ``load_model``. The
        default is ``sequence``.
    jobs
        Processes to spread the work over; -1 is one per core. By default ``sequence`` takes up to
        four for a large input; ESM-2 uses every core by itself.
    regions
        Return a row per region, not per record.
    domains
        Take each record as one domain, as in a benchmark. Otherwise the bundled ``sequence`` and
        ``esm`` split it into regions; no other model does.

    Examples
    --------
    >>> import pscpred
    >>> proteins = {"helices": "MSEELKKLAEELRKLLEEAKKLAEEGKDEEALKLLEELKKLLEKL", "gene": "ACGT"}
    >>> pscpred.predict(proteins, "gu")["class"].tolist()
    ['all-alpha', '']
    """
    import pandas as pd

    rows, counts = [], []
    for result in predictions(as_queries(sequences), model, jobs, domains=domains):
        own = result.region_rows(np.nan) if regions else [result.row(np.nan)]
        rows += own
        counts.append(len(own))
    table = pd.DataFrame(rows, columns=columns(_named_classes(model), regions))
    if isinstance(sequences, pd.Series) and as_text(sequences) is None:  # else a frame's row
        table.index = sequences.index.repeat(counts)
        table = table.rename_axis(index={"id": None})  # or it would clash with the column
    return table.astype({"start": "Int64", "end": "Int64"} if regions else {})


def predictions(
    queries: Iterable[Query],
    model: Model | str | None = None,
    jobs: int | None = None,
    *,
    domains: bool = False,
) -> Iterator[Prediction]:
    """Yield a result for each record in order, holding only a few chunks in memory."""
    model = DEFAULT_METHOD if model is None else model
    method = method_named(model.method if isinstance(model, Model) else model)
    chunks = _chunks(queries, method.chunk_residues)
    ids = array("q")  # hashes: a million ids would take 100 MB
    for rows in spread(
        partial(_predict_chunk, model, domains), chunks, jobs if method.parallel else jobs or 1
    ):
        ids.extend([hash(row.id) for row in rows])
        yield from rows
    if repeats := np.count_nonzero(np.diff(np.sort(ids)) == 0):
        message = f"{repeats:,} of the records repeat an earlier id; all are kept"
        warnings.warn(message, InputWarning, stacklevel=2)


def _named_classes(model: Model | str | None) -> tuple[str, ...]:
    """Give the classes that get a column: SCOP's four, unless a model has labels of its own."""
    if isinstance(model, Model) and not set(model.classes) <= set(CLASSES):
        return tuple(model.classes)
    return CLASSES


def _chunks(queries: Iterable[Query], residues: int) -> Iterator[list[Query]]:
    for _, alike in groupby(queries, lambda q: type(q) is Record or q.profile.source):  # type: ignore[union-attr]
        chunk, size = [], 0
        for query in alike:
            chunk.append(query)
            size += len(query.sequence) + 50  # so that empty records fill a chunk too
            if size >= residues:
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk


def _predict_chunk(chosen: Model | str, domains: bool, chunk: list[Query]) -> list[Prediction]:
    model = _model_for(chosen, chunk[0])
    causes = problems([query.sequence for query in chunk])
    usable = [query for query, cause in zip(chunk, causes, strict=True) if not cause]
    split = model.splits and not domains
    answers = iter(_answers(model, usable, split))
    classes, (shortest, longest) = _named_classes(model), model.lengths
    rows = []
    for query, cause in zip(chunk, causes, strict=True):
        label, chances, regions = ("", (), ()) if cause else next(answers)
        note, size = cause, 0 if cause else len(query.sequence)
        if split:
            size = max((r.end - r.start + 1 for r in regions if r.label in classes), default=0)
        if size > 1.25 * longest:
            note = "far longer than the training domains: it may hold several"
        elif 0 < size < 0.8 * shortest:
            note = "far shorter than the training domains"
        if isinstance(query, ProfileRecord):
            stand_in = query.consensus and "the file's consensus stands in for the query"
            alone = query.profile.no_hit and "no hit: the profile is of the query alone"
            note = "; ".join(each for each in (note, stand_in, alone) if each)
        rows.append(Prediction(query.id, label, chances, model.method, note, classes, regions))
    return rows


def _model_for(chosen: Model | str, query: Query) -> Model:
    own = method_named(chosen if isinstance(chosen, str) else chosen.method).source
    source = query.profile.source if isinstance(query, ProfileRecord) else own
    if source and not own:
        raise InputError(f"{query.id} is a profile file, which only --method xia can use")
    model = bundled_model(chosen, source) if isinstance(chosen, str) else chosen
    if model.source != source:
        given = f"a {source} profile" if isinstance(query, ProfileRecord) else "a plain sequence"
        raise InputError(f"the model is for {model.source} profiles, but {query.id} is {given}")
    return model


def _answers(model: Model, queries: list[Query], split: bool) -> list[Answer]:
    if not queries:
        return []
    given: list[Any] = [q.profile if isinstance(q, ProfileRecord) else q.sequence for q in queries]
    method: Any = method_named(model.method).with_network(model.network)
    # The number of threads changes the last digit of a sum, and the output must not show that.
    with threadpool_limits(1, "blas") if method.parallel else nullcontext():
        if split:
            return [(*verdict(regions), regions) for regions in method.regions(model, given)]
        labels, chances = method.classify(model, given)
    order = np.equal.outer(model.classes, _named_classes(model))
    rows = repeat(()) if chances is None else (chances @ order).tolist()
    return [
        (label, row, [Region(1, len(query.sequence), label, row)])
        for query, label, row in zip(queries, labels.tolist(), rows, strict=False)
    ]

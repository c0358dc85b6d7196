"""Classify any number of records with a trained model, a chunk at a time.

Nothing here imports scikit-learn or pandas up front, so one sequence is answered quickly.
"""

import os
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib.util import find_spec
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from pscpred import CLASSES, InputError, InputWarning, esm, information, kernel
from pscpred.alphabet import problems, tidy
from pscpred.describe import describe
from pscpred.fasta import Record
from pscpred.inputs import ProfileRecord
from pscpred.model_files import Model, bundled_model
from pscpred.output import spreadsheet_text, write_tsv

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("id", "class", *(f"p({name})" for name in CLASSES), "method", "note")
_CHUNK_RESIDUES = {"gu": 500_000, "sequence": 200_000, "xia": 100_000, "esm": 30_000}

Query = Record | ProfileRecord


class Prediction(NamedTuple):
    """One record's result. With no ``label``, the ``note`` says why.

    ``probabilities`` follow the order of ``CLASSES``, and are empty for a method that has none.
    """

    id: str
    label: str
    probabilities: Sequence[float]
    method: str
    note: str


def default_method() -> str:
    """Return ``esm`` where its extra is installed, and ``sequence`` otherwise."""
    return "esm" if esm.is_installed() else "sequence"


def predict(
    sequences: Iterable[str | Query], model: Model | str | None = None, jobs: int | None = None
) -> "pd.DataFrame":
    """Classify sequences or records, and return the table that ``pscpred predict`` writes.

    Parameters
    ----------
    sequences
        Plain sequences, which are numbered from 1, or what ``read_fasta`` or ``read_inputs`` gives.
    model
        A method's name, for its bundled model, or a model from ``train`` or ``load_model``.
    jobs
        Processes to spread the work over; -1 is one per core. By default ``sequence`` takes up to
        four for a large input; ESM-2 uses every core by itself.

    Examples
    --------
    >>> predict(["MSEELKKLAEELRKLLEEAKKLAEEGKDEEALKLLEELKKLLEKL", "ACGT"], "gu")["class"].tolist()
    ['all-alpha', '']
    """
    import pandas as pd

    if isinstance(sequences, str) or getattr(sequences, "ndim", 1) != 1:
        raise InputError("expected a list or a column of sequences; read_fasta reads a file")
    queries = (_as_query(number, each) for number, each in enumerate(sequences, start=1))
    rows = [
        (row.id, row.label, *(row.probabilities or [np.nan] * 4), row.method, row.note)
        for row in predictions(queries, model, jobs)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _as_query(number: int, given: str | Query) -> Query:
    if isinstance(given, Record):
        return given._replace(sequence=tidy(given.sequence))
    if isinstance(given, ProfileRecord):
        return given
    if not isinstance(given, str):
        raise InputError(f"sequence {number}: expected text, not {type(given).__name__}")
    return Record(str(number), "", tidy(given))


def predictions(
    queries: Iterable[Query], model: Model | str | None = None, jobs: int | None = None
) -> Iterator[Prediction]:
    """Yield a result for each record in order, holding only a few chunks in memory."""
    model = model or default_method()
    method = model if isinstance(model, str) else model.method
    if method not in _CHUNK_RESIDUES:
        raise InputError(f"method must be one of {', '.join(_CHUNK_RESIDUES)}, not {method!r}")
    work, chunks = partial(_predict_chunk, model), _chunks(queries, _CHUNK_RESIDUES[method])
    if jobs is None:
        ahead = list(islice(chunks, 10 if method == "sequence" else 0))
        chunks, jobs = chain(ahead, chunks), min(4, os.cpu_count() or 1) if len(ahead) == 10 else 1
    ids = array("q")  # hashes: a million ids would take 100 MB
    for rows in map(work, chunks) if jobs == 1 else _in_parallel(work, chunks, jobs):
        ids.extend([hash(row.id) for row in rows])
        yield from rows
    if repeats := np.count_nonzero(np.diff(np.sort(ids)) == 0):
        message = f"{repeats:,} of the records repeat an earlier id; all are kept"
        warnings.warn(message, InputWarning, stacklevel=2)


def write_table(results: Iterable[Prediction], file: BinaryIO) -> tuple[int, int]:
    """Write results as TSV; return how many there were, and how many had no class."""
    total = failed = 0
    blank = ("",) * len(CLASSES)

    def rows() -> Iterator[Sequence[str]]:
        nonlocal total, failed
        for total, (name, label, chances, method, note) in enumerate(results, start=1):  # noqa: B020
            if total == 1:  # not sooner, so that a refused input leaves nothing behind
                yield COLUMNS
            failed += not label
            shown = [f"{chance:.3f}" for chance in chances] if chances else blank
            yield (spreadsheet_text(name), label, *shown, method, note)

    write_tsv(rows(), file)
    return total, failed


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Send the work of any call with ``jobs=-1`` to the Dask scheduler at ``address``."""
    if not find_spec("distributed"):
        raise InputError('a cluster needs the dask extra: pip install ".[dask]" in the repository')
    from distributed import Client
    from joblib import parallel_config

    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there") from error
    with client, parallel_config(backend="dask"):
        yield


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


def _in_parallel(
    work: partial[list[Prediction]], chunks: Iterator[list[Query]], jobs: int
) -> Iterator[list[Prediction]]:
    from joblib import Parallel, delayed, effective_n_jobs

    # In waves, since joblib would otherwise run ahead of a slow reader of the results.
    with Parallel(jobs, batch_size=1) as parallel:
        for first in chunks:
            wave = chain([first], islice(chunks, 8 * effective_n_jobs(jobs) - 1))
            yield from parallel([delayed(work)(chunk) for chunk in wave])


def _predict_chunk(chosen: Model | str, chunk: list[Query]) -> list[Prediction]:
    model = _model_for(chosen, chunk[0])
    causes = problems([query.sequence for query in chunk])
    usable = [query for query, cause in zip(chunk, causes, strict=True) if not cause]
    # The number of threads changes the last digit of a sum, and the output must not show that.
    with threadpool_limits(1, "blas") if model.method == "sequence" else nullcontext():
        answers = zip(*_classify(model, usable), strict=True) if usable else iter(())
    shortest, longest = model.lengths
    rows = []
    for query, cause in zip(chunk, causes, strict=True):
        label, chances = ("", ()) if cause else next(answers)
        note, length = cause, len(query.sequence)
        if not cause and length > 1.25 * longest:
            note = "far longer than the training domains: it may hold several"
        elif not cause and length < 0.8 * shortest:
            note = "far shorter than the training domains"
        if isinstance(query, ProfileRecord) and query.consensus:
            note = "; ".join(filter(None, [note, "the file's consensus stands in for the query"]))
        rows.append(Prediction(query.id, label, chances, model.method, note))
    return rows


def _model_for(chosen: Model | str, query: Query) -> Model:
    source = query.profile.source if isinstance(query, ProfileRecord) else "esm"
    model = bundled_model(chosen, source) if isinstance(chosen, str) else chosen
    if model.method != "xia" and isinstance(query, ProfileRecord):
        raise InputError(f"{query.id} is a profile file, which only --method xia can use")
    if model.method == "xia" and model.source != source:
        given = f"a {source} profile" if isinstance(query, ProfileRecord) else "a plain sequence"
        raise InputError(f"the model is for {model.source} profiles, but {query.id} is {given}")
    return model


def _classify(model: Model, queries: list[Query]) -> tuple[list[str], Sequence[Sequence[float]]]:
    arrays, classes = model.arrays, np.array(model.classes)
    given = [q.profile if isinstance(q, ProfileRecord) else q.sequence for q in queries]
    if model.method == "gu":
        sequences, distances = [q.sequence for q in queries], arrays["distances"].tolist()
        totals = information.total_information(
            sequences, arrays["conditionals"], distances, "cyclic"
        )
        return classes[totals.argmin(axis=1)].tolist(), [()] * len(queries)
    features = describe(model.method, given)
    if model.method == "xia":
        from pscpred.targets import classify

        scores = arrays["matrix"][:, 0] + features @ arrays["matrix"][:, 1:].T
        return classify(scores).tolist(), [()] * len(queries)
    chances = kernel.KernelModel(**arrays).probabilities(features)
    in_order = chances @ (classes[:, None] == np.array(CLASSES))
    return classes[chances.argmax(axis=1)].tolist(), in_order.tolist()

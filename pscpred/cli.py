"""The ``pscpred`` command: thin calls into the package, imported late so that help is quick."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from pscpred import METHODS, InputError, InputWarning, __version__

_METHOD_HELP = " ".join(f"{name}: {summary}." for name, summary in METHODS.items())
_LABELLED = (
    "LABELLED is a FASTA file with the class after each id (>d1naza_ a.1.1.2), or a table or "
    "workbook with columns named sequence and class."
)
_method = partial(click.option, "--method", type=click.Choice(METHODS), help=_METHOD_HELP)
_output = partial(click.option, "--output", "-o", metavar="FILE")
_profiles = click.option(
    "--profiles", metavar="FOLDER", help="For xia: one ID.pssm per record, in place of ESM-2."
)
_identity = click.option(
    "--identity",
    "threshold",
    type=click.FloatRange(1, 100, min_open=True),
    default=30,
    show_default=True,
    callback=lambda context, option, percent: percent / 100,
    help="The percentage at which two sequences count as similar.",
)


def _jobs(default: int | None, shown: str) -> Any:
    def parse(context: Any, option: Any, value: int | None) -> int | None:
        if value is not None and (value == 0 or value < -1):
            raise click.BadParameter("give a number from 1 up, or -1")
        return value

    text = f"Workers to use; -1 is one per core. By default, {shown}."
    return click.option("--jobs", type=int, default=default, callback=parse, help=text)


class _Commands(click.Group):
    """Give every command the same one-line warnings and failures."""

    def invoke(self, context: click.Context) -> Any:
        def warn(message: Warning | str, *details: Any, **more: Any) -> None:
            click.echo(f"pscpred: warning: {message}", err=True)

        with warnings.catch_warnings(action="always", category=InputWarning):
            warnings.showwarning = warn
            try:
                result = super().invoke(context)
                sys.stdout.flush()
                return result
            except BrokenPipeError:  # the reader has seen enough, as with `| head`
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                context.exit(0)
            except InputError as error:
                cause = str(error)
            except OSError as error:
                cause = ": ".join(filter(None, [error.filename, error.strerror or str(error)]))
        click.echo(f"pscpred: {' '.join(cause.splitlines())}", err=True)
        context.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Predict a protein domain's class: all-alpha, all-beta, alpha/beta or alpha+beta."""


def run() -> None:
    """Start the program. SIGTERM and a closed terminal then clean up as Ctrl-C does."""
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect it as cp1252
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(20_000)  # more objects than a chunk of records, so that those are not scanned
    main(prog_name="pscpred")


@contextmanager
def _outputs(paths: list[str | None], *inputs: str | None) -> Iterator[list[Any]]:
    """Open each output that was asked for, before the work starts. ``-`` is standard output."""
    from pscpred.fasta.files import replace_on_success

    named = [path for path in paths if path is not None]
    if len(set(map(os.path.realpath, named))) < len(named):
        raise click.UsageError("give each output a file of its own")
    with ExitStack() as stack:
        files: dict[str | None, Any] = {None: None, "-": sys.stdout.buffer}
        for path in (path for path in named if path != "-"):
            _refuse_an_input(path, inputs)
            files[path] = stack.enter_context(replace_on_success(path))
        yield [files[path] for path in paths]


def _refuse_an_input(path: str, inputs: tuple[str | None, ...]) -> None:
    from pscpred.pssm import pssm_files

    for given in filter(None, inputs if os.path.isfile(path) else ()):  # noqa: PTH113
        for each in pssm_files(given) if os.path.isdir(given) else [given]:  # noqa: PTH112
            with suppress(OSError):  # it is a sequence, or its reader will say what is wrong
                if os.path.samestat(Path(path).stat(), os.stat(0 if each == "-" else each)):  # noqa: PTH116
                    raise InputError(f"{path}: the output would replace an input")


def _write(table: Any, file: Any) -> None:
    """Write a frame as TSV, in which users' text stays text."""
    from pscpred.prediction.table import spreadsheet_text, write_tsv

    cells = table.astype(object).where(table.notna(), "").map(lambda v: spreadsheet_text(str(v)))
    write_tsv([table.columns, *cells.to_numpy()], file)


@main.command()
@click.argument("inputs", nargs=-1, required=True)
@_method()
@click.option("--model", metavar="FILE", help="A model from `pscpred train`.")
@_output(default="-", help="Write here, not to standard output.")
@click.option("--regions", is_flag=True, help="Write a row per region, not per record.")
@click.option("--domains", is_flag=True, help="Each record is already one domain: do not split it.")
@click.option("--report", metavar="FILE.html", help="Also draw the first 200 records on a page.")
@_jobs(None, "up to 4 for sequence on a large input, else 1")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster (dask extra).")
def predict(
    inputs: tuple[str, ...],
    method: str | None,
    model: str | None,
    output: str,
    regions: bool,
    domains: bool,
    report: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Classify sequences, and write a TSV row for each.

    Each input is a sequence, - for standard input, or a file, compressed or not: FASTA, a table or
    workbook, UniProt, GenPept, PIR, PDB, mmCIF or an alignment. With --method xia it can be a
    PSI-BLAST or MMseqs2 profile, or a folder of .pssm files. The default method is sequence.
    Exits with 1 if no record could be classified.
    """
    from pscpred.inputs import read_inputs
    from pscpred.model_files import load_model
    from pscpred.prediction import on_cluster, predictions, write_table
    from pscpred.prediction.pages import reported

    if method and model:
        raise click.UsageError("give --method or --model, not both")
    chosen = load_model(model) if model else method
    cluster = on_cluster(scheduler) if scheduler else nullcontext()
    with _outputs([output, report], model, *inputs) as [file, page], cluster:
        run = partial(predictions, model=chosen, jobs=-1 if scheduler else jobs, domains=domains)
        rows = reported(run, read_inputs(inputs), page) if page else run(read_inputs(inputs))
        if sys.stderr.isatty() and (output != "-" or not sys.stdout.isatty()):
            from tqdm import tqdm

            rows = iter(tqdm(rows, unit=" records", leave=False, delay=1))
        total, failed = write_table(rows, file, regions)
    if failed:
        click.echo(f"pscpred: {failed:,} of {total:,} records could not be classified", err=True)
    if failed == total:
        sys.exit(1)


@main.command(epilog=_LABELLED)
@click.argument("labelled")
@_method(required=True)
@_output(required=True, help="The model file to write.")
@_profiles
def train(labelled: str, method: str, output: str, profiles: str | None) -> None:
    """Train a method on your own labelled sequences."""
    from pscpred import methods
    from pscpred.labelled import read_labelled
    from pscpred.model_files import write_model

    with _outputs([output], labelled, profiles) as [file]:
        write_model(methods.train(read_labelled(labelled), method, profiles), file)


@main.command(epilog=_LABELLED)
@click.argument("labelled")
@_method()
@click.option("--predictions", metavar="FILE", help="Score this table of predicted classes.")
@click.option(
    "--protocol",
    type=click.Choice(["k-fold", "half-split", "jackknife", "resubstitution"]),
    default="k-fold",
    show_default=True,
    help="How to split the set.",
)
@click.option(
    "--hold-out",
    type=click.Choice(["similar", "family", "superfamily", "fold", "none"]),
    default="similar",
    show_default=True,
    help="Keep these together in one part. SCOP's levels need sccs codes; none is the papers' way.",
)
@_identity
@click.option("--test", metavar="FILE", help="Train on LABELLED and score this labelled set.")
@click.option("-k", type=click.IntRange(2), default=10, show_default=True, help="Parts in k-fold.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seeds the split.")
@_profiles
@_output(help="Write each record's prediction, as TSV.")
def evaluate(
    labelled: str, method: str | None, predictions: str | None, output: str | None, **options: Any
) -> None:
    """Train and test a method on your own labelled sequences, or score your own predictions.

    Given both, it compares them by a paired interval. That is fair if the predictions come from
    the folds of `pscpred audit --output`, or from a model that saw no relative of these sequences.
    """
    from pscpred import evaluation
    from pscpred.labelled import read_labelled, read_predictions

    if not (method or predictions):
        raise click.UsageError("give --method, --predictions or both")
    test, profiles = options.pop("test"), options.pop("profiles")
    with _outputs([output], labelled, predictions, test, profiles) as [file]:
        frame, options["test"] = read_labelled(labelled), read_labelled(test) if test else None
        found = []
        if predictions:
            found.append(evaluation.evaluate(frame, read_predictions(predictions), **options))
        if method:
            found.append(evaluation.evaluate(frame, method, profiles=profiles, **options))
        parts = list(map(str, found))
        if len(found) == 2:
            gain, found[0].records[method] = found[0].gain_over(found[1]), found[1].predicted
            parts.append(f"gain of the predictions over {method} (points): {gain}")
        if output:
            _write(found[0].records, file)
    click.echo("\n\n".join(parts), err=output == "-")


@main.command(epilog="Labels are optional. " + _LABELLED.replace("LABELLED", "A labelled set"))
@click.argument("sequences")
@click.option("--against", metavar="OTHER", help="Look for leakage to this set.")
@_output(help="Write each record's group and fold, as TSV.")
@click.option("--filtered", metavar="FILE", help="Write the sequences to keep, as FASTA.")
@click.option("--report", metavar="FILE.html", help="Write one page, with plots.")
@_identity
@_jobs(-1, "-1")
def audit(sequences: str, against: str | None, threshold: float, jobs: int, **outputs: Any) -> None:
    """Check a benchmark for redundancy and leakage.

    Reports similar sequences, class balance, conflicting labels, overlap with another set, and how
    far accuracy falls once similar sequences are held out together.
    """
    from pscpred.audit import audit
    from pscpred.labelled import read_labelled

    paths = [outputs[kind] for kind in ("output", "report", "filtered")]
    with _outputs(paths, sequences, against) as [table, page, fasta]:
        frame = read_labelled(sequences, need_classes=False)
        other = read_labelled(against, need_classes=False) if against else None
        found = audit(frame, other, threshold, jobs)
        if table:
            _write(found.listing(), table)
        if page:
            page.write(found.html().encode(errors="replace"))
        if fasta:
            fasta.write(found.filtered().encode(errors="replace"))
    click.echo(found, err="-" in paths)


@main.command()
@click.argument("sequences")
@click.option("--database", metavar="DB", required=True, help="A protein FASTA file or database.")
@click.option(
    "--engine",
    type=click.Choice(["psiblast", "mmseqs"]),
    default="psiblast",
    show_default=True,
    help="The search tool, which must be on the PATH.",
)
@_output(metavar="DIR", required=True, help="The folder for the profiles.")
@_jobs(-1, "-1")
def profile(sequences: str, database: str, engine: Any, output: str, jobs: int) -> None:
    """Search a database, and write a profile for each sequence.

    Makes the profile of the third round, at an E-value of 0.001, and lists each query's hits as
    TSV. The same command resumes an interrupted search. Exits with 1 if no profile could be made.
    """
    from pscpred.inputs import read_inputs
    from pscpred.prediction.table import spreadsheet_text, write_tsv
    from pscpred.search import search_profiles

    results = search_profiles(read_inputs([sequences]), database, output, engine, jobs)
    rows = [(spreadsheet_text(r.id), r.hits, r.path and r.path.name, r.note) for r in results]
    write_tsv([("id", "hits", "file", "note"), *rows], sys.stdout.buffer)
    if lonely := sum(not result.hits for result in results):
        share = f"{lonely:,} of {len(results):,}"
        click.echo(f"pscpred: {share} queries were unusable or found no hit", err=True)
    if not any(result.path for result in results):
        sys.exit(1)

"""Fuzz the file readers: anything but a result or a clear refusal stops the run. Needs atheris.

python -m tools.fuzz -max_total_time=60 FOLDER_OF_SAMPLE_FILES
"""

import sys
import warnings
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

from pscpred import InputError, alphabet, fasta, inputs, labelled, pssm


def read_every_way(path: Path, data: bytes) -> None:
    path.write_bytes(data)
    with suppress(InputError):
        for record in inputs.read_inputs([path]):
            if not alphabet.problem(record.sequence):
                assert alphabet.encode(record.sequence).max() <= alphabet.UNKNOWN
    for reader in (pssm.read_pssm, labelled.read_labelled):
        with suppress(InputError):
            reader(path)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for module in (alphabet, fasta, inputs, labelled, pssm):
        for function in vars(module).values():
            if hasattr(function, "__code__") and function.__module__ == module.__name__:
                atheris.instrument_func(function)
    with TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, lambda data: read_every_way(Path(folder, "input"), data))
        atheris.Fuzz()

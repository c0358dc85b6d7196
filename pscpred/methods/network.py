"""Small convolutional networks that read one sequence, in NumPy.

``tools/derive/network.py`` trains them. The first guesses each residue's secondary structure.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from pscpred.alphabet import LETTERS, Batch
from pscpred.methods.base import BUNDLED

STATES = "HPA-"  # helix, parallel strand, antiparallel strand, other
CURRENT = "network-3"
BATCH_RESIDUES = 6000  # few enough for every layer to stay in the processor's cache


def _places(lengths: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Say where each row goes, when runs of these lengths are each given so much room."""
    spare = room - lengths
    return np.arange(lengths.sum()) + (np.cumsum(spare) - spare).repeat(lengths)


class Network(NamedTuple):
    """A network's weights, whose shapes say all about it.

    It joins a few rows of input into a patch. Each layer then adds to a patch what it makes of that
    patch and of the two that lie one of the ``spacings`` away. Past a chain's ends it sees zeros.
    """

    letters: np.ndarray  # the inputs of a patch, by width
    spacings: np.ndarray
    into: np.ndarray  # layers, by 3, by width, by hidden values
    bias: np.ndarray
    out: np.ndarray
    states: np.ndarray  # width, by the outputs of each residue of a patch

    def forward(self, rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the last layer, a row per patch, and each sequence's number of patches."""
        stride = len(self.letters) // rows.shape[1]
        counts = -(-lengths // stride)
        ends, total = np.cumsum(counts), counts.sum()
        padded = np.zeros(((total + 1) * stride, rows.shape[1]), np.float32)
        padded[_places(lengths, counts * stride)] = rows
        state = padded.reshape(total + 1, -1) @ self.letters  # the extra patch stays zero
        first, end = (ends - counts).repeat(counts)[:, None], ends.repeat(counts)[:, None]
        for layer, step in enumerate(self.spacings):
            seen = np.arange(total)[:, None] + [-step, 0, step]
            seen[(seen < first) | (seen >= end)] = total
            hidden = state.take(seen, 0).reshape(total, -1) @ np.concatenate(self.into[layer])
            hidden += self.bias[layer]
            state[:-1] += np.maximum(hidden, 0, out=hidden) @ self.out[layer]
        return state[:-1], counts

    def odds(self, state: np.ndarray, counts: np.ndarray, batch: Batch, outputs: int) -> np.ndarray:
        """Return the exponential of each residue's outputs, from the result of ``forward``."""
        places = _places(batch.lengths, counts * self.states.shape[1] // outputs)
        return np.exp((state @ self.states).reshape(-1, outputs).take(places, 0).clip(-40, 40))


@cache
def load_network(name: str) -> Network:
    """Return a bundled network."""
    with np.load(BUNDLED / f"{name}.npz") as archive:
        weights = Network(*(archive[field].astype(np.float32) for field in Network._fields))
    return weights._replace(spacings=weights.spacings.astype(int))


class Reading(NamedTuple):
    """What the first network makes of a sequence."""

    codes: np.ndarray
    hidden: np.ndarray  # its last layer, a row per patch
    states: np.ndarray  # a row per residue: the probability of each of STATES

    def piece(self, start: int, stop: int) -> "Reading":
        """Return the part from ``start`` to before ``stop``, counting from 0."""
        share = len(self.hidden) / len(self.codes)
        patches = slice(int(start * share), int((stop - 1) * share) + 1)
        return Reading(self.codes[start:stop], self.hidden[patches], self.states[start:stop])


def read_residues(batch: Batch, name: str = CURRENT) -> list[Reading]:
    """Read each sequence of a batch with the first network."""
    network, rows = load_network(name), np.eye(len(LETTERS), dtype=np.float32).take(batch.codes, 0)
    state, counts = network.forward(rows, batch.lengths)
    odds = network.odds(state, counts, batch, len(STATES))
    states = np.split(odds / np.einsum("ij->i", odds)[:, None], batch.starts[1:])
    codes, hidden = np.split(batch.codes, batch.starts[1:]), np.split(state, np.cumsum(counts)[:-1])
    return list(map(Reading, codes, hidden, states))

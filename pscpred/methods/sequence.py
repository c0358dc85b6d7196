"""The method ``sequence``: all that we can read from one sequence, unaided."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from pscpred import CLASSES, InputError
from pscpred.alphabet import UNKNOWN, Batch, batches
from pscpred.methods.kernel import KernelMethod, KernelModel
from pscpred.methods.network import BATCH_RESIDUES, CURRENT, Reading, read_residues
from pscpred.methods.regions import TRACKS, Chain, Domain, Span

_LAGS = (1, 3, 6, 10, 15, 22, 32)
_LEVELS = np.array([0.15, 0.3, 0.5, 0.7, 0.85], np.float32)
# Chosen on the development chains.
_EDGE, _SHORTEST = 0.33, 55  # a cut needs this probability, and leaves this many residues each side
_SAY = 0.4  # that the second network has in the class of a domain, beside the kernel's


def feature_blocks(readings: Sequence[Reading]) -> dict[str, np.ndarray]:
    """Return each block of features, with a row per sequence. A scaling names those in use."""
    codes, hidden, chances = map(np.concatenate, zip(*readings, strict=True))
    sizes, patches = np.array([(len(each.codes), len(each.hidden)) for each in readings]).T
    batch = Batch(codes, np.cumsum(sizes) - sizes, sizes)
    count, lengths = len(sizes), sizes[:, None]
    owner = np.arange(count).repeat(batch.lengths)
    place = np.arange(len(owner)) - batch.starts[owner]

    def mean(values: np.ndarray) -> np.ndarray:
        return batch.sums(values) / lengths

    def composition(weights: np.ndarray | None = None) -> np.ndarray:
        totals = np.bincount(21 * owner + batch.codes, weights, 21 * count)
        return np.sqrt(totals.reshape(count, 21)[:, :UNKNOWN] / lengths)

    # Which of helix, parallel and antiparallel strand follows which, and where each lies.
    centred = chances[:, :3] - mean(chances[:, :3]).astype(np.float32)[owner]
    earlier = np.hstack([np.roll(centred, lag, 0) * (place >= lag)[:, None] for lag in _LAGS])
    along = (np.pi * (place + 0.5) / batch.lengths[owner]).astype(np.float32)
    waves = np.cos(along[:, None] * np.arange(1, 5, dtype=np.float32))
    spans = list(map(slice, batch.starts, batch.starts + batch.lengths))

    def against_states(tracks: np.ndarray) -> np.ndarray:
        return np.array([(tracks[span].T @ centred[span]).ravel() for span in spans]) / lengths

    sure = (chances[:, :, None] > _LEVELS).reshape(len(place), -1).astype(np.float32)
    powers = np.add.reduceat([hidden, hidden**2], np.cumsum(patches) - patches, axis=1)
    (means, squares), size = powers / patches[:, None], np.log(lengths)
    return {
        "length": np.hstack([size, np.tanh(2 * (size - np.log([60, 110, 200])))]),
        "composition": composition(),
        "contents": np.sqrt(np.hstack([mean(chances), mean(sure)])),
        "order": against_states(earlier),
        "position": against_states(waves),
        "composition by state": np.hstack([composition(weights) for weights in chances.T]),
        "network mean": means,
        "network spread": np.sqrt(np.maximum(squares - means**2, 0)),
    }


def _cut(edges: np.ndarray, start: int, stop: int) -> list[Span]:
    """Cut a stretch wherever the end of a domain is likely, the likeliest places first."""
    blocked, cuts = np.zeros(len(edges), bool), [start, stop]
    inner = np.arange(start + _SHORTEST, stop - _SHORTEST + 1)
    likely = inner[edges[inner] > _EDGE]
    for place in likely[np.argsort(-edges[likely])].tolist():
        if not blocked[place]:
            blocked[place - _SHORTEST : place + _SHORTEST] = True
            cuts.append(place)
    return list(pairwise(sorted(cuts)))


class OneSequence(KernelMethod):
    gamma, ridge = 0.6, 0.6
    chunk_residues = 100_000
    parallel = True

    def __init__(self, network: str) -> None:
        self.network, self.scaling_file = network, f"{network}.npz"

    def with_network(self, network: str) -> "OneSequence":
        if network not in _BY_NETWORK:
            raise InputError(f"the model needs the network {network!r}; upgrade pscpred")
        return _BY_NETWORK[network]

    def _pooled(self, groups: Iterable[Sequence[Reading]]) -> np.ndarray:
        used, blocks = dict.fromkeys(self.scaling.blocks.tolist()), map(feature_blocks, groups)
        return self.scaling(np.vstack([np.hstack([each[n] for n in used]) for each in blocks]))

    def features(self, given: Sequence[str]) -> np.ndarray:
        return self._pooled(read_residues(b, self.network) for b in batches(given, BATCH_RESIDUES))

    def domains(self, chains: Sequence[Chain], kernel: KernelModel) -> list[list[Domain]]:
        """Each domain's features come from its part of the one reading of the chain."""
        edge = TRACKS.index("edge")
        spans = [[s for free in c.free for s in _cut(c.tracks[:, edge], *free)] for c in chains]
        pieces = [c.reading.piece(*s) for c, own in zip(chains, spans, strict=True) for s in own]
        groups = (pieces[at : at + 40] for at in range(0, len(pieces), 40))
        votes = iter(kernel.probabilities(self._pooled(groups)) if pieces else ())

        def classified(chain: Chain, start: int, stop: int) -> Domain:
            own = np.einsum("ij->j", chain.tracks[start:stop, : len(CLASSES)], dtype=float)
            return start, stop, (1 - _SAY) * next(votes) + _SAY * own / own.sum()

        return [[classified(c, *s) for s in own] for c, own in zip(chains, spans, strict=True)]


_BY_NETWORK = {name: OneSequence(name) for name in ("network-1", "network-2", CURRENT)}
METHOD = _BY_NETWORK[CURRENT]

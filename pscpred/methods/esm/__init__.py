"""The method ``esm``: what ESM-2 makes of a domain, pooled along the chain."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from pscpred.methods.base import BUNDLED
from pscpred.methods.esm.choosing import Chooser, Tree, weighed
from pscpred.methods.esm.contacts import contact_patterns
from pscpred.methods.esm.cuts import Block, blocks, links
from pscpred.methods.esm.windows import OVERLAP, Window, stretches
from pscpred.methods.kernel import KernelMethod, KernelModel
from pscpred.methods.regions import Chain, Domain, Span
from pscpred.profiles import esm

# Chosen on the development half of D8244; chapter 14 shows the search.
MODEL = "150M"
LAYERS = (18, 22, 26, 28, 29)
SHARES = {"mean": 1.0, "spread": 0.3, "contacts": 0.3}  # of the variance, by block


def pool(states: np.ndarray) -> dict[str, np.ndarray]:
    """Summarise one layer's L x width output in ways that do not depend on L.

    Each residue is standardised first, so that a few huge activations cannot swamp the rest.
    """
    scaled = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
    return {"mean": scaled.mean(0), "spread": scaled.std(0)}


def combine(layers: Sequence[Mapping[str, np.ndarray]], contacts: np.ndarray) -> np.ndarray:
    """Average the pooled layers, and add the patterns of the contact map."""
    pooled = [np.mean([each[name] for each in layers], 0, float) for name in ("mean", "spread")]
    return np.concatenate([*pooled, contact_patterns(contacts)])


def window_features(reading: esm.Reading) -> np.ndarray:
    """Return the unscaled features of one window."""
    return combine([pool(reading.states[layer]) for layer in LAYERS], reading.contacts)


class Esm(KernelMethod):
    gamma, ridge, scaling_file = 0.5, 0.1, "esm-scaling.npz"
    chunk_residues = 30_000

    def features(self, given: Sequence[str]) -> np.ndarray:
        """A long sequence gets the mean over the windows that cover it."""
        found = esm.read(given, MODEL, window_features, layers=LAYERS, contacts=True)
        return self.scaling(np.array([np.mean(windows, axis=0) for windows in found]))

    @cached_property
    def chooser(self) -> Chooser:
        with np.load(BUNDLED / "esm-cuts.npz") as archive:
            return Chooser(**archive)

    def read(self, windows: Sequence[str]) -> list[Window]:
        """Keep all that ESM-2 makes of each window, at half precision to spare memory."""

        def kept(reading: esm.Reading) -> Window:
            return np.array([*reading.states.values()], "e"), reading.contacts.astype("e")

        return [each for [each] in esm.read(windows, MODEL, kept, layers=LAYERS, contacts=True)]

    def trees(self, sequences: Sequence[str], free: Sequence[list[Span]]) -> Iterator[list[Tree]]:
        """Cut the free stretches of each sequence into blocks, and describe each block's slice."""
        covers = [
            esm.windows(sequence, OVERLAP) if spans else {}
            for sequence, spans in zip(sequences, free, strict=True)
        ]
        texts = [window for cover in covers for window in cover.values()]
        read = iter(self.read(texts) if texts else ())
        for sequence, spans, cover in zip(sequences, free, covers, strict=True):
            windows = {start: next(read) for start in cover}
            parts = (part for span in spans for part in stretches(windows, *span))
            yield [Tree(offset, len(sequence), *self._tree(*window)) for offset, window in parts]

    def _tree(self, states: np.ndarray, contacts: np.ndarray) -> tuple[Block, np.ndarray]:
        root = blocks(links(contacts), 0, len(contacts))
        parts = (slice(block.start, block.stop) for block in root.walk())
        raw = [combine([*map(pool, states[:, part])], contacts[part, part]) for part in parts]
        return root, self.scaling(np.array(raw))

    def domains(self, chains: Sequence[Chain], kernel: KernelModel) -> list[list[Domain]]:
        """Find the domains among the blocks of each chain's contact map."""
        forests = list(self.trees([c.sequence for c in chains], [c.free for c in chains]))
        evidence = weighed([tree for trees in forests for tree in trees], kernel)
        return [
            [
                (tree.offset + start, tree.offset + stop, chances)
                for tree in trees
                for start, stop, chances in self.chooser.domains(tree.root, next(evidence))
            ]
            for trees in forests
        ]


METHOD = Esm()

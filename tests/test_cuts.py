from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pscpred.methods.esm import Esm, cuts
from pscpred.methods.esm.choosing import Chooser, Evidence
from pscpred.methods.esm.cuts import Block, blocks, cut_costs, links
from pscpred.methods.esm.windows import OVERLAP, joined, stretches
from pscpred.methods.kernel import KernelModel
from pscpred.profiles.esm import WINDOW, windows


def planted(length, spans, seed=0):
    """A made-up map in which each span touches itself and nothing else."""
    random, contacts = np.random.default_rng(seed), np.zeros((length, length), "f")
    for start, stop in spans:
        contacts[start:stop, start:stop] = random.random((stop - start,) * 2) < 8 / (stop - start)
    return np.maximum(contacts, contacts.T)


def in_windows(contacts, states):
    return {
        at: (states[:, part], contacts[part, part])
        for at, window in windows("A" * len(contacts), OVERLAP).items()
        for part in [slice(at, at + len(window))]
    }


def leaves(block, dearest):
    if block.cost > dearest:
        return [block[:2]]
    return [leaf for half in block.halves for leaf in leaves(half, dearest)]


@given(st.integers(1, 130), st.integers(0, 99))
def test_costs_follow_the_definition_of_a_normalised_cut(length, seed):
    linked = links(np.random.default_rng(seed).random((length, length)) ** 20)
    both, costs = linked + linked.T, cut_costs(linked)
    for at in range(length + 1):
        crossing = both[:at, at:].sum() + cuts.BACKBONE
        cost = sum(crossing / (side.sum() + cuts.BACKBONE) for side in (both[:at], both[at:]))
        assert costs[at] == pytest.approx(cost if 40 <= at <= length - 40 else np.inf)


@given(
    st.lists(st.integers(60, 200), min_size=1, max_size=4), st.integers(0, 60), st.integers(0, 9)
)
def test_planted_blocks_are_recovered_and_a_long_loose_tail_is_trimmed(sizes, tail, seed):
    edges = np.cumsum([0, *sizes])
    spans = np.c_[edges[:-1], edges[1:]]
    root = blocks(links(planted(edges[-1] + tail, spans, seed)), 0, edges[-1] + tail)
    assert np.abs(np.subtract(leaves(root, 0.1), spans)).max() <= 15


def test_a_map_with_no_contact_is_one_block():
    assert blocks(np.zeros((300, 300)), 0, 300) == Block(0, 300, False)


@given(st.integers(1, 100_000))
def test_windows_fit_the_model_and_overlap_by_a_fixed_amount(length):
    cover = windows("A" * length, OVERLAP)
    starts, stops = np.array([(at, at + len(window)) for at, window in cover.items()]).T
    assert starts[0] == 0 and stops[-1] == length and (stops - starts).max() <= WINDOW
    assert (stops[:-1] - starts[1:] == OVERLAP).all()
    assert len(cover) == 1 or length > WINDOW


@given(st.integers(0, 1500), st.integers(1, OVERLAP))
def test_a_stretch_of_joined_windows_is_that_stretch_of_the_chain(start, size):
    random, part = np.random.default_rng(0), slice(start, start + size)
    contacts, states = random.random((1800, 1800), "f"), random.random((2, 1800, 3), "f")
    found = joined(in_windows(contacts, states), start, start + size)
    assert np.allclose(found[0], states[:, part]) and np.allclose(found[1], contacts[part, part])


def test_a_long_chain_is_parted_between_domains_and_not_at_the_edge_of_a_window():
    edges = np.arange(0, 3000, 230)
    contacts = planted(edges[-1], np.c_[edges[:-1], edges[1:]])
    parts = list(stretches(in_windows(contacts, np.ones((1, edges[-1], 1))), 0, edges[-1]))
    starts, sizes = np.array([(at, len(window[1])) for at, window in parts]).T
    assert np.array_equal(np.cumsum(sizes), [*starts[1:], edges[-1]]) and sizes.max() <= WINDOW
    assert np.abs(starts[:, None] - edges).min(axis=1).max() <= 5


def chosen(cut, doubt=1e-9, packed=True):
    halves = Block(0, 50, packed), Block(50, 100, True)
    whole = Block(0, 100, True, 0.1, halves)
    votes = zip((whole, *halves), np.eye(4)[[2, 0, 1]], strict=True)
    evidence = {block: Evidence(np.empty(0), chances, 0.5, 1) for block, chances in votes}
    odds = np.log([cut / (1 - cut), doubt / (1 - doubt)])
    return list(Chooser(np.r_[0, 0, 0, 0, odds[0]], odds[1:]).domains(whole, evidence))


def test_only_a_sure_cut_changes_the_class():
    classes = {
        cut: [(*ends, chances.argmax()) for *ends, chances in chosen(cut)]
        for cut in (0.3, 0.6, 0.95)
    }
    assert classes[0.3] == [(0, 100, 2)]
    assert classes[0.6] == [(0, 50, 2), (50, 100, 2)]
    assert classes[0.95] == [(0, 50, 0), (50, 100, 1)]


def test_a_block_that_looks_unfolded_is_unsure_or_no_domain():
    assert chosen(0.1, doubt=0.4)[0][2] == pytest.approx([0.1, 0.1, 0.7, 0.1])
    assert chosen(0.1, doubt=0.8) == []


def test_a_lone_helix_is_no_domain():
    helix = np.eye(100, k=7) + np.eye(100, k=-7)
    assert not blocks(links(helix), 0, 100).packed
    assert blocks(links(planted(100, [(0, 100)])), 0, 100).packed
    assert [domain[:2] for domain in chosen(0.9, packed=False)] == [(50, 100)]


class MadeUp(Esm):
    """Sees each run of one letter as a block, takes every cheap cut, and counts its reading."""

    residues = 0

    def __init__(self):
        blank = np.zeros(len(self.scaling.centre))
        self.chooser = Chooser(np.r_[-10, 0, 0, 0, blank, -25], np.r_[blank, -9])

    def read(self, windows):
        self.residues += sum(map(len, windows))
        return [self._window(np.array(list(window))) for window in windows]

    def _window(self, letters):
        edges = [0, *np.flatnonzero(letters[1:] != letters[:-1]) + 1, len(letters)]
        states = np.broadcast_to(np.arange(640.0), (1, len(letters), 640))
        return states, planted(len(letters), zip(edges, edges[1:], strict=False))

    def spans(self, *chains):
        width = len(self.scaling.centre)
        kernel = KernelModel(np.ones((1, width)), np.ones(width), np.ones((1, 4)), 0.5, [1, 1, 0])
        chains = [SimpleNamespace(sequence=sequence, free=free) for sequence, free in chains]
        return [[domain[:2] for domain in found] for found in self.domains(chains, kernel)]


def test_domains_are_placed_in_the_chain_and_keep_to_its_free_stretches():
    short, long = "A" * 100 + "C" * 80 + "D" * 120, ("A" * 200 + "C" * 200) * 4
    method = MadeUp()
    found = method.spans((short, [(0, 180), (220, 300)]), (short, []), (long, [(200, 1600)]))
    assert np.abs(np.subtract(found[0], [(0, 100), (100, 180), (220, 300)])).max() <= 6
    assert found[1] == []
    assert np.abs(np.subtract(found[2], [(n, n + 200) for n in range(200, 1600, 200)])).max() <= 6
    assert method.residues == len(short) + len(long) + OVERLAP  # each chain is read once


def test_chains_with_nothing_free_have_no_domain():
    assert MadeUp().spans(("A" * 50, [])) == [[]]

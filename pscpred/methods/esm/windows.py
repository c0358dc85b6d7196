"""Join the overlapping windows in which a long chain was read."""

from collections.abc import Iterator, Mapping

import numpy as np

from pscpred.methods.esm.cuts import cut_costs, links
from pscpred.profiles.esm import WINDOW

OVERLAP = 256  # so any two residues this close are seen together
Window = tuple[np.ndarray, np.ndarray]  # the states, layers x L x width, and the contact map


def joined(windows: Mapping[int, Window], start: int, stop: int) -> Window:
    """Return one stretch. Where windows overlap, it has the mean state and the likelier contact."""
    size, (layers, _, width) = stop - start, windows[0][0].shape
    states, contacts = np.zeros((layers, size, width), "f"), np.zeros((size, size), "f")
    seen = np.zeros((size, 1), "f")
    for first, (own_states, own_contacts) in windows.items():
        low, high = max(start, first), min(stop, first + len(own_contacts))
        if low < high:
            here, there = slice(low - start, high - start), slice(low - first, high - first)
            states[:, here] += own_states[:, there]
            contacts[here, here] = np.maximum(contacts[here, here], own_contacts[there, there])
            seen[here] += 1
    return states / seen, contacts


def stretches(windows: Mapping[int, Window], start: int, stop: int) -> Iterator[tuple[int, Window]]:
    """Yield a stretch in parts no longer than a window, cut where few contacts cross."""
    while start < stop:
        states, contacts = joined(windows, start, min(stop, start + WINDOW))
        size = len(contacts)
        if start + size < stop:
            size = int(cut_costs(links(contacts)).argmin())
        yield start, (states[:, :size], contacts[:size, :size])
        start += size

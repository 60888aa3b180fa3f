"""Where a dictionary's features fire on one protein."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from foldlens.dictionaries.dictionary import Code
from foldlens.storage.layout import ACTIVATIONS
from foldlens.taps import ACTIVE

PAIR_SITES = 64
"""The strongest pairs kept of one feature on one protein. A residue feature keeps all its sites."""


class Firing:
    """A code's active entries, flat: entry n is feature `features[n]` at the positions `ends[:, n]`, from 0."""

    def __init__(self, code: Code, size: int) -> None:
        indices, values = (part.cpu().numpy() for part in code)
        active = np.flatnonzero(values > ACTIVE)
        self.size = size
        self.sites = values[..., 0].size
        self.features = indices.ravel()[active]
        self.values = values.ravel()[active]
        self.ends = np.stack(np.unravel_index(active // values.shape[-1], values.shape[:-1]))

    @property
    def is_pair(self) -> bool:
        return len(self.ends) == 2

    @cached_property
    def peaks(self) -> np.ndarray:
        peaks = np.zeros(self.size, np.float32)
        np.maximum.at(peaks, self.features, self.values)
        return peaks

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.features, minlength=self.size)

    def strongest(self, chosen: np.ndarray, most_pairs: int = PAIR_SITES) -> pa.StructArray:
        """The sites of each of the `chosen` features, which must be in increasing order, strongest first."""
        wanted = np.zeros(self.size, bool)
        wanted[chosen] = True
        entries = np.flatnonzero(wanted[self.features])
        # Positive floats sort as their bits do, so one integer key orders by feature and then by falling value.
        keys = (self.features[entries] << 32) - self.values[entries].view(np.int32)
        entries = entries[np.argsort(keys, kind="stable")]
        counts = self.counts[chosen]
        if self.is_pair:
            ranks = np.arange(len(entries)) - np.repeat(counts.cumsum() - counts, counts)
            entries = entries[ranks < most_pairs]
            counts = counts.clip(max=most_pairs)
        offsets = np.append(0, counts.cumsum()).astype(np.int32)
        positions = self.ends[:, entries].astype(np.int16) + 1
        i = pa.ListArray.from_arrays(offsets, positions[0])
        j = pa.ListArray.from_arrays(offsets, positions[1]) if self.is_pair else pa.nulls(len(chosen), i.type)
        values = pa.ListArray.from_arrays(offsets, self.values[entries])
        return pa.StructArray.from_arrays([i, j, values], type=ACTIVATIONS)

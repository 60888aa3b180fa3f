"""Every term at every site, as bits, so that a label's truth is a few ANDs and its count a population count."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from foldlens.features.measured_labels.pair_terms import Pairs, pair_terms
from foldlens.features.measured_labels.residue_terms import residue_terms
from foldlens.features.measured_labels.terms import Term
from foldlens.features.population import Sites
from foldlens.proteins.known_sites import SITE_TYPES

_NEEDS = (None, "structure", *SITE_TYPES)


def pack(truth: np.ndarray) -> np.ndarray:
    """Booleans as bits along the last axis, 64 sites to a word."""
    packed = np.packbits(truth, axis=-1, bitorder="little")
    words = math.ceil(truth.shape[-1] / 64)
    padded = np.zeros((*truth.shape[:-1], 8 * words), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def count(words: np.ndarray) -> np.ndarray:
    """The number of set bits along the last axis."""
    return np.asarray(np.bitwise_count(words).sum(-1, dtype=np.int64))


def pick(words: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """The bits of the given sites, as booleans."""
    chosen = words.view(np.uint8).take(sites >> 3, axis=-1)
    return np.asarray(chosen & (1 << (sites & 7)).astype(np.uint8), bool)


class TermTable:
    """Which terms hold at which sites.

    `bits` has three runs of rows. The first has a row for each term. The second has a row for each thing that a term
    can need (a structure, or a type of annotation), set where the site has it. The third is like the second, but counts
    only structures good enough to score on. `defined_row` and `trusted_row` give each term's row in those two.
    """

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        residues = sites.population.residues
        self.pairs = Pairs(residues, sites.ends) if sites.are_pairs else None

        self.terms: list[Term] = []
        rows = []
        for term, truth in pair_terms(self.pairs) if self.pairs else residue_terms(residues):
            self.terms.append(term)
            rows.append(pack(truth))
        for placed in (residues.placed, residues.placed & (residues.source >= sites.population.best_source)):
            met = (np.ones(len(residues), bool), placed, *residues.covered.T)
            rows += [pack(truth[sites.ends].all(0)) for truth in met]
        self.bits = np.stack(rows)

        self.defined_row = np.array([len(self.terms) + _NEEDS.index(term.needs) for term in self.terms])
        self.trusted_row = self.defined_row + len(_NEEDS)
        self._held = pack(sites.held)
        self.held_weight = lru_cache(4096)(self._held_weight)

    def all_of(self, rows: Sequence[int] | np.ndarray, sites: np.ndarray) -> np.ndarray:
        """Whether all these rows are set, at each of the given sites."""
        return np.asarray(np.all([pick(self.bits[row], sites) for row in rows], axis=0))

    def _held_weight(self, rows: frozenset[int]) -> float:
        """The total weight of the held-out sites at which all these rows are set."""
        words = np.bitwise_and.reduce(self.bits[list(rows)]) & self._held
        truth = np.unpackbits(words.view(np.uint8), count=len(self.sites), bitorder="little").view(bool)
        return float(self.sites.weights.compress(truth).sum(dtype=np.float64))

"""The annotated proteins that heads are fitted on, laid end to end with one row a residue."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foldlens.proteins.homology import clusters
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import Protein, residue_ids

FOLDS = 4
CHOOSING_FOLDS = 2
"""The first two folds set thresholds and choose labels. The other two score them."""

_EXPORT_SIGNS: tuple[SiteType, ...] = ("signal_peptide", "transmembrane")


def _deal(cluster_of: np.ndarray, seed: int) -> np.ndarray:
    """A fold for each protein. Whole clusters are dealt, the largest first, each to the fold that has least."""
    sizes = np.bincount(cluster_of)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    totals = np.zeros(FOLDS, int)
    fold_of_cluster = np.zeros(len(sizes), int)
    for cluster in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of_cluster[cluster] = totals.argmin()
        totals[fold_of_cluster[cluster]] += sizes[cluster]
    return np.asarray(fold_of_cluster[cluster_of])


class Reference:
    def __init__(self, proteins: Sequence[Protein], seed: int = 0) -> None:
        self.proteins = proteins
        self.clusters = clusters([protein.sequence for protein in proteins])
        self.folds = _deal(self.clusters, seed)
        self.held = self.folds >= CHOOSING_FOLDS
        self.weights = (np.bincount(self.clusters) ** -0.5)[self.clusters].astype(np.float32)
        """For each protein. Homologues are not independent examples, so the members of a large cluster weigh less."""

        lengths = np.array([len(protein.sequence) for protein in proteins])
        self.firsts = lengths.cumsum() - lengths
        """Each protein's first row."""
        self.protein_of = np.arange(len(proteins)).repeat(lengths)
        self.positions = np.arange(lengths.sum()) - self.firsts[self.protein_of] + 1
        self.letters = np.concatenate([residue_ids(protein.sequence) for protein in proteins]).astype(np.int8)

    def rows_of(self, protein: int) -> slice:
        return slice(self.firsts[protein], self.firsts[protein] + len(self.proteins[protein].sequence))

    @cached_property
    def origins(self) -> dict[str, np.ndarray]:
        """Kinds of protein that calls must be precise on, each as a mask."""
        origins = np.array([protein.origin for protein in self.proteins])
        return {str(origin): origins == origin for origin in np.unique(origins)}

    @cached_property
    def locations(self) -> dict[str, np.ndarray]:
        """Two more kinds: secreted and membrane proteins, and those that are known to be neither."""
        told = np.array([set(_EXPORT_SIGNS) <= protein.known.covered for protein in self.proteins])
        exported = np.array([any(map(protein.known.has, _EXPORT_SIGNS)) for protein in self.proteins])
        return {"membranes or outside the cell": exported, "inside the cell": told & ~exported}

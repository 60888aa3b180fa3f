"""Many proteins' observations, read as columns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse

from foldlens.dictionaries.dictionary import Code
from foldlens.proteins.sequences import Protein
from foldlens.studies.samples import RELATIONS, Relation
from foldlens.taps import Tap


@dataclass(frozen=True)
class Cohort:
    proteins: list[Protein]
    clusters: np.ndarray
    """Each protein's homology cluster."""
    per_protein: Callable[[str], Iterable[np.ndarray]]
    """Given one of the names that `observe` uses, each protein's array of that name."""
    sizes: Mapping[Tap, int]
    """The number of features at each tap."""

    def __getitem__(self, name: str) -> np.ndarray:
        return np.concatenate(list(self.per_protein(name)))

    def protein_indices(self, name: str = "letter") -> np.ndarray:
        """The protein of each row of a column."""
        return np.arange(len(self.proteins)).repeat([len(part) for part in self.per_protein(name)])

    def groups(self, name: str = "letter") -> np.ndarray:
        """The homology cluster of each row of a column."""
        return np.asarray(self.clusters[self.protein_indices(name)])

    def first_rows(self) -> np.ndarray:
        """Where each protein starts among all the cohort's residues."""
        return np.cumsum([0, *(len(protein.sequence) for protein in self.proteins[:-1])])

    def rows(self, name: str) -> np.ndarray:
        """A column of places within proteins, as places among all the cohort's residues."""
        return np.asarray((self[name].T + self.first_rows()[self.protein_indices(name)]).T)

    def pairs_of(self, relation: Relation) -> np.ndarray:
        return np.flatnonzero(self["relation"] == RELATIONS.index(relation))

    def code(self, tap: Tap) -> sparse.csr_array:
        return Code(*(torch.from_numpy(self[f"{tap} {part}"]) for part in Code._fields)).matrix(self.sizes[tap])

    def pairwise_language(self, pairs: np.ndarray) -> np.ndarray:
        """[s_i; s_j; s_i ⊙ s_j] of the language model's last layer, standardised so that no channel dominates."""
        states = self["language"]
        standardised = (states - states.mean(0)) / states.std(0).clip(1e-6)
        first, second = standardised[self.rows("ends")[pairs].T]
        return np.hstack([first, second, first * second])

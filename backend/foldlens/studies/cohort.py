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
    """Each protein's, by homology."""
    parts: Callable[[str], Iterable[np.ndarray]]
    """Each protein's array of a name, as `observe` names them."""
    sizes: Mapping[Tap, int]
    """Of the dictionaries."""

    def __getitem__(self, name: str) -> np.ndarray:
        return np.concatenate(list(self.parts(name)))

    def owners(self, name: str = "letter") -> np.ndarray:
        """The protein of each row of a column."""
        return np.arange(len(self.proteins)).repeat([len(part) for part in self.parts(name)])

    def groups(self, name: str = "letter") -> np.ndarray:
        return np.asarray(self.clusters[self.owners(name)])

    def rows(self, name: str) -> np.ndarray:
        """A column of places within proteins, as places among all the cohort's residues."""
        firsts = np.cumsum([0, *(len(protein.sequence) for protein in self.proteins)])
        return np.asarray((self[name].T + firsts[self.owners(name)]).T)

    def pairs_of(self, relation: Relation) -> np.ndarray:
        return np.flatnonzero(self["relation"] == RELATIONS.index(relation))

    def code(self, tap: Tap) -> sparse.csr_array:
        return Code(*(torch.from_numpy(self[f"{tap} {part}"]) for part in Code._fields)).matrix(self.sizes[tap])

    def pairwise_language(self, pairs: np.ndarray) -> np.ndarray:
        """[s_i; s_j; s_i ⊙ s_j] of the language model's last layer, standardised first so that no channel rules."""
        states = self["language"]
        first, second = ((states - states.mean(0)) / states.std(0).clip(1e-6))[self.rows("ends")[pairs].T]
        return np.hstack([first, second, first * second])

"""The sites that labels and detectors are measured on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldlens.features.residue_properties import EXPERIMENT, OWN_FOLD, SUPPLIED, Residues
from foldlens.proteins.sequences import Protein

_TRUSTED_CLUSTERS = 10


@dataclass(frozen=True)
class Population:
    """Proteins, split by homology into those to choose on and those to score on."""

    proteins: list[Protein]
    clusters: np.ndarray
    held: np.ndarray
    """Like `clusters`, one entry a protein."""
    residues: Residues

    @cached_property
    def protein_of(self) -> np.ndarray:
        """The index of each residue's protein."""
        return np.arange(len(self.proteins)).repeat([len(protein.sequence) for protein in self.proteins])

    @cached_property
    def best_source(self) -> int:
        """The best kind of structure that both sides have enough of. Structural labels are scored on it or better."""
        sources = self.residues.source[self.residues.position == 1]
        for source in (EXPERIMENT, SUPPLIED):
            sides = (set(self.clusters[(sources >= source) & (self.held == side)]) for side in (False, True))
            if min(map(len, sides)) >= _TRUSTED_CLUSTERS:
                return source
        return OWN_FOLD


@dataclass(frozen=True)
class Sites:
    """Every residue of a population, or a sample of its pairs."""

    population: Population
    ends: np.ndarray
    """Indices of residues: one row if the sites are residues, and two if they are pairs."""
    weights: np.ndarray
    """How many sites each stands for."""

    @classmethod
    def every_residue(cls, population: Population) -> "Sites":
        count = len(population.residues)
        return cls(population, np.arange(count)[None], np.ones(count, np.float32))

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def are_pairs(self) -> bool:
        return len(self.ends) == 2

    @cached_property
    def proteins(self) -> np.ndarray:
        return np.asarray(self.population.protein_of[self.ends[0]])

    @cached_property
    def clusters(self) -> np.ndarray:
        return np.asarray(self.population.clusters[self.proteins])

    @cached_property
    def held(self) -> np.ndarray:
        return np.asarray(self.population.held[self.proteins])

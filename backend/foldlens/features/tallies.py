"""How often each feature fires in an atlas's proteins, and on which residues and separations."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from foldlens.dictionaries.activations import Firing
from foldlens.features.records import SEPARATIONS
from foldlens.proteins.sequences import ALPHABET, residue_ids


@dataclass
class Tally:
    """Sums over proteins, with one row a feature."""

    peaks: np.ndarray
    sites: np.ndarray
    """The number of sites at which a feature could have fired."""
    counts: np.ndarray
    proteins: np.ndarray
    residues: np.ndarray
    """Activation by residue type, over both ends of a pair."""
    separations: np.ndarray

    @classmethod
    def of(cls, firing: Firing, sequence: str) -> "Tally":
        """The tally of one protein."""

        def summed(classes: np.ndarray, count: int) -> np.ndarray:
            return np.bincount(firing.features * count + classes, firing.values, firing.size * count).reshape(-1, count)

        letters = np.array(residue_ids(sequence))
        bin_of_separation = np.digitize(np.arange(len(sequence)), SEPARATIONS[1:])
        bins = bin_of_separation[np.abs(firing.ends[0] - firing.ends[-1])]
        return cls(
            peaks=firing.peaks,
            sites=np.array(firing.sites),
            counts=firing.counts,
            proteins=(firing.counts > 0).astype(int),
            residues=np.sum([summed(letters[end], len(ALPHABET)) for end in firing.ends], axis=0),
            separations=summed(bins, len(SEPARATIONS)),
        )

    def __add__(self, other: "Tally") -> "Tally":
        sums = (getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[1:])
        return Tally(np.maximum(self.peaks, other.peaks), *sums)

    def row(self, feature: int) -> dict[str, Any]:
        """One feature's columns in the atlas's table of features."""
        residues, separations = (
            sums[feature] / (sums[feature].sum() or 1) for sums in (self.residues, self.separations)
        )
        return {
            "frequency": self.counts[feature] / self.sites,
            "proteins": self.proteins[feature],
            "residues": residues.round(3),
            "separations": separations.round(3),
        }

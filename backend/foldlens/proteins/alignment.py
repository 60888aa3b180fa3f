"""Which residues of two proteins correspond."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Bio.Align import PairwiseAligner

from foldlens.errors import Refusal
from foldlens.proteins.sequences import Protein

_FEWEST_ALIGNED = 5


class Aligned(NamedTuple):
    """Indices from 0, in rising order, of the residues that correspond in two sequences."""

    ours: np.ndarray
    theirs: np.ndarray

    @classmethod
    def one_to_one(cls, length: int) -> "Aligned":
        return cls(np.arange(length), np.arange(length))

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[int, int]], one: Protein, other: Protein) -> "Aligned":
        """From positions, which count from 1."""
        if not pairs:
            raise Refusal("An alignment needs at least one pair of positions.")
        for protein, positions in zip((one, other), zip(*pairs, strict=True), strict=True):
            length = len(protein.sequence)
            if list(positions) != sorted(set(positions)) or positions[0] < 1 or positions[-1] > length:
                raise Refusal(f"An alignment's positions in {protein.id} must rise, within 1 to {length}.")
        return cls(*np.array(pairs).T - 1)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip((self.ours + 1).tolist(), (self.theirs + 1).tolist(), strict=True))

    def rows(self, one: str, other: str) -> tuple[str, str]:
        """The two sequences, with `-` in their gaps."""
        top = ""
        bottom = ""
        for (after_i, after_j), (i, j) in zip(
            [(0, 0), *self.pairs], [*self.pairs, (len(one) + 1, len(other) + 1)], strict=True
        ):
            top += one[after_i : i - 1] + "-" * (j - 1 - after_j) + one[i - 1 : i]
            bottom += "-" * (i - 1 - after_i) + other[after_j:j]
        return top, bottom


def align(one: Protein, other: Protein) -> Aligned:
    """A global alignment with BLASTP's scores. Overhanging ends are nearly free, so a domain finds its place."""
    aligner = PairwiseAligner(scoring="blastp")
    aligner.open_end_gap_score = -6
    aligner.extend_end_gap_score = -0.1
    indices = aligner.align(one.sequence, other.sequence)[0].indices
    aligned = Aligned(*indices[:, (indices >= 0).all(0)])
    if len(aligned.ours) < min(_FEWEST_ALIGNED, len(one.sequence), len(other.sequence)):
        raise Refusal(f"{one.id} and {other.id} are too unlike to align.")
    return aligned

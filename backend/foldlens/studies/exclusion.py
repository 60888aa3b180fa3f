"""Recognise the proteins that an atlas's dictionaries were fitted on, and their homologues."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import read_fitted
from foldlens.proteins.homology import clusters
from foldlens.proteins.sequences import Protein
from foldlens.proteins.sketches import Sketch, digest, resembling


@dataclass(frozen=True)
class FittedProteins:
    sequences: Sequence[str] = ()
    """The fitted proteins whose sequences are known. Homologues of these are found by alignment."""
    sketches: Sequence[Sketch] = ()
    """The other fitted proteins, of which the atlas keeps only sketches."""
    unchecked: Sequence[str] = ()
    """What else the dictionaries were fitted on, in words, of which nothing can be recognised."""

    def related(self, sequences: Sequence[str]) -> np.ndarray:
        """Whether each was fitted on, or is a homologue of a protein that was."""
        found = resembling(sequences, self.sketches)
        if self.sequences and sequences:
            labels = clusters([*self.sequences, *sequences])
            found |= np.isin(labels[len(self.sequences) :], labels[: len(self.sequences)])
            # An alignment does not link a sequence of unknown residues even to itself.
            exact = set(self.sequences)
            found |= np.array([sequence in exact for sequence in sequences])
        return found

    def first_unrelated(self, proteins: Sequence[Protein], most: int) -> tuple[list[Protein], int]:
        """Up to `most`, in order, and how many were passed over to find them. A large input is not searched whole."""
        unrelated: list[int] = []
        searched = 0
        while len(unrelated) < most and searched < len(proteins):
            batch = proteins[searched : 2 * (searched + most)]
            unrelated += (searched + np.flatnonzero(~self.related([one.sequence for one in batch]))).tolist()
            searched += len(batch)
        unrelated = unrelated[:most]
        examined = unrelated[-1] + 1 if len(unrelated) == most else len(proteins)
        return [proteins[index] for index in unrelated], examined - len(unrelated)


def fitted_proteins(
    atlas: Atlas, reference: Sequence[Protein] = (), reference_files: Sequence[str] = ()
) -> FittedProteins:
    """An atlas without sketches is taken to have been fitted on all its own proteins, and on all the `reference`."""
    manifest = atlas.manifest
    sketches = read_fitted(atlas.folder)
    known_sequences = sorted(
        {sequence for _, sequence in atlas.proteins.sequences()} | {one.sequence for one in reference}
    )
    unchecked = []
    if manifest.options.imported:
        unchecked.append(f"the training data of the imported dictionaries ({', '.join(manifest.options.imported)})")
    if sketches is None:
        if absent := [name for name in manifest.sample.reference_files if name not in reference_files]:
            unchecked.append(f"the atlas's reference ({', '.join(absent)})")
        if manifest.options.fitted:
            unchecked.append("the corpus of the atlas that the dictionaries came from")
        return FittedProteins(known_sequences, (), unchecked)
    by_digest = {digest(sequence): sequence for sequence in known_sequences}
    aligned = {by_digest[one.digest] for one in sketches if one.digest in by_digest}
    if manifest.options.imported:
        # The sketches say nothing of what those were trained on, so a reference may hold any of it.
        aligned |= {one.sequence for one in reference}
    return FittedProteins(
        sorted(aligned),
        [one for one in sketches if one.digest not in by_digest],
        unchecked,
    )

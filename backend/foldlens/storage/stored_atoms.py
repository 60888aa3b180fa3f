"""A fold's atoms as a protein's shard keeps them: whole thousandths of an Å, in one list for each axis."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

_STEPS_IN_AN_ANGSTROM = 1000  # The precision of an mmCIF file, so the file that is made from them loses nothing.

StoredAtoms = Mapping[str, Sequence[int | None]]


def pack_atoms(atoms: Float[np.ndarray, "residues 14 3"]) -> StoredAtoms:
    """An atom that the model does not place is null."""
    steps = (atoms.astype(float).reshape(-1, 3) * _STEPS_IN_AN_ANGSTROM).round()
    rows = np.ma.masked_array(np.nan_to_num(steps).astype(int), np.isnan(steps))
    return dict(zip("xyz", rows.T.tolist(), strict=True))


def unpack_atoms(stored: StoredAtoms) -> Float[np.ndarray, "residues 14 3"]:
    steps = np.array([stored[axis] for axis in "xyz"], float).T
    return np.asarray(steps.reshape(-1, 14, 3) / _STEPS_IN_AN_ANGSTROM)

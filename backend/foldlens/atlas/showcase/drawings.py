"""A protein's backbone, turned so that a flat picture shows most of it, with chosen residues in front."""

from collections.abc import Iterable

import numpy as np

from foldlens.atlas.protein_store import ProteinStore
from foldlens.atlas.showcase.records import Drawing
from foldlens.proteins.geometry import CA


def draw(proteins: ProteinStore, protein: str, lit: Iterable[int], pairs: Iterable[tuple[int, int]] = ()) -> Drawing:
    positions = sorted(set(lit))
    ca = proteins.atoms(protein)[:, CA].astype(float)
    ca -= ca.mean(0)
    axes = np.linalg.eigh(ca.T @ ca)[1][:, ::-1]
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])  # A mirror image would have left-handed helices.
    trace = ca @ axes
    if trace[np.array(positions, int) - 1, 2].sum() < 0:
        trace *= [1, -1, -1]
    return Drawing(trace=trace.round(1).tolist(), lit=positions, pairs=list(pairs))

"""A protein's backbone, turned so that a flat picture shows most of it, with chosen residues in front."""

from collections.abc import Iterable

from foldlens.atlas.protein_store import ProteinStore
from foldlens.atlas.showcase.records import Drawing


def draw(proteins: ProteinStore, protein: str, lit: Iterable[int], pairs: Iterable[tuple[int, int]] = ()) -> Drawing:
    positions = sorted(set(lit))
    trace = proteins.trace(protein, positions)
    return Drawing(trace=trace.round(1).tolist(), lit=positions, pairs=list(pairs))

"""The structure that came with a protein, beside the model's fold of it."""

import numpy as np

from foldlens.analysis.records import GivenStructure, Numbered
from foldlens.models.fold import Fold
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.geometry import CA, lddt, superpose
from foldlens.proteins.mmcif_writer import write_mmcif


def numbering(structure: Coordinates) -> list[Numbered]:
    return [
        Numbered(
            position=position,
            chain=structure.chain,
            number=author.number if author else None,
            insertion=author.insertion if author else "",
            observed=observed,
        )
        for position, (author, observed) in enumerate(zip(structure.authors, structure.observed, strict=True), 1)
    ]


def given_structure(structure: Coordinates, fold: Fold) -> GivenStructure | None:
    """None if it has no Cα to compare."""
    placed = np.isfinite(structure.backbone[:, CA]).all(1)
    if not placed.any():
        return None
    theirs = structure.backbone[placed, CA].astype(float)
    ours = fold.ca.double().numpy()[placed]
    score, move = superpose(theirs, ours)
    atoms = move(structure.backbone.astype(float))
    plddt = structure.confidence
    title = f"The backbone of chain {structure.chain} (source: {structure.source}), numbered by sequence position."
    return GivenStructure(
        source=structure.source,
        chain=structure.chain,
        tm_score=score,
        lddt=lddt(ours, theirs).mean(),
        mismatches=[
            f"{ours}{position}{theirs}"
            for position, (ours, theirs) in enumerate(zip(fold.sequence, structure.letters, strict=True), 1)
            if theirs not in ("-", ours) and placed[position - 1]
        ],
        ca=[point.round(3).tolist() if there else None for point, there in zip(atoms[:, CA], placed, strict=True)],
        plddt=None if plddt is None else [round(value, 1) if value >= 0 else None for value in plddt.tolist()],
        mmcif=write_mmcif(fold.sequence, atoms, np.zeros(len(atoms)) if plddt is None else plddt, title),
    )

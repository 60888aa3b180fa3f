"""A fold, as the record that users receive."""

from typing import Any

import numpy as np
from jaxtyping import Float
from torch import Tensor

from foldlens.models.fold import Fold
from foldlens.proteins.mmcif_writer import to_mmcif
from foldlens.proteins.records import Activations, FoldedProtein, Recorded
from foldlens.proteins.sequences import Protein

_LIKELY = 0.2


def likely_contacts(chances: Float[Tensor, "residues residues"]) -> Activations:
    contacts = chances.cpu().double().numpy()
    i, j = np.nonzero(np.triu(contacts, 1) > _LIKELY)
    return Activations(i=(i + 1).tolist(), j=(j + 1).tolist(), values=contacts[i, j].round(2).tolist())


def fields_but_coordinates(protein: Protein, fold: Fold) -> dict[str, Any]:
    """What a `FoldedProtein` and an atlas's row have in common, as plain values."""
    return {
        "id": protein.id,
        "name": protein.name,
        "sequence": protein.sequence,
        "plddt": fold.plddt.double().round(decimals=1).tolist(),
        "contacts": likely_contacts(fold.contacts).model_dump(),
        "known_sites": [Recorded(**site._asdict()).model_dump() for site in protein.known.sites],
        "notes": [*protein.notes, *fold.notes],
    }


def folded_protein(protein: Protein, fold: Fold) -> FoldedProtein:
    return FoldedProtein(
        **fields_but_coordinates(protein, fold),
        ca=fold.ca.double().round(decimals=3).tolist(),
        mmcif=to_mmcif(protein.sequence, fold.atoms.numpy(), fold.plddt.numpy(), fold.model),
    )

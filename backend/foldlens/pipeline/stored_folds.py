"""Folds that an atlas already holds, with the language model's states beside them, so that no trunk is run."""

from collections.abc import Iterable

import torch

from foldlens.atlas.protein_store import ProteinStore
from foldlens.models.fold import Distogram, Fold
from foldlens.models.model import FoldingModel
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.proteins.records import Activations
from foldlens.taps import Tap


def _contact_distogram(contacts: Activations, length: int) -> Distogram:
    """It tells only which pairs are in contact, since no more is stored."""
    chances = torch.zeros(length, length)
    i = torch.tensor(contacts.i, dtype=torch.long) - 1
    j = torch.tensor(contacts.j, dtype=torch.long) - 1
    chances[i, j] = torch.tensor(contacts.values)
    chances = chances + chances.T + torch.eye(length)
    bins = torch.stack([chances, torch.zeros_like(chances), 1 - chances], -1)
    return Distogram(bins.log(), torch.tensor([CONTACT_DISTANCE, CONTACT_DISTANCE + 1]))


def stored_fold(proteins: ProteinStore, protein: str, model: FoldingModel, taps: Iterable[Tap]) -> Fold:
    """All of the `taps` must be of the language model."""
    row = proteins.stored(protein, ["sequence", "plddt", "contacts"])
    sequence = row["sequence"]
    return Fold(
        model=model.info,
        sequence=sequence,
        atoms=torch.from_numpy(proteins.atoms(protein)).float(),
        plddt=torch.tensor(row["plddt"]),
        distogram=_contact_distogram(Activations(**row["contacts"]), len(sequence)),
        states={str(tap): model.language_states([sequence], tap.block)[0] for tap in taps},
    )

"""Whether one mutation can break a fold: a residue of the core, one with few contacts, and both changed alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldlens.atlas.records import ProteinEntry
from foldlens.atlas.showcase.drawings import draw
from foldlens.atlas.showcase.records import GuidedStory, Mark, StoryStep
from foldlens.atlas.showcase.subjects import Subjects, legibility
from foldlens.atlas.showcase.wording import counted, fold_step, residues
from foldlens.proteins.geometry import CA, distances
from foldlens.proteins.records import Activations

_HYDROPHOBIC = "AVILMFWY"
_POLAR = "KRQNST"
_CHARGED = "D"
_LIKELY = 0.5
_APART = 6  # In sequence. Nearer residues touch in any helix or turn.
_FEWEST_CONTACTS = 4
_WELL_PACKED = 8  # Contacts. More do not make a better example.
_CROWD_RADIUS = 12.0
_SURVEYED = 200
_WEIGHED = 12
_QUICK_LENGTH = 100  # The last step folds the protein three times while a visitor waits.


class _Core(NamedTuple):
    protein: ProteinEntry
    position: int
    partners: dict[int, list[int]]
    """Each residue's likely contacts, by position."""


def _partners(contacts: Activations) -> dict[int, list[int]]:
    partners: dict[int, list[int]] = {}
    for i, j, probability in zip(contacts.i, contacts.j or [], contacts.values, strict=True):
        if probability > _LIKELY and j - i >= _APART:
            partners.setdefault(i, []).append(j)
            partners.setdefault(j, []).append(i)
    return partners


def _suitability(protein: ProteinEntry) -> float:
    return legibility(protein) * min(1, _QUICK_LENGTH / protein.length)


def _cores(subjects: Subjects) -> Iterator[_Core]:
    """In each of some small, confident folds, the hydrophobic residue with the most contacts."""
    confident = subjects.proteins.search(limit=_SURVEYED).items
    for protein in sorted(confident, key=_suitability, reverse=True)[:_WEIGHED]:
        stored = subjects.proteins.stored(protein.id, ["sequence", "contacts"])
        partners = _partners(Activations(**stored["contacts"]))
        counts = {at: len(others) for at, others in partners.items() if stored["sequence"][at - 1] in _HYDROPHOBIC}
        if max(counts.values(), default=0) >= _FEWEST_CONTACTS:
            yield _Core(protein, max(counts, key=counts.__getitem__), partners)


def _control(subjects: Subjects, core: _Core) -> int | None:
    """The least crowded polar residue in the more confident half of the fold."""
    stored = subjects.proteins.stored(core.protein.id, ["sequence", "plddt"])
    crowding = (distances(subjects.proteins.atoms(core.protein.id)[:, CA]) < _CROWD_RADIUS).sum(1)
    confident = np.flatnonzero(np.array(stored["plddt"]) >= np.median(stored["plddt"])).tolist()
    polar = [at + 1 for at in confident if stored["sequence"][at] in _POLAR and at + 1 not in core.partners]
    return min(polar, key=lambda position: crowding[position - 1], default=None)


def _story(subjects: Subjects, core: _Core, control: int) -> GuidedStory:
    protein = core.protein.id
    sequence = subjects.sequence(protein)
    partners = sorted(core.partners[core.position])
    pairs = [(min(core.position, other), max(core.position, other)) for other in partners]
    inside = Mark(name=residues(sequence, [core.position]), positions=[core.position], pairs=pairs)
    outside = Mark(name=residues(sequence, [control]), positions=[control])
    steps = [
        fold_step(subjects.model, core.protein),
        StoryStep(
            heading="A residue of the core",
            text=f"No hydrophobic residue has more contacts than {inside.name}. The model has it touch "
            f"{counted(len(partners), 'residue')} that are {_APART} or more away in sequence: "
            f"{residues(sequence, partners)}.",
            protein=protein,
            marks=[inside, Mark(name="Its contacts", positions=partners)],
            why={"contact": "{}-{}".format(*max(pairs, key=lambda pair: pair[1] - pair[0]))},
        ),
        StoryStep(
            heading="A residue to compare it with",
            text=f"{outside.name} is polar, and has no such contact. If packing is what matters, the same change "
            f"should cost less there than at {inside.name}.",
            protein=protein,
            marks=[inside, outside],
        ),
        StoryStep(
            heading="Change each to aspartate",
            text="Aspartate is charged, and seldom found in a core. The model folds each variant afresh, and a "
            "language model scores it. Both are predictions, and neither is a measured stability.",
            protein=protein,
            marks=[inside, outside],
            variants=[f"{mark.name}{_CHARGED}" for mark in (inside, outside)],
        ),
    ]
    return GuidedStory(
        name="mutation",
        title="Can one mutation break a fold?",
        protein=core.protein,
        drawing=draw(subjects.proteins, protein, [core.position], pairs),
        steps=steps,
    )


def mutation_story(subjects: Subjects) -> GuidedStory | None:
    def merit(core: _Core) -> float:
        return min(_WELL_PACKED, len(core.partners[core.position])) * _suitability(core.protein)

    for core in sorted(_cores(subjects), key=merit, reverse=True):
        if control := _control(subjects, core):
            return _story(subjects, core, control)
    return None

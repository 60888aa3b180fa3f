"""What the site head learns from: for each residue and each kind of site, yes, no or unknown.

Swiss-Prot is silent about many true sites. Where that silence is known not to mean "no", the truth is unknown, or
the head would be trained to miss the very sites that a biologist expects.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from foldlens.proteins.known_regions import KnownRegion
from foldlens.proteins.known_sites import SITE_TYPES, KnownSite, SiteType
from foldlens.proteins.ligands import METALS, OTHER_LIGANDS, KnownLigand
from foldlens.proteins.sequences import Protein

YES, NO, UNKNOWN = 1, 0, -1
_METAL_LIGANDS = "CHDE"
_BESIDE_A_LIGAND = 2
_LONGEST_CONTACT = 20  # Some entries give a whole domain as the site of its ligand.
# Zinc fingers are built of these pairs, and many have no feature at all in their entry.
_KNUCKLE = re.compile("(?=C..[CH]|H..C)")
_FINGER_REACH = 25  # How far from its pair of cysteines a finger's other two ligands may lie.


class SiteKind(NamedTuple):
    type: SiteType
    ligand: str | None = None


SITE_KINDS = (
    *(SiteKind(kind) for kind in SITE_TYPES),
    *(SiteKind("metal_binding", metal) for metal in METALS),
    *(SiteKind("ligand_binding", ligand) for ligand in OTHER_LIGANDS),
)


def _mask(length: int, spans: Iterable[KnownLigand | KnownRegion | KnownSite], margin: int = 0) -> np.ndarray:
    mask = np.zeros(length, bool)
    for span in spans:
        mask[max(0, span.start - 1 - margin) : span.end + margin] = True
    return mask


def _is_broad(site: KnownSite) -> bool:
    return site.type == "ligand_binding" and site.end - site.start >= _LONGEST_CONTACT


def site_truth(protein: Protein) -> Int[np.ndarray, "residues kinds"]:
    known = protein.known
    length = len(protein.sequence)
    letters = np.array(list(protein.sequence))
    marks = dict(zip(SITE_TYPES, known.marks(length).T, strict=True))
    in_finger = _mask(length, (region for region in known.regions if region.type == "zinc_finger"))
    named = _mask(length, known.ligands)
    may_bind_metal = in_finger & np.isin(letters, list(_METAL_LIGANDS))
    in_a_broad_site = _mask(length, (site for site in known.sites if _is_broad(site)))
    if not known.has("metal_binding"):
        may_bind_metal |= _mask(length, (region for region in known.regions if "EF-hand" in region.name))
        for knuckle in _KNUCKLE.finditer(protein.sequence):
            may_bind_metal[[knuckle.start(), knuckle.start() + 3]] = True
        for pair in re.finditer("C..C", protein.sequence):
            near = slice(max(0, pair.start() - _FINGER_REACH), pair.end() + _FINGER_REACH)
            may_bind_metal[near] |= np.isin(letters[near], ["C", "H"])

    truth = np.full((length, len(SITE_KINDS)), UNKNOWN, np.int8)
    for column, (kind, ligand) in zip(truth.T, SITE_KINDS, strict=True):
        own = [one for one in known.ligands if one.name == ligand]
        # A secreted protein that has no bond or sugar on record has usually not been examined.
        unexamined = kind in ("disulfide", "glycosylation") and known.has("signal_peptide") and not known.has(kind)
        if (kind in known.covered and not unexamined) or ligand in known.also_covered:
            column[:] = NO
        if kind == "metal_binding":
            if ligand not in known.also_covered:
                column[may_bind_metal] = UNKNOWN
            column[marks["disulfide"]] = NO
        if kind == "disulfide":
            column[in_finger | marks["metal_binding"]] = NO
        if ligand:
            # A ligand that is called only "substrate" or "a divalent metal" may be this one.
            column[marks[kind] & ~named] = UNKNOWN
        if kind == "ligand_binding":
            # Curators list a large ligand's closest contacts, and differ over their neighbours.
            column[_mask(length, own, _BESIDE_A_LIGAND)] = UNKNOWN
        column[_mask(length, own) if ligand else marks[kind]] = YES
        if kind == "ligand_binding":
            column[in_a_broad_site] = UNKNOWN
    return truth

"""What can be measured at each residue of a protein, from its sequence, its structure and its known sites."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pydssp
from biotite.structure import AtomArray, sasa

from foldlens.proteins.geometry import (
    CA,
    CB,
    CONTACT_DISTANCE,
    Backbone,
    C,
    N,
    O,
    distances,
    ideal_beta_carbons,
    torsions,
    unit,
)
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import Protein, residue_ids

LOOP, HELIX, STRAND = range(3)
SHAPES = ("loop", "helix", "strand")
SOURCES = ("the model's own fold", "a supplied structure", "an experimental structure")
OWN_FOLD, SUPPLIED, EXPERIMENT = range(3)
LONG_RANGE = 12
BURIED = 0.2
NONE = -(2**15)
"""The offset to a partner that a residue does not have."""

# Each side chain as one sphere, in the order of `ALPHABET`: its distance from Cα toward Cβ, and its radius, in Å.
_SIDE_CHAIN_DISTANCE = (
    np.array([15, 30, 22, 22, 20, 26, 26, 0, 25, 21, 23, 29, 25, 27, 15, 18, 19, 30, 30, 19, 20]) / 10
)
_SIDE_CHAIN_RADIUS = np.array([19, 27, 23, 23, 22, 25, 25, 19, 26, 26, 26, 26, 26, 28, 23, 20, 23, 30, 29, 24, 24]) / 10
_BACKBONE_RADII = (1.65, 1.87, 1.76, 1.4)
_PROBE_RADIUS = 1.4
_MOST_EXPOSED = 0.8  # The share of a sphere that counts as fully exposed, to match all-atom accessibility.
_DISULFIDE_DISTANCE = 4.5  # Å between the Cβ of two cysteines.


@dataclass(frozen=True)
class Residues:
    """One row a residue, of one protein or of many. Structural columns mean nothing where `placed` is false."""

    letter: np.ndarray
    position: np.ndarray
    """In its own chain, counted from 1."""
    length: np.ndarray
    marks: np.ndarray
    covered: np.ndarray
    """Like `marks`, one column for each of `SITE_TYPES`."""
    source: np.ndarray
    placed: np.ndarray
    shape: np.ndarray
    angles: np.ndarray
    """φ and ψ, in degrees."""
    exposure: np.ndarray
    """The side chain's relative solvent accessibility, from 0 to 1."""
    contacts: np.ndarray
    far_contacts: np.ndarray
    beta: np.ndarray
    directions: np.ndarray
    """Unit vectors: along the side chain, along the chain, and along the carbonyl."""
    antiparallel: np.ndarray
    parallel: np.ndarray
    """Like `antiparallel` and `bonded`, the offsets in sequence to the residue's partners."""
    bonded: np.ndarray

    def __len__(self) -> int:
        return len(self.letter)

    @classmethod
    def joined(cls, parts: Sequence["Residues"]) -> "Residues":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def _complete_backbone(backbone: Backbone) -> Backbone:
    """The backbone with each missing O and Cβ placed ideally. Glycine gets a Cβ too."""
    ideal = backbone.copy()
    following = np.roll(backbone[:, N], -1, axis=0)
    outward = unit(backbone[:, C] - backbone[:, CA]) + unit(backbone[:, C] - following)
    ideal[:, O] = backbone[:, C] + 1.23 * unit(outward)
    ideal[:, CB] = ideal_beta_carbons(backbone)
    return np.where(np.isnan(backbone), ideal, backbone)


def _exposure(backbone: Backbone, letters: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Each side chain's relative solvent accessibility.

    It is read from the backbone and Cβ alone, so that it means the same in structures with and without side chains.
    """
    atoms = AtomArray(5 * len(backbone))
    sphere_centres = backbone[:, CA] + side * _SIDE_CHAIN_DISTANCE[letters, None]
    atoms.coord = np.concatenate([backbone[:, :CB], sphere_centres[:, None]], 1).reshape(-1, 3)
    radii = np.column_stack([np.tile(_BACKBONE_RADII, (len(letters), 1)), _SIDE_CHAIN_RADIUS[letters]]).ravel()

    present = np.isfinite(atoms.coord).all(1)
    spheres = np.arange(len(atoms)) % 5 == CB
    area = np.zeros(len(atoms))
    if spheres[present].any():
        area[present] = sasa(atoms[present], _PROBE_RADIUS, spheres[present], False, 100, vdw_radii=radii[present])
    exposure: np.ndarray = area[spheres] / (
        4 * np.pi * (_SIDE_CHAIN_RADIUS[letters] + _PROBE_RADIUS) ** 2 * _MOST_EXPOSED
    )
    return exposure.clip(0, 1)


def _partner_offsets(linked: np.ndarray, most: int) -> np.ndarray:
    """For each residue, the offsets in sequence to up to `most` residues that it is linked to, padded with `NONE`."""
    offsets = np.full((len(linked), most), NONE, np.int16)
    i, j = np.nonzero(linked)
    offsets[i, (np.arange(len(i)) - np.searchsorted(i, i)).clip(max=most - 1)] = j - i
    return offsets


def _secondary_structure(backbone: Backbone, sequence: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each residue's shape, and which pairs form an antiparallel or a parallel bridge, as DSSP defines them."""
    length = len(sequence)
    if length < 7:
        return np.full(length, LOOP), *np.zeros((2, length, length), bool)  # type: ignore[return-value]
    donors = np.array([letter != "P" for letter in sequence])
    bonds = np.pad(pydssp.get_hbond_map(backbone[:, :CB], donor_mask=donors).T > 0, 1)  # From C=O of i to N-H of j.
    same = slice(1, -1)
    ahead = slice(2, None)
    behind = slice(None, -2)
    antiparallel = (bonds & bonds.T)[same, same] | (bonds[behind, ahead] & bonds[behind, ahead].T)
    parallel = bonds[behind, same] & bonds[same, ahead].T
    apart = np.abs(np.arange(length) - np.arange(length)[:, None]) > 2
    shape = pydssp.assign(backbone[:, :CB], donor_mask=donors, out_type="index")
    return shape, antiparallel & apart, (parallel | parallel.T) & apart


def measure_residues(protein: Protein, own_fold: Backbone) -> Residues:
    """Measure the structure that came with the protein or, if that is missing or has only Cα, the model's own fold."""
    backbone = own_fold
    source = OWN_FOLD
    if (given := protein.structure) and given.has_backbone:
        backbone = given.backbone
        source = EXPERIMENT if given.source == "experiment" else SUPPLIED
    backbone = _complete_backbone(backbone.astype(float))

    letters = np.array(residue_ids(protein.sequence))
    length = len(letters)
    n, ca, c, o, beta = backbone.transpose(1, 0, 2)
    side = unit(beta - ca)
    apart = distances(beta)
    separation = np.abs(np.arange(length) - np.arange(length)[:, None])

    cysteine = np.array([letter == "C" for letter in protein.sequence])
    bonded = (apart < _DISULFIDE_DISTANCE) & (separation > 0) & cysteine & cysteine[:, None]
    if "disulfide" in protein.known.covered:
        bonded[:] = False
        for site in protein.known.sites:
            if site.partner:
                bonded[site.start - 1, site.partner - 1] = True

    angles = np.full((length, 2), np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        angles[1:, 0], angles[:-1, 1] = torsions(backbone)
        shape, antiparallel, parallel = _secondary_structure(backbone, protein.sequence)

    return Residues(
        letter=letters.astype(np.int8),
        position=np.arange(1, length + 1, dtype=np.int16),
        length=np.full(length, length, np.int16),
        marks=protein.known.marks(length),
        covered=np.tile([kind in protein.known.covered for kind in SITE_TYPES], (length, 1)),
        source=np.full(length, source, np.int8),
        placed=np.isfinite(backbone[:, : C + 1]).all(axis=(1, 2)),
        shape=shape.astype(np.int8),
        angles=np.degrees(angles).astype(np.float16),
        exposure=_exposure(backbone, letters, side).astype(np.float16),
        contacts=((apart < CONTACT_DISTANCE) & (separation > 0)).sum(1).astype(np.int16),
        far_contacts=((apart < CONTACT_DISTANCE) & (separation >= LONG_RANGE)).sum(1).astype(np.int16),
        beta=beta.astype(np.float32),
        directions=np.stack([side, unit(c - n), unit(o - c)], axis=1).astype(np.float16),
        antiparallel=_partner_offsets(antiparallel, 2),
        parallel=_partner_offsets(parallel, 2),
        bonded=_partner_offsets(bonded, 1),
    )

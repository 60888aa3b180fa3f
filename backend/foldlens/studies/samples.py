"""Which proteins, residues and pairs the studies look at."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, get_args

import numpy as np

from foldlens.features.measured_labels.pair_terms import Pairs
from foldlens.features.residue_properties import HELIX, Residues
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import Protein

Relation = Literal[
    "any", "residue contact", "ladder continuation", "strand orientation", "strand pairing", "helix i to i+4"
]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
POINT_SITES = [SITE_TYPES.index(kind) for kind in ("active_site", "metal_binding", "ligand_binding")]

_RESIDUES = 70
_EXTRA_SITES = 20
_ANY_PAIRS = 120
_PAIRS = 220
_MIN_SEPARATION = 6
_PARTNER_DISTANCES = (4.4, 5.6)  # Å between Cα. Parallel and antiparallel partners both lie in this range.


def sample_proteins(proteins: Sequence[Protein], most: int, random: np.random.Generator) -> list[Protein]:
    """No sequence twice. Each type of known site takes a turn, so that rare types are not crowded out."""
    shuffled = [proteins[index] for index in random.permutation(len(proteins))]
    by_type = [[one for one in shuffled if any(site.type == kind for site in one.known.sites)] for kind in SITE_TYPES]
    chosen: dict[str, Protein] = {}
    for protein in [*(one for turn in zip_longest(*by_type) for one in turn if one), *shuffled]:
        chosen.setdefault(protein.sequence, protein)
    return list(chosen.values())[:most]


def sample_residues(residues: Residues, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Residues drawn at random and then some more of the known point sites, with a mask of the random ones."""
    even, rest = np.split(random.permutation(len(residues)), [_RESIDUES])
    chosen = np.append(even, rest[residues.marks[rest][:, POINT_SITES].any(1)][:_EXTRA_SITES])
    return chosen, np.arange(len(chosen)) < len(even)


def _matched_by_separation(
    truth: np.ndarray, allowed: np.ndarray, separation: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """True pairs, each with a false one as far apart in sequence, so that separation alone says nothing."""
    chosen: list[int] = []
    positives = random.permutation(np.flatnonzero(truth & allowed))[: _PAIRS // 2]
    for apart in np.unique(separation[positives]):
        negatives = random.permutation(np.flatnonzero(allowed & ~truth & (separation == apart)))
        for both in zip(positives[separation[positives] == apart], negatives, strict=False):
            chosen += both
    return np.array(chosen, int)


def sample_pairs(residues: Residues, ca: np.ndarray | None, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Pairs with i < j for each relation. Without an experiment's `ca` there are only those of `any`."""
    ends = np.array(np.triu_indices(len(residues), 1))
    pairs = Pairs(residues, ends)
    apart = np.full(ends.shape[1], np.nan)
    placed = pairs.both(residues.placed)

    def at_random(allowed: np.ndarray, most: int = _PAIRS) -> np.ndarray:
        return random.permutation(np.flatnonzero(allowed))[:most]

    drawn = {"any": (at_random(placed, _ANY_PAIRS), placed)}
    if ca is not None:
        apart = np.linalg.norm(ca[pairs.i] - ca[pairs.j], axis=1)
        parallel = pairs.linked(residues.parallel)
        antiparallel = pairs.linked(residues.antiparallel)
        bridged = parallel | antiparallel
        contact = pairs.distance < CONTACT_DISTANCE
        bridges = np.zeros((len(residues) + 1,) * 2, bool)
        bridges[pairs.i, pairs.j] = bridged
        continued = bridges[pairs.i + 1, pairs.j + np.where(parallel, 1, -1)]
        helical = pairs.same_element & (residues.shape[pairs.i] == HELIX)
        distant = placed & (pairs.separation >= _MIN_SEPARATION)
        separation = pairs.separation
        at_partner_distance = (apart > _PARTNER_DISTANCES[0]) & (apart < _PARTNER_DISTANCES[1])
        drawn |= {
            "residue contact": (_matched_by_separation(contact, distant, separation, random), contact),
            "ladder continuation": (at_random(bridged), continued),
            "strand orientation": (at_random(bridged & at_partner_distance), parallel),
            "strand pairing": (_matched_by_separation(bridged, placed, separation, random), bridged),
            "helix i to i+4": (
                _matched_by_separation(helical, placed & (separation == 4), separation, random),
                helical,
            ),
        }
    rows = np.concatenate([rows for rows, _ in drawn.values()])
    return {
        "ends": ends[:, rows].T,
        "apart": apart[rows],
        "truth": np.concatenate([truth[rows] for rows, truth in drawn.values()]),
        "relation": np.concatenate([np.full(len(rows), RELATIONS.index(name)) for name, (rows, _) in drawn.items()]),
    }

"""Which cysteine is bonded to which: the best matching overall, since a cysteine has at most one partner."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.special import expit, logit

from foldlens.models.fold import Fold
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.geometry import CA, beta_carbons, distances
from foldlens.sites.records import PRECISION, PartnerSource

# In Å. Bonded cysteines have their Cβ about 3.9 apart, and their Cα never much more than 7.
_BONDED_BETA = 4.7
_BONDED_ALPHA = 7.5

# A distogram is not told that sulphurs attract, so it doubts true bonds. With this reach, in Å, and these added
# log-odds, a pair's probability matched how often it was right (see docs/sites.md).
_FOLD_REACH = 5.25
_ADDED_LOG_ODDS = 2.0


class Partner(NamedTuple):
    position: int
    source: PartnerSource
    score: float | None


def _possible_bonds(positions: np.ndarray, merits: np.ndarray) -> nx.Graph:
    """Cysteines joined where a bond has a positive merit. Neighbours in the chain all but never bond."""
    graph = nx.Graph()
    for one, other in np.argwhere((merits > 0) & (positions - positions[:, None] > 1)):
        graph.add_edge(int(positions[one]), int(positions[other]), weight=float(merits[one, other]))
    return graph


def _best_matching(graph: nx.Graph) -> tuple[set[tuple[int, int]], float]:
    bonds = nx.max_weight_matching(graph)
    return bonds, sum(graph.edges[bond]["weight"] for bond in bonds)


def likely_bonds(positions: np.ndarray, near: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """The best matching, given how likely each two cysteines are to be within reach.

    A bond's probability weighs that matching against the best one without the bond, so it is low where two ways of
    pairing compete, however likely each pair is to be close.
    """
    graph = _possible_bonds(positions, logit(near.clip(1e-6, 1 - 1e-6)) + _ADDED_LOG_ODDS)
    for members in nx.connected_components(graph):
        rivals = graph.subgraph(members).copy()
        bonds, merit = _best_matching(rivals)
        for bond in bonds:
            _, merit_without = _best_matching(nx.restricted_view(rivals, [], [bond]))
            yield min(bond), max(bond), float(expit(merit - merit_without))


def observed_bonds(positions: np.ndarray, beta: np.ndarray) -> set[tuple[int, int]]:
    """As many bonds as the Cβ atoms allow and then, among those matchings, the tightest."""
    apart = distances(beta)
    return _best_matching(_possible_bonds(positions, np.where(apart < _BONDED_BETA, 100 - apart, 0)))[0]


def pair_cysteines(fold: Fold, structure: Coordinates | None) -> dict[int, Partner]:
    """By position. A supplied structure decides for the cysteines that it places, and the fold for the rest."""
    rows = np.array([row for row, letter in enumerate(fold.sequence) if letter == "C"], int)
    near = fold.distogram.below(_FOLD_REACH).cpu().numpy()[np.ix_(rows, rows)]
    bonds: list[tuple[int, int, PartnerSource, float | None]] = []
    if structure:
        is_cysteine = np.array([structure.letters[row] == "C" for row in rows], bool)
        backbone = np.where(is_cysteine[:, None, None], structure.backbone[rows], np.nan)
        beta = beta_carbons(backbone, "C" * len(rows))
        bonds += [(one, other, "structure", None) for one, other in observed_bonds(rows + 1, beta)]
        placed = np.isfinite(beta).all(1)
        # A structure of Cα alone cannot show a bond, but it can rule one out.
        near[placed | placed[:, None] | (distances(backbone[:, CA]) > _BONDED_ALPHA)] = 0
    for one, other, chance in likely_bonds(rows + 1, near):
        if chance >= PRECISION:
            bonds.append((one, other, "fold", round(chance, 3)))
    partners = {}
    for one, other, source, score in bonds:
        partners[one] = Partner(other, source, score)
        partners[other] = Partner(one, source, score)
    return partners

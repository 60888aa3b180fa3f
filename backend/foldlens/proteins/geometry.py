"""Backbone geometry, and the scores that compare two structures."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial.distance import cdist

ATOMS = ("N", "CA", "C", "O", "CB")
N, CA, C, O, CB = range(5)  # noqa: E741
CONTACT_DISTANCE = 8.0
LDDT_RADIUS = 15.0
LDDT_TOLERANCES = (0.5, 1.0, 2.0, 4.0)

Backbone = Float[np.ndarray, "residues 5 3"]
Points = Float[np.ndarray, "residues 3"]

# N, Cα, C and Cβ in the residue's own frame, from Engh and Huber's bond lengths and angles for alanine.
IDEAL = np.array([[-0.525, 1.363, 0.0], [0.0, 0.0, 0.0], [1.526, 0.0, 0.0], [-0.529, -0.774, -1.205]])


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def frames(backbone: Backbone) -> Float[np.ndarray, "residues 3 3"]:
    """Each residue's axes, as columns: x toward C, y toward N within their plane."""
    x = unit(backbone[:, C] - backbone[:, CA])
    z = unit(np.cross(x, backbone[:, N] - backbone[:, CA]))
    return np.stack([x, np.cross(z, x), z], axis=-1)


def ideal_beta_carbons(backbone: Backbone) -> Points:
    """Where each residue's Cβ would lie with ideal geometry."""
    ideal: np.ndarray = backbone[:, CA] + frames(backbone) @ IDEAL[3]
    return ideal


def beta_carbons(backbone: Backbone, sequence: str) -> Points:
    """The atoms that contacts are measured between: Cβ, placed ideally where it is missing, and Cα for glycine."""
    beta = np.where(np.isnan(backbone[:, CB]), ideal_beta_carbons(backbone), backbone[:, CB])
    return np.where(np.array([letter == "G" for letter in sequence])[:, None], backbone[:, CA], beta)


def torsions(backbone: Backbone) -> Float[np.ndarray, "2 residues-1"]:
    """In radians, at each peptide bond: φ of the residue after it, and ψ of the one before."""
    from biotite.structure import dihedral  # Biotite is slow to import.

    n, ca, c = (backbone[:, atom] for atom in (N, CA, C))
    return np.stack([dihedral(c[:-1], n[1:], ca[1:], c[1:]), dihedral(n[:-1], ca[:-1], c[:-1], n[1:])])


def distances(points: Points) -> Float[np.ndarray, "residues residues"]:
    matrix: np.ndarray = cdist(points, points)
    return matrix


def lddt(model: Points, reference: Points) -> Float[np.ndarray, " residues"]:
    """Per residue, the share of its reference distances under 15 Å that the model keeps, over four tolerances."""
    true = distances(reference)
    near = (true < LDDT_RADIUS) & ~np.eye(len(true), dtype=bool)
    error = np.abs(distances(model) - true)
    kept = np.mean([error < tolerance for tolerance in LDDT_TOLERANCES], axis=0)
    score: np.ndarray = (kept * near).sum(1) / near.sum(1).clip(1)
    return score


def best_rotations(covariance: Float[np.ndarray, "*batch 3 3"]) -> Float[np.ndarray, "*batch 3 3"]:
    """The proper rotations R that bring `R @ moving` nearest `fixed`, given the sums of `fixed ⊗ moving`."""
    left, _, right = np.linalg.svd(covariance)
    left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    rotations: np.ndarray = left @ right
    return rotations


def tm_score(model: Points, reference: Points) -> float:
    return superpose(model, reference)[0]


def superpose(model: Points, reference: Points) -> tuple[float, Callable[[np.ndarray], np.ndarray]]:
    """The TM-score of two versions of one chain, and the move of the model's atoms that gives it.

    It is maximised over superpositions that start from the chain's fragments.
    """
    length = len(reference)
    d0 = max(0.5, 1.24 * np.cbrt(length - 15) - 1.8)
    index = np.arange(length)
    sizes = {max(min(4, length), length >> halvings) for halvings in range(6)}
    weights = np.array(
        [(index >= at) & (index < at + size) for size in sizes for at in range(0, length - size + 1, size // 2 or 1)],
        dtype=float,
    )

    for _ in range(20):
        weights /= weights.sum(1, keepdims=True)
        model_centres = weights @ model
        reference_centres = weights @ reference
        moving = model - model_centres[:, None]
        fixed = reference - reference_centres[:, None]
        rotations = best_rotations((fixed * weights[..., None]).mT @ moving)
        terms = 1 / (1 + np.square(moving @ rotations.mT - fixed).sum(-1) / d0**2)
        weights = terms**2  # Least squares under these weights never lowers the score.

    best = terms.mean(1).argmax()
    return float(
        terms[best].mean()
    ), lambda atoms: (atoms - model_centres[best]) @ rotations[best].T + reference_centres[best]


def contact_precision(predicted: Float[np.ndarray, "residues residues"], beta: Points, separation: int = 24) -> float:
    """Precision at L: the share of contacts among the L best-scored pairs at least `separation` apart."""
    i, j = np.triu_indices(len(beta), separation)
    contact: Bool[np.ndarray, " pairs"] = distances(beta)[i, j] < CONTACT_DISTANCE
    return float(contact[np.argsort(-predicted[i, j], kind="stable")[: len(beta)]].sum() / len(beta))

"""From one frame a residue to a connected backbone.

Frames placed one by one leave the peptide bonds between them short or twisted. Each round fits an ideal peptide plane
to every bond, then moves the atoms to agree with those planes, under a tether to the start that keeps loosening.
That settles slowly where two frames disagree, so Newton's method finishes, with the least move to ideal geometry.
"""

import numpy as np
from jaxtyping import Float
from scipy import sparse
from scipy.linalg import solveh_banded
from scipy.sparse.linalg import spsolve

from foldlens.proteins.geometry import CA, CB, IDEAL, Backbone, C, N, O, Points, best_rotations, frames, unit

# Cα, C, the next N, the next Cα, and O, from Engh and Huber's bond lengths and angles.
_TRANS = np.array([[0, 0, 0], [1.525, 0, 0], [2.112, 1.192, 0], [3.561, 1.358, 0], [2.155, -1.057, 0]])
_CIS = np.array([[0, 0, 0], [1.525, 0, 0], [2.169, 1.163, 0], [1.529, 2.473, 0], [2.141, -1.066, 0]])
_WITHIN_RESIDUE = ((N, CA, 1.458), (CA, C, 1.525), (N, C, 2.462))
_SPRING = 0.25
_TETHERS = np.geomspace(0.3, 1e-3, 25)
_NEWTON_STEPS = 30
_TOLERANCE = 0.02
_LARGEST_MOVE = 0.4  # Å, like the tolerance.


def _fit_planes(atoms: np.ndarray, planes: np.ndarray, plane_atoms: np.ndarray) -> np.ndarray:
    """The ideal peptide planes, rotated to fit the atoms, with each plane's centre at the origin."""
    found = atoms[plane_atoms]
    return planes @ best_rotations((found - found.mean(1, keepdims=True)).mT @ planes[:, :4]).mT  # type: ignore[no-any-return]


def _idealise(atoms: np.ndarray, planes: np.ndarray, plane_atoms: np.ndarray) -> np.ndarray:
    """Move the atoms as little as possible to reach ideal geometry, by Newton's method.

    Bond lengths and angles are held as distances between atoms, and a flat peptide as a tetrahedron with no volume.
    """
    residues = np.arange(0, len(atoms), 3)[:, None]
    spans = [(residues + np.array(ends), np.full(len(residues), apart)) for *ends, apart in _WITHIN_RESIDUE]
    for ends in ([0, 2], [1, 2], [1, 3]):
        spans.append((plane_atoms[:, ends], np.linalg.norm(planes[:, ends[0]] - planes[:, ends[1]], axis=1)))
    pairs, ideal = map(np.concatenate, zip(*spans, strict=True))
    rows = np.append(np.arange(len(pairs)).repeat(6), len(pairs) + np.arange(len(plane_atoms)).repeat(12))
    columns = (3 * np.append(pairs, plane_atoms)[:, None] + np.arange(3)).ravel()

    for _ in range(_NEWTON_STEPS):
        between = atoms[pairs[:, 1]] - atoms[pairs[:, 0]]
        edges = atoms[plane_atoms[:, 1:]] - atoms[plane_atoms[:, :1]]
        faces = np.cross(np.roll(edges, -1, axis=1), np.roll(edges, -2, axis=1)) / 4
        violations = np.append(np.linalg.norm(between, axis=1) - ideal, np.vecdot(faces[:, 0], edges[:, 0]))
        if np.abs(violations).max() < _TOLERANCE:
            break

        slopes = np.append(np.stack([-unit(between), unit(between)], 1), np.hstack([-faces.sum(1)[:, None], faces]))
        jacobian = sparse.csr_array((slopes, (rows, columns)), (len(violations), atoms.size))
        move = jacobian.T @ spsolve(jacobian @ jacobian.T + 1e-3 * sparse.eye_array(len(violations)), violations)
        atoms = atoms - move.reshape(-1, 3) * min(1, _LARGEST_MOVE / np.abs(move).max())
    return atoms


def build_backbone(sequence: str, ca: Points, axes: Float[np.ndarray, "residues 3 3"]) -> Backbone:
    """N, Cα, C, O and Cβ of a connected chain, as near as possible to the given positions and frames."""
    length = len(sequence)
    start = (ca[:, None] + IDEAL[: C + 1] @ axes.mT).reshape(-1, 3)
    plane_atoms = 3 * np.arange(length - 1)[:, None] + np.arange(CA, CA + 4)
    before_proline = np.array([letter == "P" for letter in sequence[1:]], bool)
    cis = before_proline & (np.linalg.norm(np.diff(ca, axis=0), axis=1) < 3.2)
    planes = np.where(cis[:, None, None], _CIS, _TRANS)
    planes -= planes[:, :4].mean(1, keepdims=True)

    # The normal equations, by diagonal: each plane ties its four atoms together, and springs tie each residue.
    bands = np.zeros((4, 3 * length))
    for gap in range(4):
        np.add.at(bands[gap], plane_atoms[:, : 4 - gap], 0.75 if gap == 0 else -0.25)
    for first, second, _ in _WITHIN_RESIDUE:
        bands[0].reshape(-1, 3)[:, [first, second]] += _SPRING
        bands[second - first, first::3] -= _SPRING
    firmness = np.tile([0.3, 1.0, 0.3], length)

    atoms = start
    for tether in _TETHERS:
        pull = tether * firmness[:, None] * start
        np.add.at(pull, plane_atoms, _fit_planes(atoms, planes, plane_atoms)[:, :4])
        for first, second, distance in _WITHIN_RESIDUE:
            span = _SPRING * distance * unit(atoms[second::3] - atoms[first::3])
            pull[second::3] += span
            pull[first::3] -= span
        tethered_bands = np.vstack([bands[0] + tether * firmness, bands[1:]])
        atoms = solveh_banded(tethered_bands[: 3 * length], pull, lower=True)

    atoms = _idealise(atoms, planes, plane_atoms)
    backbone = np.full((length, 5, 3), np.nan)
    backbone[:, : C + 1] = atoms.reshape(-1, 3, 3)
    fitted = _fit_planes(atoms, planes, plane_atoms)
    turned = frames(backbone)
    backbone[:-1, O] = backbone[:-1, C] + fitted[:, 4] - fitted[:, 1]
    backbone[-1, O] = backbone[-1, CA] + turned[-1] @ _TRANS[4]
    has_beta = np.array([letter not in "GX" for letter in sequence])
    backbone[has_beta, CB] = (backbone[:, CA] + turned @ IDEAL[3])[has_beta]
    return backbone

"""From predicted pair geometry to a position and a frame for each residue, with nothing learned.

1. Classical scaling of the expected distances gives a start, which stress majorisation refines.
2. Each frame is turned to fit its predicted neighbours, then one linear system moves every Cα; and again.
3. Distances cannot tell a fold from its mirror image but frames can, so both start step 2 and the better goes on.
"""

import torch
from jaxtyping import Float
from scipy.sparse.csgraph import shortest_path
from torch import Tensor

from foldlens.models.fold import Distogram
from foldlens.models.sapling.network import BIN_WIDTH, EDGES, Geometry
from foldlens.proteins.geometry import CA, IDEAL, LDDT_RADIUS, LDDT_TOLERANCES, C, N, best_rotations

Points = Float[Tensor, "residues 3"]
Axes = Float[Tensor, "residues 3 3"]

_SCALING_STEPS = 30
_MIRROR_STEPS = 10
_FINAL_STEPS = 40
_CLASH = 4.4  # Å between the Cα of residues that are not neighbours.
_IDEAL_N_AND_C = torch.from_numpy(IDEAL[[N, C]]).float()


def _distances(points: Points) -> Tensor:
    return torch.cdist(points, points).clamp_min_(0.1)


def _laplacian(weights: Tensor) -> Tensor:
    return torch.diag(weights.sum(1)) - weights


def _solve(weights: Tensor, pull: Points) -> Points:
    # The constant pins the centroid, which the weights leave free.
    return torch.cholesky_solve(pull, torch.linalg.cholesky(_laplacian(weights.double()).add_(1e-2)).float())


class _Restraints:
    """The predicted distances and offsets between residues, each weighted by how certain it is."""

    def __init__(self, geometry: Geometry) -> None:
        length = len(geometry.ca_logits)
        off_diagonal = 1 - torch.eye(length)
        probabilities = geometry.ca_logits.softmax(-1)
        centres = torch.cat([EDGES - BIN_WIDTH / 2, EDGES[-1:] + 4])
        self.distance = probabilities @ centres * off_diagonal
        self.variance = (probabilities @ centres**2 - self.distance**2).clamp_min(0) + 0.1
        self.far = probabilities[..., -1]
        # A pair that is surely in the last, open bin is not surely at any one distance.
        self.variance += 40 * self.far
        self.weight = off_diagonal / self.variance
        self.unbonded = off_diagonal.triu(2) + off_diagonal.tril(-2)

        # The offsets were learned on near pairs only, so they count as far as a pair is likely to be one.
        near = Distogram(geometry.ca_logits, EDGES).below(LDDT_RADIUS) * off_diagonal
        self.scale = geometry.log_scales[..., 0].exp()
        self.near = near
        self.offsets = geometry.offsets[:, :, CA].mT.contiguous()
        turn_weight = near * (2 - 2 * geometry.log_scales[..., 1]).exp() / 6
        self.turns = geometry.offsets[:, :, [N, C]] * turn_weight[..., None, None]

    def start(self) -> Points:
        """Starting positions, from the predicted distances alone."""
        chain = torch.ones(len(self.far) - 1).diag(1)
        trusted = (self.far < 0.3) | (chain + chain.T > 0)
        paths = torch.from_numpy(shortest_path((self.distance * trusted).numpy(), "FW")).float()
        squared = torch.where(trusted, self.distance, torch.maximum(0.85 * paths, self.distance)) ** 2
        values, vectors = torch.linalg.eigh((squared.mean(0) + squared.mean(1, True) - squared - squared.mean()) / 2)
        points: Points = vectors[:, -3:] * values[-3:].clamp_min(1).sqrt()
        for _ in range(_SCALING_STEPS):
            points = _solve(*self._distance_terms(points))
        return points

    def _distance_terms(self, points: Points) -> tuple[Tensor, Points]:
        apart = _distances(points)
        target = torch.where(apart > self.distance, self.distance.lerp(apart, self.far), self.distance)
        weight = self.weight / (1 + (apart - target) ** 2 / (4 * self.variance)).sqrt()
        clash = 2 * self.unbonded * (apart < _CLASH)
        return weight + clash, _laplacian((weight * target + clash * _CLASH) / apart) @ points

    def _fit_frames(self, between: Tensor, weight: Tensor, axes: Axes | None) -> Axes:
        covariance = (between * weight[:, None]) @ self.offsets.mT
        if axes is not None:
            # Each frame is also fitted to where its neighbours' N and C lie, and to where they predict its own.
            covariance += torch.einsum("jax,ijay->ixy", _IDEAL_N_AND_C @ axes.mT, self.turns)
            covariance += torch.einsum("jxz,jiaz->ixa", axes, self.turns) @ _IDEAL_N_AND_C
        return torch.from_numpy(best_rotations(covariance.numpy()))

    def refine(self, points: Points, axes: Axes | None, steps: int) -> tuple[float, Points, Axes]:
        """Fit the frames and the positions in turn. Returns the offsets' misfit, the positions and the frames.

        The squared errors are reweighted at each step, so that they act like the Laplace errors used in training.
        """
        weight = self.near / (6 * self.scale**2)
        for _ in range(steps):
            between = points.T[None] - points[:, :, None]
            axes = self._fit_frames(between, weight, axes)
            placed = axes @ self.offsets
            misfit = (placed - between).square_().sum(1).div_(self.scale**2).add_(4).sqrt_()
            weight = self.near / (self.scale**2 * misfit)
            placed *= weight[:, None]
            distance_weight, pull = self._distance_terms(points)
            points = _solve(weight + weight.T + distance_weight, placed.sum(0).T - placed.sum(2) + pull)
        assert axes is not None
        return float((self.near * misfit).sum()), points, axes


def place_residues(geometry: Geometry) -> tuple[Points, Axes]:
    """A Cα position and a frame for each residue."""
    length = len(geometry.ca_logits)
    if length < 3:
        return torch.arange(length)[:, None] * torch.tensor([3.6, 1.2, 0.0]), torch.eye(3).repeat(length, 1, 1)
    restraints = _Restraints(geometry)
    start = restraints.start()
    mirror_images = [restraints.refine(sign * start, None, _MIRROR_STEPS) for sign in (1, -1)]
    _, points, axes = min(mirror_images, key=lambda result: result[0])
    return restraints.refine(points, axes, _FINAL_STEPS)[1:]


def expected_lddt(distogram: Distogram, ca: Points) -> Float[Tensor, " residues"]:
    """The lDDT that these coordinates would score if true distances were drawn from the distogram."""
    cumulative = distogram.cumulative()
    apart = _distances(ca)
    off_diagonal = 1 - torch.eye(len(ca))

    def near_and_below(distance: Tensor) -> Tensor:
        return (distogram.below(distance.clamp(max=LDDT_RADIUS), cumulative) * off_diagonal).sum(1)

    kept = torch.stack([near_and_below(apart + slack) - near_and_below(apart - slack) for slack in LDDT_TOLERANCES])
    return (kept.mean(0) / near_and_below(torch.tensor(LDDT_RADIUS)).clamp_min(1e-6)).clamp(0, 1)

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
_ARMS = torch.from_numpy(IDEAL[[N, C]]).float()


def _apart(points: Points) -> Tensor:
    return torch.cdist(points, points).clamp_min_(0.1)


def _laplacian(weights: Tensor) -> Tensor:
    return torch.diag(weights.sum(1)) - weights


def _solve(weights: Tensor, pull: Points) -> Points:
    # The constant pins the centroid, which the weights leave free.
    return torch.cholesky_solve(pull, torch.linalg.cholesky(_laplacian(weights.double()).add_(1e-2)).float())


class _Restraints:
    def __init__(self, geometry: Geometry) -> None:
        length = len(geometry.ca_logits)
        other = 1 - torch.eye(length)
        chances = geometry.ca_logits.softmax(-1)
        centres = torch.cat([EDGES - BIN_WIDTH / 2, EDGES[-1:] + 4])
        self.distance = chances @ centres * other
        self.variance = (chances @ centres**2 - self.distance**2).clamp_min(0) + 0.1
        self.far = chances[..., -1]
        # A pair that is surely in the last, open bin is not surely at any one distance.
        self.variance += 40 * self.far
        self.weight = other / self.variance
        self.unbonded = other.triu(2) + other.tril(-2)

        # The offsets were learned on near pairs only, so they count as far as a pair is likely to be one.
        near = Distogram(geometry.ca_logits, EDGES).below(LDDT_RADIUS) * other
        self.scale = geometry.log_scales[..., 0].exp()
        self.near = near
        self.offsets = geometry.offsets[:, :, CA].mT.contiguous()
        turn_weight = near * (2 - 2 * geometry.log_scales[..., 1]).exp() / 6
        self.turns = geometry.offsets[:, :, [N, C]] * turn_weight[..., None, None]

    def start(self) -> Points:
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
        apart = _apart(points)
        target = torch.where(apart > self.distance, self.distance.lerp(apart, self.far), self.distance)
        weight = self.weight / (1 + (apart - target) ** 2 / (4 * self.variance)).sqrt()
        clash = 2 * self.unbonded * (apart < _CLASH)
        return weight + clash, _laplacian((weight * target + clash * _CLASH) / apart) @ points

    def _turn(self, between: Tensor, weight: Tensor, axes: Axes | None) -> Axes:
        covariance = (between * weight[:, None]) @ self.offsets.mT
        if axes is not None:
            # Each frame hears where its neighbours' N and C lie, and where they expect its own.
            covariance += torch.einsum("jax,ijay->ixy", _ARMS @ axes.mT, self.turns)
            covariance += torch.einsum("jxz,jiaz->ixa", axes, self.turns) @ _ARMS
        return torch.from_numpy(best_rotations(covariance.numpy()))

    def refine(self, points: Points, axes: Axes | None, steps: int) -> tuple[float, Points, Axes]:
        """Returns the offsets' misfit too. Reweighting makes the squared errors behave as the Laplace ones."""
        weight = self.near / (6 * self.scale**2)
        for _ in range(steps):
            between = points.T[None] - points[:, :, None]
            axes = self._turn(between, weight, axes)
            placed = axes @ self.offsets
            misfit = (placed - between).square_().sum(1).div_(self.scale**2).add_(4).sqrt_()
            weight = self.near / (self.scale**2 * misfit)
            placed *= weight[:, None]
            distance_weight, pull = self._distance_terms(points)
            points = _solve(weight + weight.T + distance_weight, placed.sum(0).T - placed.sum(2) + pull)
        assert axes is not None
        return float((self.near * misfit).sum()), points, axes


def place_residues(geometry: Geometry) -> tuple[Points, Axes]:
    length = len(geometry.ca_logits)
    if length < 3:
        return torch.arange(length)[:, None] * torch.tensor([3.6, 1.2, 0.0]), torch.eye(3).repeat(length, 1, 1)
    restraints = _Restraints(geometry)
    start = restraints.start()
    hands = [restraints.refine(hand * start, None, _MIRROR_STEPS) for hand in (1, -1)]
    _, points, axes = min(hands, key=lambda result: result[0])
    return restraints.refine(points, axes, _FINAL_STEPS)[1:]


def expected_lddt(distogram: Distogram, ca: Points) -> Float[Tensor, " residues"]:
    """The lDDT that these coordinates would score if true distances were drawn from the distogram."""
    cumulative = distogram.cumulative()
    apart = _apart(ca)
    other = 1 - torch.eye(len(ca))

    def near_and_below(distance: Tensor) -> Tensor:
        return (distogram.below(distance.clamp(max=LDDT_RADIUS), cumulative) * other).sum(1)

    kept = torch.stack([near_and_below(apart + slack) - near_and_below(apart - slack) for slack in LDDT_TOLERANCES])
    return (kept.mean(0) / near_and_below(torch.tensor(LDDT_RADIUS)).clamp_min(1e-6)).clamp(0, 1)

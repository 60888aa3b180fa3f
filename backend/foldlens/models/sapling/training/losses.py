"""How far Sapling's heads are from an experimental structure."""

import torch
from torch import Tensor
from torch.nn import functional

from foldlens.models.sapling.network import ANGLE_BINS, Network, distance_bins
from foldlens.models.sapling.training.crops import Crop
from foldlens.proteins.geometry import CA, LDDT_RADIUS, C, N

LOSS_WEIGHTS = {"ca": 0.5, "cb": 0.5, "offset": 0.15, "turn": 0.075, "single": 0.15}


def _norm(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-3).sqrt()


def _distogram_loss(logits: Tensor, points: Tensor) -> Tensor:
    bins = distance_bins(_norm(points[:, None] - points[:, :, None]))
    hit = bins[..., None] == torch.arange(logits.shape[-1], device=bins.device)
    return -(logits.log_softmax(-1) * hit).sum(-1).mean()


def losses(network: Network, single: Tensor, pair: Tensor, crop: Crop) -> Tensor:
    """One value for each of `LOSS_WEIGHTS`."""
    ca_logits, cb_logits, offsets, log_scales = (part.float() for part in network.geometry(pair))
    ca = crop.atoms[:, :, CA]
    between = ca[:, None] - ca[:, :, None]
    near = ((_norm(between) < LDDT_RADIUS) & (_norm(between) > 1)).float()

    def laplace(atom: int, truth: Tensor, log_scale: Tensor) -> Tensor:
        error = _norm(offsets[..., atom, :] - truth @ crop.axes)
        return ((error * (-log_scale).exp() + 3 * log_scale) * near).sum() / near.sum()

    arms = (crop.atoms - ca[:, :, None])[:, None]
    classes = network.single_head(single).float().reshape(-1, ANGLE_BINS)
    return torch.stack(
        [
            _distogram_loss(ca_logits, ca),
            _distogram_loss(cb_logits, crop.beta),
            laplace(CA, between, log_scales[..., 0]),
            sum(laplace(atom, arms[..., atom, :], log_scales[..., 1] - 1) for atom in (N, C)) / torch.tensor(2.0),
            functional.cross_entropy(classes, crop.classes.flatten()),
        ]
    )

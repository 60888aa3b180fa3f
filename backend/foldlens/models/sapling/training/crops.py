"""Crops of the training chains, with the geometry to learn from them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor

from foldlens.errors import Refusal
from foldlens.models.sapling.network import ANGLE_BINS
from foldlens.models.sapling.training.cache import cached_path
from foldlens.proteins.chain_table import Chain
from foldlens.proteins.geometry import C, beta_carbons, distances, frames, torsions
from foldlens.proteins.sequences import residue_ids

UNKNOWN = -100  # What cross-entropy ignores.
SHORTEST = 32


class Crop(NamedTuple):
    """Each tensor has a batch axis of one."""

    residues: Tensor
    positions: Tensor
    hidden: Tensor
    maps: Tensor
    atoms: Tensor
    """N, Cα and C."""
    beta: Tensor
    axes: Tensor
    classes: Tensor
    """Bins of φ, ψ and neighbour count."""

    @property
    def length(self) -> int:
        return self.residues.shape[1]


def _residue_classes(chain: Chain, beta: np.ndarray) -> np.ndarray:
    """For each residue, the bins of φ, ψ and neighbour count that the single head learns to predict."""
    bins = ((np.nan_to_num(torsions(chain.backbone)) / np.pi + 1) / 2 * ANGLE_BINS).astype(int) % ANGLE_BINS
    phi, psi = np.where(np.diff(chain.positions) == 1, bins, UNKNOWN)
    neighbours = ((distances(beta) < 10).sum(1) // 2).clip(max=ANGLE_BINS - 1)
    return np.stack([np.append(UNKNOWN, phi), np.append(psi, UNKNOWN), neighbours], axis=1)


def two_segments(length: int, size: int, random: np.random.Generator) -> np.ndarray:
    """`size` residues, usually in two separate runs, so that pairs far apart in sequence are seen."""
    first = size if random.random() < 0.2 else random.integers(size // 3, size - size // 3 + 1)
    skips = np.sort(random.integers(-size // 8, length - size + size // 8 + 1, 2).clip(0, length - size))
    return np.append(skips[0] + np.arange(first), skips[1] + np.arange(first, size))


def load_crop(folder: Path, index: int, chain: Chain, kept: np.ndarray) -> Crop:
    beta = beta_carbons(chain.backbone, chain.sequence)
    rows = torch.from_numpy(kept)
    with safe_open(cached_path(folder, index), "pt") as cached:
        hidden = cached.get_tensor("hidden")[rows]
        maps = cached.get_tensor("maps")[rows[:, None], rows]
    residues, positions, atoms, beta_atoms, axes, classes = (
        torch.as_tensor(values)[rows][None]
        for values in (
            residue_ids(chain.sequence),
            chain.positions,
            chain.backbone[:, : C + 1],
            beta.astype(np.float32),
            frames(chain.backbone),
            _residue_classes(chain, beta),
        )
    )
    return Crop(residues, positions, hidden[None].float(), maps[None].float(), atoms, beta_atoms, axes, classes)


class Cropper:
    """Draws long chains more often than short ones, and members of large families less often than orphans."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        members = Counter(chain.cluster for chain in chains)
        self.lengths = np.array([len(chain.sequence) for chain in chains])
        odds = np.array([0 if chain.held_out else members[chain.cluster] ** -0.5 for chain in chains])
        odds = odds * self.lengths * (self.lengths >= SHORTEST)
        if not odds.any():
            raise Refusal(f"There is no chain of {SHORTEST} residues or more to train on.")
        self.odds = odds / odds.sum()

    def draw(self, longest: int, pairs: int, random: np.random.Generator) -> list[tuple[int, np.ndarray]]:
        """Chains and the residues to keep: enough crops to hold `pairs` pairs, in twos of equal size."""
        # Multiples of 16 fill whole vector registers, and leave oneDNN few shapes to prepare kernels for.
        sizes = self.lengths.clip(max=longest) // 16 * 16
        crops: list[tuple[int, np.ndarray]] = []
        while sum(len(kept) ** 2 for _, kept in crops) < pairs:
            first = random.choice(len(sizes), p=self.odds)
            alike = self.odds * (sizes == sizes[first])
            for index in (first, random.choice(len(sizes), p=alike / alike.sum())):
                crops.append((index, two_segments(self.lengths[index], sizes[index], random)))
        return crops

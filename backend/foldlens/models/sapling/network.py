"""Sapling's trained part: an embedding, a few narrow folding blocks, and heads that predict geometry."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from foldlens.models.block import Block, Linear, Widths
from foldlens.models.products import relu
from foldlens.models.tiles import Pair, Single, row_tiles, untiled
from foldlens.proteins.sequences import ALPHABET

BINS = 32
FIRST_EDGE = 3.0
BIN_WIDTH = 0.75
EDGES = FIRST_EDGE + BIN_WIDTH * torch.arange(1, BINS)
ANGLE_BINS = 18
_MAX_SEPARATION = 32  # Separations beyond this share one embedding.


@dataclass(frozen=True)
class Shape:
    blocks: int = 8
    single: int = 128
    pair: int = 64
    pair_head: int = 32
    channels: int = 48
    """How many channels the language model's attention is projected to, counting the contact logit."""
    language_width: int = 640
    language_maps: int = 600

    @property
    def widths(self) -> Widths:
        return Widths(self.single, self.pair, 32, self.pair_head)


class Geometry(NamedTuple):
    """What the heads predict for each pair (i, j)."""

    ca_logits: Float[Tensor, "*batch residues residues bins"]
    cb_logits: Float[Tensor, "*batch residues residues bins"]
    offsets: Float[Tensor, "*batch residues residues 3 3"]
    """In i's frame, in Å: from j's Cα to its N, from i's Cα to j's, and from j's Cα to its C."""
    log_scales: Float[Tensor, "*batch residues residues 2"]
    """Laplace scales of the error in Cα's offset, and in those of N and C."""


def distance_bins(distance: Tensor) -> Tensor:
    return ((distance - FIRST_EDGE) / BIN_WIDTH).long().clamp(0, BINS - 1)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        hidden = 2 * shape.pair
        self.residue = nn.Embedding(len(ALPHABET), shape.single)
        self.from_language = nn.Sequential(
            nn.LayerNorm(shape.language_width), nn.Dropout(0.15), Linear(shape.language_width, shape.single)
        )
        self.from_maps = Linear(2 * shape.channels, hidden)
        self.separation = nn.Embedding(2 * _MAX_SEPARATION + 1, hidden)
        self.to_pair = Linear(hidden, shape.pair)
        self.blocks = nn.ModuleList(Block(shape.widths) for _ in range(shape.blocks))
        self.pair_head = nn.Sequential(nn.LayerNorm(shape.pair), Linear(shape.pair, 2 * BINS + 11))
        # Only training reads this head: φ, ψ and burial give the single track something of its own to learn.
        self.single_head = nn.Sequential(nn.LayerNorm(shape.single), Linear(shape.single, 3 * ANGLE_BINS))

        for embedding in (self.residue, self.separation):
            nn.init.normal_(embedding.weight, std=0.3)
        for name, parameter in self.blocks.named_parameters():
            if ".out." in name:
                nn.init.zeros_(parameter)

    def embed(
        self,
        residues: Int[Tensor, "batch residues"],
        positions: Int[Tensor, "batch residues"],
        hidden: Float[Tensor, "batch residues language"],
        maps: Float[Tensor, "batch residues residues channels"],
    ) -> tuple[Single, Pair]:
        single = self.residue(residues) + self.from_language(hidden)
        # The contact logit, unlike the whitened channels, has a long tail.
        maps = torch.cat([maps[..., :-1], (maps[..., -1:] + 3).asinh()], dim=-1)
        separation = (positions[:, None] - positions[:, :, None]).clamp(
            -_MAX_SEPARATION, _MAX_SEPARATION
        ) + _MAX_SEPARATION

        def embed_rows(rows: slice) -> Pair:
            both_ways = torch.cat([maps[:, rows], maps[:, :, rows].transpose(1, 2)], dim=-1)
            return self.to_pair(relu(self.from_maps(both_ways) + self.separation(separation[:, rows]))).float()  # type: ignore[no-any-return]

        tiles = [slice(None)] if untiled() else row_tiles(maps)
        return single, torch.cat([embed_rows(rows) for rows in tiles], dim=1)

    def geometry(self, pair: Tensor) -> Geometry:
        logits, offsets, log_scales = self.pair_head(pair).split([2 * BINS, 9, 2], dim=-1)
        ca_logits, cb_logits = (logits + logits.transpose(-2, -3)).chunk(2, dim=-1)
        reach = offsets.new_tensor([1.0, 6.0, 1.0])[:, None]
        return Geometry(ca_logits, cb_logits, offsets.unflatten(-1, (3, 3)) * reach, log_scales)

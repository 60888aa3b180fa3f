"""Work through a pair state a few rows at a time, so that every temporary stays in the cache."""

from collections.abc import Callable

import torch
from jaxtyping import Float
from torch import Tensor

Single = Float[Tensor, "batch residues single"]
Pair = Float[Tensor, "batch residues residues pair"]

# Values of the pair state in one tile. A GPU wants few large launches; a CPU wants its cache.
TILE_VALUES = {"cpu": 1 << 18, "cuda": 1 << 25}


def whole() -> bool:
    """Autograd keeps every temporary and the compiler fuses them, so neither gains from tiles or can overwrite."""
    return torch.is_grad_enabled() or torch.compiler.is_compiling()


def row_tiles(pair: Pair) -> list[slice]:
    batch, length, _, width = pair.shape
    step = max(1, TILE_VALUES[pair.device.type] // (batch * length * width))
    return [slice(start, start + step) for start in range(0, length, step)]


def map_rows(pair: Pair, function: Callable[[Pair], Tensor]) -> Tensor:
    """`function(pair)`, for a function that treats rows separately."""
    if whole():
        return function(pair)
    return torch.cat([function(pair[:, rows]) for rows in row_tiles(pair)], dim=1)


def add_to_rows(pair: Pair, update: Callable[[Pair, slice], Tensor]) -> Pair:
    """Add `update(tile, rows)` to each tile: in place, unless the state must stay `whole`."""
    if whole():
        return pair + update(pair, slice(None))
    for rows in row_tiles(pair):
        tile = pair[:, rows]
        tile.add_(update(tile, rows))
    return pair

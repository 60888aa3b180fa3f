"""Work through a pair state a few rows at a time, so that every temporary stays in the cache."""

import math
from collections.abc import Callable

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

Single = Float[Tensor, "batch residues single"]
Pair = Float[Tensor, "batch residues residues pair"]

# Values of the pair state in one tile. A GPU wants few large launches; a CPU wants its cache.
TILE_VALUES = {"cpu": 1 << 18, "cuda": 1 << 25}


def untiled() -> bool:
    """Whether the pair state must be handled in one piece, and never overwritten.

    Autograd keeps every temporary and the compiler fuses them, so neither gains from tiles.
    """
    return torch.is_grad_enabled() or torch.compiler.is_compiling()


def tiles_of(count: int, tensor: Tensor, scale: int = 1) -> list[slice]:
    """Equal slices of an axis of `tensor` that is `count` long. Each slice holds about `scale` tiles of values."""
    tiles = math.ceil(tensor.numel() / (scale * TILE_VALUES[tensor.device.type]))
    step = math.ceil(count / tiles)
    return [slice(start, start + step) for start in range(0, count, step)]


def row_tiles(pair: Pair) -> list[slice]:
    return tiles_of(pair.shape[1], pair)


def large_buffer(shape: tuple[int, ...], like: Tensor) -> Tensor:
    """An uninitialised tensor with the type and device of `like`."""
    if not like.is_cpu:
        return like.new_empty(shape)
    # NumPy asks for huge pages, which fault in many times faster than the small ones that torch would get.
    return torch.from_numpy(np.empty(math.prod(shape) * like.itemsize, np.uint8)).view(like.dtype).view(shape)


def map_rows(pair: Pair, function: Callable[[Pair], Tensor]) -> Tensor:
    """`function(pair)`, for a function that treats rows separately."""
    if untiled():
        return function(pair)
    return torch.cat([function(pair[:, rows]) for rows in row_tiles(pair)], dim=1)


def add_to_rows(pair: Pair, update: Callable[[Pair, slice], Tensor]) -> Pair:
    """Add `update(tile, rows)` to each tile: in place, unless the state is `untiled`."""
    if untiled():
        return pair + update(pair, slice(None))
    for rows in row_tiles(pair):
        tile = pair[:, rows]
        tile.add_(update(tile, rows))
    return pair

"""ESMFold's folding block, which Sapling shares.

1. Residues attend to each other, biased by the pair state, and pass through an MLP.
2. Their outer product and difference are written to the pair state.
3. Pairs are updated through triangles: two multiplications, then two attentions.
4. Pairs pass through an MLP.

Products run in the type of the linear layers' weights. Norms and both residual streams are always fp32.
Without gradients the pair state is overwritten.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from foldlens.models.attention import Bias, attend
from foldlens.models.fusion import fused
from foldlens.models.products import Activation, gated_product, paired_products, product, product_by_channel
from foldlens.models.tiles import Pair, Single, add_to_rows, large_buffer, map_rows, row_tiles, tiles_of, untiled

Mask = Bool[Tensor, "batch residues"] | None


@dataclass(frozen=True)
class Widths:
    single: int
    pair: int
    single_head: int
    pair_head: int

    def flops(self, length: int) -> int:
        """One block's arithmetic: the linear layers of both tracks, and the six products over triangles."""
        return 26 * length * self.single**2 + 62 * length**2 * self.pair**2 + 12 * length**3 * self.pair


class Linear(nn.Linear):
    """A linear layer that multiplies in its weight's type, with the fastest kernel available."""

    def forward(self, x: Tensor, then: Activation = "none") -> Tensor:
        return product(x, self.weight, self.bias, then)

    def gated(self, x: Tensor, gate: Tensor) -> Tensor:
        return gated_product(x, self.weight, self.bias, gate)

    def by_channel(self, x: Tensor, channels: slice) -> Tensor:
        return product_by_channel(x, self.weight[channels], self.bias[channels])


class Mlp(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up = Linear(width, 4 * width)
        self.out = Linear(4 * width, width)

    @fused
    def forward(self, x: Tensor) -> Tensor:
        update: Tensor = self.out(self.up(self.norm(x), "relu"))
        return update


class Attention(nn.Module):
    """Gated attention along the second-to-last axis, with a bias read from the pair state."""

    def __init__(self, width: int, head: int, pair: int) -> None:
        super().__init__()
        self.heads = width // head
        self.norm = nn.LayerNorm(width)
        self.qkv = Linear(width, 3 * width, bias=False)
        self.gate = Linear(width, width)
        self.out = Linear(width, width)
        self.pair_bias = Linear(pair, self.heads, bias=False)

    def bias_from(self, pair: Pair, norm: nn.LayerNorm, mask: Mask) -> Bias:
        bias = map_rows(pair, lambda tile: self.pair_bias(norm(tile)))
        bias = torch.stack(bias.unbind(-1), dim=1)  # Unlike a permutation, the compiler cannot leave this strided.
        return bias if mask is None else bias.masked_fill(~mask[:, None, None], -1e9)

    @fused
    def _project(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        x = self.norm(rows).to(self.qkv.weight.dtype)
        return self.qkv(x), self.gate(x, "sigmoid")

    def forward(self, rows: Tensor, bias: Bias) -> Tensor:
        merged, gate = self._project(rows)
        query, key, value = merged.unflatten(-1, (3, self.heads, -1)).permute(3, 0, 1, 4, 2, 5)
        attended = attend(query, key, value, bias).transpose(2, 3)
        update: Tensor = self.out((gate.view_as(attended) * attended).flatten(-2))
        return update

    def along_rows(self, pair: Pair, mask: Mask) -> Pair:
        bias = self.bias_from(pair, self.norm, mask)
        return add_to_rows(pair, lambda tile, _: self(tile, bias))


class OuterProduct(nn.Module):
    def __init__(self, single: int, pair: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(single)
        self.ends = Linear(single, pair)
        self.out = Linear(pair, pair)

    def forward(self, single: Single, pair: Pair) -> Pair:
        column, row = self.ends(self.norm(single)).chunk(2, dim=-1)
        of_product, of_difference = (half.contiguous() for half in self.out.weight.chunk(2, dim=1))
        # The difference's share is linear, so it is projected once a residue rather than once a pair.
        by_column = product(column, of_difference, self.out.bias)
        by_row = product(row, of_difference)

        def update(_: Pair, rows: slice) -> Tensor:
            out = product(column[:, None] * row[:, rows, None], of_product)
            return out.add_(by_column[:, None]).sub_(by_row[:, rows, None])

        return add_to_rows(pair, update)


class TriangleProduct(nn.Module):
    """The triangular multiplicative update, over outgoing or incoming edges."""

    def __init__(self, width: int, outgoing: bool) -> None:
        super().__init__()
        self.outgoing = outgoing
        self.norm = nn.LayerNorm(width)
        self.sides = Linear(width, 2 * width)
        self.side_gates = Linear(width, 2 * width)
        self.out_norm = nn.LayerNorm(width)
        self.gate = Linear(width, width)
        self.out = Linear(width, width)

    @fused
    def _sides(self, tile: Pair, *parts: slice) -> list[Tensor]:
        x = self.norm(tile).to(self.sides.weight.dtype)
        return [self.sides.by_channel(x, part).mul_(self.side_gates.by_channel(x, part).sigmoid_()) for part in parts]

    def _combine(self, a: Tensor, b: Tensor, mask: Mask) -> Tensor:
        if not self.outgoing:
            a = a.mT
            b = b.mT
        return paired_products(a if mask is None else a * mask[:, None], b)

    def _triangles(self, pair: Pair, mask: Mask) -> Float[Tensor, "pair batch residues residues"]:
        width = pair.shape[-1]
        if untiled():
            # One side at a time: splitting a merged result costs the backward pass a slow copy.
            a, b = self._sides(pair, slice(width), slice(width, None))
            return self._combine(a, b, mask)

        sides = large_buffer((2 * width, *pair.shape[:-1]), self.sides.weight)
        for rows in row_tiles(pair):
            sides[:, :, rows] = self._sides(pair[:, rows], slice(None))[0]
        a, b = sides.chunk(2)
        for channels in tiles_of(width, a):
            a[channels] = self._combine(a[channels], b[channels], mask)
        return a

    @fused
    def _update(self, tile: Pair, by_channel: Tensor) -> Tensor:
        # Gathering a tile and then transposing it, in the cache, is faster than doing both at once.
        summed = by_channel.contiguous().flatten(1).T.contiguous().view(tile.shape)
        return self.out.gated(self.out_norm(summed.float()), self.gate(self.norm(tile), "sigmoid"))

    def forward(self, pair: Pair, mask: Mask) -> Pair:
        triangles = self._triangles(pair, mask)
        return add_to_rows(pair, lambda tile, rows: self._update(tile, triangles[:, :, rows]))


class Block(nn.Module):
    def __init__(self, widths: Widths) -> None:
        super().__init__()
        self.pair_norm = nn.LayerNorm(widths.pair)
        self.single_attention = Attention(widths.single, widths.single_head, widths.pair)
        self.single_mlp = Mlp(widths.single)
        self.outer = OuterProduct(widths.single, widths.pair)
        self.outgoing = TriangleProduct(widths.pair, outgoing=True)
        self.incoming = TriangleProduct(widths.pair, outgoing=False)
        self.row_attention = Attention(widths.pair, widths.pair_head, widths.pair)
        self.column_attention = Attention(widths.pair, widths.pair_head, widths.pair)
        self.pair_mlp = Mlp(widths.pair)

    def set_product_dtype(self, dtype: torch.dtype) -> "Block":
        """Convert the linear layers to `dtype`, in place. The norms stay in fp32."""
        for module in self.modules():
            if isinstance(module, Linear):
                module.to(dtype)
        return self

    def single_half(self, single: Single, pair: Pair, mask: Mask = None) -> tuple[Single, Pair]:
        """The block's single output, which is ready before the pair state is touched."""
        bias = self.single_attention.bias_from(pair, self.pair_norm, mask)
        single = single + self.single_attention(single[:, None], bias)[:, 0]
        return single + self.single_mlp(single), pair

    def _pair_updates(self, single: Single, mask: Mask) -> list[Callable[[Pair], Pair]]:
        return [
            lambda pair: self.outer(single, pair),
            lambda pair: self.outgoing(pair, mask),
            lambda pair: self.incoming(pair, mask),
            lambda pair: self.row_attention.along_rows(pair, mask),
            lambda pair: self.column_attention.along_rows(pair.transpose(1, 2), mask).transpose(1, 2),
            lambda pair: add_to_rows(pair, lambda tile, _: self.pair_mlp(tile)),
        ]

    def forward(self, single: Single, pair: Pair, mask: Mask = None) -> tuple[Single, Pair]:
        single, _ = self.single_half(single, pair, mask)
        for update in self._pair_updates(single, mask):
            pair = update(pair)
        return single, pair

    def checkpointed(self, single: Single, pair: Pair, mask: Mask = None) -> tuple[Single, Pair]:
        """`forward`, for a backward pass that holds only one update's temporaries at a time."""
        single, _ = self.single_half(single, pair, mask)
        for update in self._pair_updates(single, mask):
            pair = checkpoint(update, pair, use_reentrant=False)
        return single, pair

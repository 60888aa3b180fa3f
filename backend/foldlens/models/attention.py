"""Attention with a bias that a group of rows shares, without a tensor that grows as the cube of the length."""

import math

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

Heads = Float[Tensor, "batch rows heads residues width"]
Bias = Float[Tensor, "batch heads residues residues"]

# Attention weights that one call may keep for its backward pass. Beyond this they are recomputed, a tile at a time.
KEPT_WEIGHTS = 1 << 24
_LOG2_E = math.log2(math.e)
_SAFE_SUM = 2.0**90


def _attend_explicitly(query: Heads, key: Heads, value: Heads, bias: Bias) -> Heads:
    return (query.mul(query.shape[-1] ** -0.5) @ key.mT).add_(bias[:, None]).softmax(-1) @ value


def _attend_without_max_shift(query: Heads, key: Heads, value: Heads, bias: Bias) -> Heads:
    """Attention whose softmax does not first subtract each row's maximum.

    On a CPU in bf16, finding those maxima takes longer than both products. bf16 has the range of fp32, so the shift is
    rarely needed. The sums of the exponentials show when it is, and then the ordinary softmax is used.
    """
    out = torch.empty_like(query)
    scale = query.shape[-1] ** -0.5 * _LOG2_E
    for batch, head in np.ndindex(len(bias), bias.shape[1]):
        part = batch, slice(None), head
        weights = torch.baddbmm(
            bias[batch, head], query[part].contiguous(), key[part].contiguous().mT, beta=_LOG2_E, alpha=scale
        )
        totals = weights.exp2_().sum(-1, keepdim=True)
        least, most = totals.aminmax()
        if not 1 / _SAFE_SUM < least.item() <= most.item() < _SAFE_SUM:
            return _attend_explicitly(query, key, value, bias)
        torch.div(weights @ value[part].contiguous(), totals, out=out[part])
    return out


def _attend_fused(query: Heads, key: Heads, value: Heads, bias: Bias) -> Heads:
    # The fused kernels broadcast a bias over their batch axis only, so the rows take that axis.
    parts = [
        functional.scaled_dot_product_attention(*one) for one in zip(query, key, value, bias[:, None], strict=True)
    ]
    return parts[0][None] if len(parts) == 1 else torch.stack(parts)


def attend(query: Heads, key: Heads, value: Heads, bias: Bias) -> Heads:
    """Biased attention, by whichever method is fastest on this device and fits in memory."""
    if not torch.is_grad_enabled():
        if not query.is_cpu or query.dtype != torch.bfloat16:
            return _attend_fused(query, key, value, bias)
        # The CPU's fused kernel has no fast bf16 product, so there a tile of explicit weights is quicker.
        if query.shape[1] > 1:
            return _attend_without_max_shift(query, key, value, bias)
        return _attend_explicitly(query, key, value, bias)

    # With a gradient for the bias, torch's kernels would hold it once for every row.
    rows = max(1, KEPT_WEIGHTS // bias.numel())
    if rows >= query.shape[1] or torch.compiler.is_compiling():
        return _attend_explicitly(query, key, value, bias)
    tiles = zip(*(part.split(max(1, rows // 8), dim=1) for part in (query, key, value)), strict=True)
    return torch.cat([checkpoint(_attend_explicitly, *tile, bias, use_reentrant=False) for tile in tiles], dim=1)

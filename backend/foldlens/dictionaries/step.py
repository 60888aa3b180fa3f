"""One training step's gradients, by hand: one dense product, and everything after it sparse."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from foldlens.dictionaries.dictionary import Code, along, select


class Weights(NamedTuple):
    encoder: Float[Tensor, "features width"]
    b_enc: Float[Tensor, " features"]
    W_dec: Float[Tensor, "features width"]


class Step(NamedTuple):
    gradients: Weights
    """Of half the squared error, summed over the batch."""
    code: Code
    error: Float[Tensor, "rows width"]
    """Reconstruction minus input."""


def take_step(weights: Weights, batch: Float[Tensor, "rows width"], k: int, dtype: torch.dtype) -> Step:
    code = select(batch, weights.encoder.to(dtype), weights.b_enc.to(dtype), k)
    error = functional.embedding_bag(code.indices, weights.W_dec, mode="sum", per_sample_weights=code.values).sub_(
        batch
    )
    d_values = (along(error, weights.W_dec, code.indices) * code.values.sign()).flatten()

    # Sorted by feature, each feature's gradient is a weighted bag of the rows where it fired.
    features = code.indices.flatten()
    order = features.argsort(stable=True)
    counts = features.bincount(minlength=len(weights.b_enc))
    rows, starts = order // k, counts.cumsum(0) - counts

    def by_feature(table: Tensor, amounts: Tensor) -> Tensor:
        return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=amounts[order])

    d_bias = torch.zeros_like(weights.b_enc).index_add_(0, features, d_values)
    return Step(Weights(by_feature(batch, d_values), d_bias, by_feature(error, code.values.flatten())), code, error)

"""One training step's gradients, by hand: one dense product, and everything after it sparse."""

import warnings
from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from foldlens.dictionaries.dictionary import select


class Weights(NamedTuple):
    encoder: Float[Tensor, "features width"]
    b_enc: Float[Tensor, " features"]
    W_dec: Float[Tensor, "features width"]

    def tile(self, features: slice) -> "Weights":
        return Weights(*(part[features] for part in self))


class Step:
    """The forward pass over a batch. `encoder` is a copy of `weights.encoder` in the precision to multiply in."""

    def __init__(self, weights: Weights, encoder: Tensor, batch: Float[Tensor, "rows width"], k: int) -> None:
        self._decoder = weights.W_dec
        self.batch = batch
        self.code = select(batch, encoder, weights.b_enc.to(encoder.dtype), k)
        indices, values = self.code
        rebuilt = functional.embedding_bag(indices, weights.W_dec, mode="sum", per_sample_weights=values)
        self.error = rebuilt.sub_(batch)
        # Sorting by feature lets `embedding_bag` sum over the rows where each one fired.
        self._features, order = indices.flatten().sort(stable=True)
        self._rows = order // k
        self._values = values.flatten().index_select(0, order)
        self._starts = torch.searchsorted(self._features, torch.arange(len(encoder) + 1, device=batch.device))

    def gradients(self, features: slice) -> Weights:
        """These features' gradients of half the batch's squared error. They depend on no other feature's weights."""
        decoder = self._decoder[features]
        starts = self._starts[features.start : features.start + len(decoder) + 1]
        entries = slice(int(starts[0]), int(starts[-1]))
        rows = self._rows[entries]
        values = self._values[entries]
        bounds = starts - entries.start
        bags = self._features[entries] - features.start
        # Making the first sparse tensor warns that they are in beta, which a user can do nothing about.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            fired = torch.sparse_csr_tensor(bounds, rows, values, (len(decoder), len(self.error)))
        # Each entry's dot product of its row's error with its feature's direction, without gathering either.
        d_values = torch.sparse.sampled_addmm(fired, decoder, self.error.T, beta=0).values() * values.sign()
        return Weights(
            functional.embedding_bag(rows, self.batch, bounds[:-1], mode="sum", per_sample_weights=d_values),
            decoder.new_zeros(len(decoder)).index_add_(0, bags, d_values),
            functional.embedding_bag(rows, self.error, bounds[:-1], mode="sum", per_sample_weights=values),
        )

"""A TopK sparse autoencoder: `code = TopK(ReLU((x - mean) W_enc + b_enc))`, `x ≈ code W_dec + mean`."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from foldlens.dictionaries.topk import top_k
from foldlens.errors import Refusal
from foldlens.models.products import product
from foldlens.taps import ACTIVE

# How many scores are computed at a time, before their top k is taken.
_TILE_SCORES = {"cpu": 1 << 22, "cuda": 1 << 27}


class Code(NamedTuple):
    """A site with fewer than k active features has zeros among its values."""

    indices: Int[Tensor, "*sites k"]
    values: Float[Tensor, "*sites k"]

    def of(self, feature: int) -> Float[Tensor, "*sites"]:
        return (self.values * (self.indices == feature)).sum(-1)

    def matrix(self, features: int) -> sparse.csr_array:
        """One row a site, holding the features that fire there."""
        indices, values = (part.flatten(0, -2).cpu().numpy() for part in self)
        active = values > ACTIVE
        starts = np.append(0, active.sum(1).cumsum()).astype(np.int32)
        return sparse.csr_array((values[active], indices[active].astype(np.int32), starts), (len(values), features))


def select(
    centred: Float[Tensor, "rows width"], encoder: Float[Tensor, "features width"], bias: Tensor, k: int
) -> Code:
    """The code of each row. Training and encoding both come through here."""
    tiles = centred.split(max(1, _TILE_SCORES[centred.device.type] // len(encoder)))
    values, indices = zip(*(top_k(product(tile, encoder, bias), k) for tile in tiles), strict=True)
    return Code(torch.cat(indices), torch.cat(values).float())


@dataclass(frozen=True)
class Dictionary:
    encoder: Float[Tensor, "features width"]
    """`W_enc`, transposed so that a feature is a row."""
    b_enc: Float[Tensor, " features"]
    W_dec: Float[Tensor, "features width"]
    """Rows have unit norm, so a code's values are in the state's own units."""
    mean: Float[Tensor, " width"]
    k: int
    metadata: dict[str, Any] = field(default_factory=dict)
    standardised: bool = False
    """Whether it reads, and rebuilds, each state's z-scores, as Biohub's dictionaries do."""

    @property
    def features(self) -> int:
        return len(self.W_dec)

    @property
    def width(self) -> int:
        return len(self.mean)

    def to(self, device: torch.device) -> "Dictionary":
        return replace(
            self,
            encoder=self.encoder.to(device),
            b_enc=self.b_enc.to(device),
            W_dec=self.W_dec.to(device),
            mean=self.mean.to(device),
        )

    def rounded(self) -> "Dictionary":
        """With weights that 16 bits hold exactly, which halves its file."""
        return replace(self, encoder=self.encoder.half().float(), W_dec=self.W_dec.half().float())

    @torch.no_grad()
    def encode(self, states: Float[Tensor, "*sites width"]) -> Code:
        states = torch.as_tensor(states).to(self.mean)
        if states.shape[-1] != self.width:
            raise Refusal(f"This dictionary takes states {self.width} wide, not {states.shape[-1]}.")
        if self.standardised:
            states = (states - states.mean(-1, keepdim=True)) / (states.std(-1, keepdim=True) + 1e-5)
        code = select(states.reshape(-1, self.width) - self.mean, self.encoder, self.b_enc, self.k)
        return Code(*(part.view(*states.shape[:-1], self.k) for part in code))

    def write(self, code: Code) -> Float[Tensor, "*sites width"]:
        """What the code's features add to the mean."""
        indices, values = (part.reshape(-1, part.shape[-1]) for part in code)
        summed = functional.embedding_bag(indices, self.W_dec, mode="sum", per_sample_weights=values)
        return summed.view(*code.indices.shape[:-1], self.width)

    def decode(self, code: Code) -> Float[Tensor, "*sites width"]:
        return self.write(code) + self.mean

"""ESM-2's first layers alone, on many proteins packed into one matrix, for when no fold is wanted."""

from collections.abc import Sequence
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from foldlens.models.language import TOKENS, LanguageModel
from foldlens.models.products import product


def _rotated(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return torch.cat([-second, first], dim=-1).mul_(sin).addcmul_(x, cos)


def _attended(layer: Any, x: Tensor, lengths: list[int], cos: Tensor, sin: Tensor) -> Tensor:
    attention = layer.attention.self
    normed = layer.attention.LayerNorm(x)
    query, key, value = (
        part(normed).unflatten(-1, (attention.num_attention_heads, -1))
        for part in (attention.query, attention.key, attention.value)
    )
    by_protein = (
        part.transpose(0, 1)[None].split(lengths, 2)
        for part in (_rotated(query, cos, sin), _rotated(key, cos, sin), value)
    )
    mixed = [functional.scaled_dot_product_attention(*one)[0].transpose(0, 1) for one in zip(*by_protein, strict=True)]
    return layer.attention.output.dense(torch.cat(mixed).flatten(1))  # type: ignore[no-any-return]


@torch.no_grad()
def layer_states(
    language: LanguageModel, sequences: Sequence[str], layer: int
) -> list[Float[Tensor, "residues width"]]:
    """Each protein's state at one layer, as `LanguageModel.states` gives it. No later layer is run."""
    esm = language.esm
    rows = [
        torch.tensor([[TOKENS[token] for token in ("<cls>", *one, "<eos>")]], device=language.device)
        for one in sequences
    ]
    lengths = [row.shape[1] for row in rows]
    x = torch.cat([esm.embeddings(row, attention_mask=torch.ones_like(row))[0] for row in rows])
    positions = torch.cat([torch.arange(length, device=language.device) for length in lengths])
    cos, sin = (part[0, :, None] for part in esm.rotary_emb(x, positions[None]))
    for one in esm.encoder.layer[:layer]:
        x += _attended(one, x, lengths, cos, sin)
        inner = one.intermediate.dense
        x += one.output.dense(functional.gelu(product(one.LayerNorm(x), inner.weight, inner.bias)))
    if layer == language.layers:
        x = esm.encoder.emb_layer_norm_after(x)
    return [state[1:-1] for state in x.split(lengths)]

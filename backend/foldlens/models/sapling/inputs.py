"""What Sapling takes from its language model: the last hidden state, and 600 attention maps in a few channels."""

from collections.abc import Mapping, Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from foldlens.models.language import HeadWrites, LanguageModel, MapReader
from foldlens.models.trunk import Splice

LANGUAGE_MODEL = "facebook/esm2_t30_150M_UR50D"
LANGUAGE_MODEL_REVISION = "a695f6045e2e32885fa60af20c13cb35398ce30c"


def compress(attention: Tensor) -> Tensor:
    """Put attention on a log scale. Most weights are near zero, and the signal is in how near."""
    return attention.mul(100).log1p_()


class MapProjection(nn.Module):
    """A frozen linear map from the compressed attention maps to `channels - 1` channels, plus the contact logit."""

    weight: Tensor
    bias: Tensor

    def __init__(self, maps: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(channels - 1, maps))
        self.register_buffer("bias", torch.zeros(channels - 1))

    @torch.no_grad()
    def read(
        self,
        language: LanguageModel,
        sequences: Sequence[str],
        positions: Int[Tensor, "batch residues"] | None = None,
        splices: Mapping[int, Splice] | None = None,
        read_maps: MapReader | None = None,
    ) -> tuple[list[Float[Tensor, "batch residues width"]], Float[Tensor, "batch residues residues channels"]]:
        """Run the language model once, for all its hidden states and the pair channels."""
        lengths = [len(sequence) for sequence in sequences]
        regression = language.esm.contact_head.regression
        contact_weights = regression.weight.view(language.layers, language.heads)
        weights = self.weight.view(-1, language.layers, language.heads)
        channels = [self.bias[:, None].repeat(1, length * length) for length in lengths]
        logits = [regression.bias.repeat(length, length) for length in lengths]

        def add_layer(layer: int, batch: Tensor) -> None:
            if read_maps:
                read_maps(layer, batch)
            for padded, length, projected, logit in zip(batch, lengths, channels, logits, strict=True):
                # The contact head is linear in each symmetrised, product-corrected map, so it too sums over layers.
                maps = padded[:, :length, :length].contiguous()
                mixed = torch.tensordot(contact_weights[layer], maps, dims=1)
                totals = maps.sum(1) + maps.sum(2)
                scale = contact_weights[layer] / totals.sum(1).clamp_min(1e-12)
                logit.add_(mixed).add_(mixed.T).addmm_(totals.T * scale, totals, alpha=-1)
                projected.addmm_(weights[:, layer], compress(maps).flatten(1))

        states = language.states(sequences, add_layer, positions, splices)
        pair = self.bias.new_zeros(len(lengths), max(lengths), max(lengths), len(self.bias) + 1)
        for padded, length, projected, logit in zip(pair, lengths, channels, logits, strict=True):
            padded[:length, :length, :-1] = projected.T.view(length, length, -1)
            padded[:length, :length, -1] = logit
        return states, pair

    def writes(self, language: LanguageModel, layer: int, maps: Float[Tensor, "heads residues residues"]) -> HeadWrites:
        """One layer's part of what `read` sums, head by head."""
        symmetric = maps + maps.mT
        totals = symmetric.sum(1)
        corrected = symmetric - totals[:, :, None] * (totals / totals.sum(1, keepdim=True).clamp_min(1e-12))[:, None]
        directions = self.weight.new_zeros(language.heads, 2, len(self.bias) + 1)
        directions[:, 0, :-1] = self.weight.view(-1, language.layers, language.heads)[:, layer].T
        directions[:, 1, -1] = language.esm.contact_head.regression.weight.view(language.layers, -1)[layer]
        return HeadWrites(torch.stack([compress(maps), corrected], dim=1), directions)

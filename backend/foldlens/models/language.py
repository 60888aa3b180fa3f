"""ESM-2, read for its hidden states and attention maps."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import EsmForMaskedLM, EsmModel
from transformers.models.esm.configuration_esm import get_default_vocab_list

from foldlens.models.checkpoints import load_whole
from foldlens.models.products import use_fast_products

TOKENS = {token: index for index, token in enumerate(get_default_vocab_list())}

MapReader = Callable[[int, Float[Tensor, "batch heads residues residues"]], None]


def _pass_on_maps(read_maps: MapReader, layer: int, _module: Any, _inputs: Any, output: Any) -> None:
    """A forward hook that gives `read_maps` a layer's attention, without the special tokens."""
    read_maps(layer, output[1][..., 1:-1, 1:-1])


class LanguageModel:
    """A frozen ESM-2. Special tokens are added on the way in and dropped on the way out."""

    def __init__(self, esm: EsmModel, device: torch.device, dtype: torch.dtype) -> None:
        use_fast_products(esm.encoder, dtype)
        esm.embeddings.float()
        esm.contact_head.float()
        self.esm: Any = esm.to(device)
        self.device = device
        self.layers: int = esm.config.num_hidden_layers
        self.heads: int = esm.config.num_attention_heads
        self.width: int = esm.config.hidden_size

    @classmethod
    def load(cls, source: str, revision: str | None, device: torch.device, dtype: torch.dtype) -> "LanguageModel":
        return cls(load_whole(EsmForMaskedLM, source, revision, attn_implementation="eager").esm, device, dtype)

    @torch.no_grad()
    def states(
        self,
        sequences: Sequence[str],
        read_maps: MapReader | None = None,
        positions: Int[Tensor, "batch residues"] | None = None,
    ) -> list[Float[Tensor, "batch residues width"]]:
        """The embedding, then each layer's output; the last comes after the final norm.

        Entries past a sequence's end mean nothing. `read_maps` is shown each layer's attention in turn, so that all
        of them are never in memory together. `positions`, from 1, place the residues of unpadded chains with gaps.
        """
        rows = [torch.tensor([TOKENS[token] for token in ("<cls>", *sequence, "<eos>")]) for sequence in sequences]
        tokens = pad_sequence(rows, batch_first=True, padding_value=TOKENS["<pad>"]).to(self.device)
        if positions is not None:
            positions = torch.cat([positions[:, :1] - 1, positions, positions[:, -1:] + 1], dim=1).to(self.device)

        with ExitStack() as hooks:
            if read_maps:
                for index, layer in enumerate(self.esm.encoder.layer):
                    hook = partial(_pass_on_maps, read_maps, index)
                    hooks.enter_context(layer.attention.self.register_forward_hook(hook))
            output = self.esm(tokens, tokens != TOKENS["<pad>"], positions, output_hidden_states=True)
        return [state[:, 1:-1] for state in output.hidden_states]

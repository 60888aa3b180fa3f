"""ESM-2, read for its hidden states and attention maps."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import EsmForMaskedLM, EsmModel
from transformers.models.esm.configuration_esm import get_default_vocab_list

from foldlens.models.checkpoints import load_whole
from foldlens.models.products import use_fast_products
from foldlens.models.trunk import Splice

TOKENS = {token: index for index, token in enumerate(get_default_vocab_list())}

MapReader = Callable[[int, Float[Tensor, "batch heads residues residues"]], None]


class LanguageOutput(NamedTuple):
    """All that a trunk takes from its language model."""

    layers: Sequence[Float[Tensor, "batch residues width"]]
    channels: Float[Tensor, "batch residues residues channels"] | None = None
    """The sum of what the attention heads write, for a trunk whose pair track starts from them."""


class HeadWrites(NamedTuple):
    """What one layer's heads add to the channels: at each pair, some strength along each of a few directions."""

    strengths: Float[Tensor, "heads parts residues residues"]
    directions: Float[Tensor, "heads parts channels"]

    def at(self, head: int, pairs: Int[Tensor, "pairs 2"]) -> Float[Tensor, "pairs channels"]:
        return self.strengths[head, :, pairs[:, 0], pairs[:, 1]].T @ self.directions[head]

    def along(self, gradient: Float[Tensor, "residues residues channels"]) -> Float[Tensor, "heads residues residues"]:
        """Each head's write at each pair, times the gradient there."""
        return (self.strengths * torch.einsum("hpc,ijc->hpij", self.directions, gradient)).sum(1)


def _splice_residues(splice: Splice, _module: Any, _inputs: Any, output: Tensor) -> Tensor:
    """A forward hook that splices a layer's output, and leaves the special tokens as they are."""
    return torch.cat([output[:, :1], splice(output[:, 1:-1]), output[:, -1:]], dim=1)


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

    def _tokens(self, sequences: Sequence[str]) -> Tensor:
        rows = [torch.tensor([TOKENS[token] for token in ("<cls>", *sequence, "<eos>")]) for sequence in sequences]
        return pad_sequence(rows, batch_first=True, padding_value=TOKENS["<pad>"]).to(self.device)

    def embedding(self, sequence: str) -> Float[Tensor, "residues width"]:
        """Layer 0 alone."""
        embedded: Tensor = self.esm.embeddings(self._tokens([sequence]))
        return embedded[0, 1:-1]

    def states(
        self,
        sequences: Sequence[str],
        read_maps: MapReader | None = None,
        positions: Int[Tensor, "batch residues"] | None = None,
        splices: Mapping[int, Splice] | None = None,
    ) -> list[Float[Tensor, "batch residues width"]]:
        """The embedding, then each layer's output; the last comes after the final norm.

        Entries past a sequence's end mean nothing. `read_maps` is shown each layer's attention in turn, so that all
        of them are never in memory together. `positions`, from 1, place the residues of unpadded chains with gaps.
        `splices` edit the states of unpadded chains, by layer. Gradients flow only from what a splice brings in.
        """
        tokens = self._tokens(sequences)
        if positions is not None:
            positions = torch.cat([positions[:, :1] - 1, positions, positions[:, -1:] + 1], dim=1).to(self.device)

        with ExitStack() as hooks:
            if read_maps:
                for index, layer in enumerate(self.esm.encoder.layer):
                    hook = partial(_pass_on_maps, read_maps, index)
                    hooks.enter_context(layer.attention.self.register_forward_hook(hook))
            outputs = [self.esm.embeddings, *self.esm.encoder.layer[:-1], self.esm.encoder.emb_layer_norm_after]
            for index, splice in (splices or {}).items():
                # Ahead of the hook by which `transformers` records the state.
                edit = partial(_splice_residues, splice)
                hooks.enter_context(outputs[index].register_forward_hook(edit, prepend=True))
            output = self.esm(tokens, tokens != TOKENS["<pad>"], positions, output_hidden_states=True)
        return [state[:, 1:-1] for state in output.hidden_states]

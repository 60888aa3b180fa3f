"""ESM-2 and ESMC by themselves: hidden states, and logits at masked positions."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from transformers import EsmcForMaskedLM, EsmcTokenizer, EsmForMaskedLM

from foldlens.errors import Refusal
from foldlens.models.checkpoints import load_whole
from foldlens.models.language import TOKENS
from foldlens.models.locations import locate
from foldlens.models.products import choose_device, choose_dtype, use_fast_products
from foldlens.proteins.sequences import Protein, check_length, clean_sequence
from foldlens.provenance import SCORER_MAX_LENGTH, ScorerInfo

# Tokens in one batch of masked copies. On a CPU, enough to amortise reading the weights, and few enough for the cache.
_BATCH_TOKENS = {"cpu": 768, "cuda": 32_768}


class SequenceModel:
    def __init__(
        self, source: str | Path, *, precision: str = "auto", device: str = "auto", revision: str | None = None
    ) -> None:
        """`source` is a hub id or a folder."""
        self.device = choose_device(device)
        dtype = choose_dtype(precision, self.device)
        _, config, name, source, revision = locate(source, revision)
        if config.get("model_type") not in ("esm", "esmc") or config.get("is_folding_model"):
            raise Refusal(f"{name} is not a model that can serve here: its config is neither ESM-2's nor ESMC's.")

        self._network: Any
        if config["model_type"] == "esm":
            self._network = load_whole(EsmForMaskedLM, source, revision, unused=("esm.contact_head",))
            self._ids = TOKENS
        else:
            self._network = load_whole(EsmcForMaskedLM, source, revision)
            self._ids = EsmcTokenizer().get_vocab()
        use_fast_products(self._network.base_model, dtype)
        self._network.to(self.device)

        tokens = {index: token for token, index in self._ids.items()}
        self.layers: int = self._network.config.num_hidden_layers
        self.width: int = self._network.config.hidden_size
        self.info = ScorerInfo(
            name=name,
            revision=revision,
            precision=str(dtype).removeprefix("torch."),
            vocabulary=[tokens.get(index, "<unused>") for index in range(self._network.config.vocab_size)],
        )

    def _tokens(self, text: str) -> Tensor:
        sequence, _ = clean_sequence(text, force_protein=True)
        check_length(Protein("The sequence", sequence), self.info.name, SCORER_MAX_LENGTH)
        return torch.tensor([self._ids[token] for token in ("<cls>", *sequence, "<eos>")], device=self.device)

    @torch.no_grad()
    def every_layer(self, sequence: str) -> list[Float[Tensor, "residues width"]]:
        output = self._network.base_model(self._tokens(sequence)[None], output_hidden_states=True)
        return [states[0, 1:-1] for states in (*output.hidden_states[:-1], output.last_hidden_state)]

    def states(
        self, sequence: str, layer: int | None = None, *, pooled: bool = False
    ) -> Float[Tensor, "*residues width"]:
        """Layer 0 is the embedding, and the last, the default, comes after the final norm. Pooling takes the mean."""
        if layer is not None and not 0 <= layer <= self.layers:
            raise Refusal(f"{self.info.name} has no layer {layer}: they run from 0 to {self.layers}.")
        states = self.every_layer(sequence)[-1 if layer is None else layer]
        return states.mean(0) if pooled else states

    @torch.no_grad()
    def masked_logits(
        self,
        sequence: str,
        positions: Sequence[int] | None = None,
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> Float[Tensor, "positions vocabulary"]:
        """The logits at each position when it alone is masked.

        Positions count from 1. One special token comes before the first residue, so a position is also its token's
        index.
        """
        tokens = self._tokens(sequence)
        logits = []
        wanted = torch.tensor(range(1, len(tokens) - 1) if positions is None else positions, device=self.device)
        batches = wanted.split(max(1, _BATCH_TOKENS[self.device.type] // len(tokens)))
        for done, masked in enumerate(batches, 1):
            copies = tokens.repeat(len(masked), 1).scatter_(1, masked[:, None], self._ids["<mask>"])
            hidden = self._network.base_model(copies).last_hidden_state
            logits.append(self._network.lm_head(hidden[torch.arange(len(masked)), masked]).cpu())
            on_progress(done / len(batches))
        return torch.cat(logits)

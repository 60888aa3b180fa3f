"""ESMFold: `transformers`' language model and structure module around our trunk."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import EsmConfig, EsmForProteinFolding
from transformers.models.esm.modeling_esmfold import categorical_lddt
from transformers.models.esm.openfold_utils import residue_constants
from transformers.models.esm.openfold_utils.rigid_utils import Rigid

from foldlens.errors import Refusal
from foldlens.models.block import Widths
from foldlens.models.block_layout import block_from_checkpoint
from foldlens.models.checkpoints import load_whole
from foldlens.models.fold import Distogram, Structure
from foldlens.models.language import LanguageModel, LanguageOutput
from foldlens.models.memory import require_memory
from foldlens.models.model import FoldingModel
from foldlens.models.products import product
from foldlens.models.trunk import State
from foldlens.proteins.geometry import CA, IDEAL, C
from foldlens.proteins.sequences import ALPHABET, residue_ids
from foldlens.provenance import ModelInfo

REPOSITORY = "facebook/esmfold_v1"
REVISION = "75a3841ee059df2bf4d56688166c8fb459ddd97a"
MAX_LENGTH = 1024  # The language model's training length. Beyond it ESMFold has returned nonsense with high confidence.

# Folding never reads these. The published checkpoint has no contact head, and older saves hold a position table.
_UNUSED = ("esm.contact_head.", "esm.embeddings.position_")
_LOADING_OVERHEAD = 1.1  # Memory to load in, as a multiple of the weights.


def _check_config(config: Any, source: str) -> None:
    fold = config.esmfold_config
    changed = [name for name in ("bypass_lm", "esm_ablate_sequence", "use_esm_attn_map") if getattr(fold, name)]
    if changed or not fold.embed_aa:
        raise Refusal(
            f"{source} changes {', '.join(changed) or 'embed_aa'} from ESMFold's setting, which is not supported."
        )


def load_network(config: dict[str, Any], info: ModelInfo, device: torch.device, dtype: torch.dtype) -> Any:
    """Load `transformers`' network in fp32 on the CPU, after checking that it fits there and on `device` as `dtype`."""
    parsed: Any = EsmConfig.from_dict(config)
    parsed.esmfold_config.fp16_esm = False  # `precision` decides.
    _check_config(parsed, info.source)

    with torch.device("meta"):
        parameters = EsmForProteinFolding(parsed).num_parameters()
    task = f"Loading {info.name}"
    require_memory(int(parameters * 4 * _LOADING_OVERHEAD), torch.device("cpu"), task)
    if device.type == "cuda":
        require_memory(int(parameters * dtype.itemsize * _LOADING_OVERHEAD), device, task)
    return load_whole(EsmForProteinFolding, info.source, info.revision, unused=_UNUSED, config=parsed)


class EsmFold(FoldingModel):
    default_recycles = 3

    def __init__(self, network: Any, info: ModelInfo, device: torch.device, dtype: torch.dtype) -> None:
        """`network` is an `EsmForProteinFolding`. Its blocks are removed as ours are made from them."""
        trunk = network.config.esmfold_config.trunk
        self.info = info
        self.dtype = dtype
        self.widths = Widths(
            trunk.sequence_state_dim, trunk.pairwise_state_dim, trunk.sequence_head_width, trunk.pairwise_head_width
        )

        self.language = LanguageModel(network.esm, device, dtype)
        reference_blocks = network.trunk.blocks
        self.blocks = [
            block_from_checkpoint(reference_blocks.pop(0).state_dict(), self.widths).set_product_dtype(dtype).to(device)
            for _ in range(len(reference_blocks))
        ]
        self._network = network.to(device)

    def embed(self, residues: Tensor, language: LanguageOutput) -> State:
        shares = self._network.esm_s_combine.softmax(0)
        mixed = sum(share * layer for share, layer in zip(shares, language.layers, strict=True))
        single = self._network.esm_s_mlp(mixed) + self._network.embedding(residues)
        batch, length = residues.shape
        return State(single, single.new_zeros(()).expand(batch, length, length, self.widths.pair))

    def begin_pass(self, embedded: State, previous: State | None, sequences: Sequence[str]) -> State:
        trunk = self._network.trunk
        bins = torch.zeros(embedded.pair.shape[:-1], dtype=torch.long, device=self.device)
        if previous is None:
            previous = State(torch.zeros_like(embedded.single), embedded.pair)
        else:
            for index, sequence in enumerate(sequences):
                end = len(sequence)
                placed = self._run_structure_module(
                    sequence, previous.single[index, :end], previous.pair[index, :end, :end]
                )
                backbone = placed["positions"][-1, 0, :, : C + 1]
                bins[index, :end, :end] = trunk.distogram(backbone, 3.375, 21.375, trunk.recycle_bins)

        pair = trunk.recycle_z_norm(previous.pair).add_(trunk.recycle_disto(bins))
        pair.add_(trunk.pairwise_positional_embedding(torch.arange(bins.shape[1], device=self.device)[None]))
        return State(embedded.single + trunk.recycle_s_norm(previous.single), pair)

    def _run_structure_module(self, sequence: str, single: Tensor, pair: Tensor) -> dict[str, Tensor]:
        trunk = self._network.trunk
        inputs = {"single": trunk.trunk2sm_s(single[None]), "pair": trunk.trunk2sm_z(pair[None])}
        placed: dict[str, Tensor] = trunk.structure_module(
            inputs, torch.tensor([residue_ids(sequence)], device=self.device)
        )
        return placed

    def read_out(self, sequence: str, single: Tensor, pair: Tensor) -> Structure:
        placed = self._run_structure_module(sequence, single, pair)
        residues = torch.tensor(residue_ids(sequence))
        present = torch.from_numpy(residue_constants.restype_atom14_mask)[residues].bool()
        atoms = placed["positions"][-1, 0].cpu().masked_fill(~present[..., None], torch.nan)

        # The structure module gives X a frame but no atoms.
        unknown = residues == ALPHABET.index("X")
        frames = Rigid.from_tensor_7(placed["frames"][-1, 0, :, None].cpu())
        atoms[unknown, : C + 1] = frames.apply(torch.from_numpy(IDEAL[None, : C + 1]).float())[unknown]

        bins = self._network.lddt_bins
        per_atom = categorical_lddt(self._network.lddt_head(placed["states"][-1, 0]).unflatten(-1, (-1, bins)), bins)
        return Structure(atoms, 100 * per_atom[:, CA], self.distogram(pair))

    def distogram(self, pair: Tensor) -> Distogram:
        logits = product(pair, self._network.distogram_head.weight, self._network.distogram_head.bias)
        edges = torch.linspace(2.3125, 21.6875, 63, device=self.device)
        return Distogram((logits + logits.transpose(0, 1)).div_(2), edges)

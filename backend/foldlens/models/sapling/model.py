"""Sapling as a folding model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from foldlens.errors import Refusal
from foldlens.models.fold import Distogram, Structure
from foldlens.models.language import HeadWrites, LanguageModel, LanguageOutput, MapReader
from foldlens.models.model import FoldingModel
from foldlens.models.sapling import weights
from foldlens.models.sapling.backbone import build_backbone
from foldlens.models.sapling.coordinates import expected_lddt, place_residues
from foldlens.models.sapling.network import EDGES, Geometry
from foldlens.models.trunk import Splice, State
from foldlens.proteins.geometry import CA
from foldlens.provenance import ModelInfo
from foldlens.taps import Tap


def structure_from(sequence: str, geometry: Geometry) -> Structure:
    on_cpu = Geometry(*(part.cpu() for part in geometry))
    ca, axes = place_residues(on_cpu)
    atoms = torch.full((len(sequence), 14, 3), torch.nan)
    atoms[:, :5] = torch.from_numpy(build_backbone(sequence, ca.double().numpy(), axes.double().numpy()))
    confidence = 100 * expected_lddt(Distogram(on_cpu.ca_logits, EDGES), atoms[:, CA])
    return Structure(atoms, confidence, Distogram(geometry.cb_logits, EDGES.to(geometry.cb_logits.device)))


class Sapling(FoldingModel):
    def __init__(
        self, folder: Path, name: str, source: str, revision: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        config, projection, network = weights.load(folder)
        self.info = ModelInfo(
            name=name,
            architecture="sapling",
            source=source,
            revision=revision,
            max_length=config.max_length,
            trained_lengths=list(config.trained_lengths),
            confidence="Sapling's expected C-alpha lDDT, not ESMFold's pLDDT",
        )
        self.dtype = dtype
        self.widths = config.shape.widths
        self.language = LanguageModel.load(config.language_model, config.language_model_revision, device, dtype)
        self.projection = projection.to(device)
        self.network = network.to(device)
        self.blocks = [block.set_product_dtype(dtype) for block in network.blocks]  # type: ignore[operator]

    def check_recycles(self, recycles: int | None) -> int:
        if recycles:
            raise Refusal("Sapling folds in one pass, so its number of recycles is 0.")
        return 0

    def reaches_fold(self, tap: Tap) -> bool:
        return tap != Tap("single", len(self.blocks) - 1)  # The read-out takes the pair track alone.

    def read_language(
        self, sequences: Sequence[str], splices: Mapping[int, Splice] | None = None, read_maps: MapReader | None = None
    ) -> LanguageOutput:
        return LanguageOutput(*self.projection.read(self.language, sequences, None, splices, read_maps))

    def head_writes(self, layer: int, maps: Tensor) -> HeadWrites:
        return self.projection.writes(self.language, layer, maps)

    def embed(self, residues: Tensor, language: LanguageOutput) -> State:
        assert language.channels is not None
        positions = torch.arange(residues.shape[1], device=self.device)[None]
        return State(*self.network.embed(residues, positions, language.layers[-1], language.channels))

    def read_out(self, sequence: str, single: Tensor, pair: Tensor) -> Structure:
        return structure_from(sequence, self.network.geometry(pair))

    def distogram(self, pair: Tensor) -> Distogram:
        return Distogram(self.network.geometry(pair).cb_logits, EDGES.to(pair.device))

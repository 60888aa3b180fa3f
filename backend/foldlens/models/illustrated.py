"""A sequence-only model in an atlas. Its states are its own; the structures that they are painted on are Sapling's."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from foldlens.errors import Refusal
from foldlens.models.fold import Distogram, Structure
from foldlens.models.model import FoldingModel
from foldlens.models.sequence_model import SequenceModel
from foldlens.models.trunk import State
from foldlens.results.provenance import ModelInfo
from foldlens.results.taps import Tap


class Illustrated(FoldingModel):
    def __init__(self, reader: SequenceModel, source: str, folder: FoldingModel) -> None:
        self._reader = reader
        self._folder = folder
        self.language = folder.language
        self.blocks = folder.blocks
        self.widths = folder.widths
        self.dtype = folder.dtype
        self.info = ModelInfo(
            name=reader.info.name,
            architecture="language",
            source=source,
            revision=reader.info.revision,
            max_length=folder.info.max_length,
            confidence=folder.info.confidence,
            folded_by=folder.info,
        )

    @property
    def layers(self) -> int:
        return self._reader.layers

    @property
    def default_taps(self) -> list[str]:
        return [f"lm.{self.layers}"]

    def tap(self, name: str) -> Tap:
        if Tap.parse(name).track != "lm":
            raise Refusal(f"{self.info.name} has no folding trunk, so its taps are lm.0 to lm.{self.layers}.")
        return super().tap(name)

    def width(self, tap: Tap) -> int:
        return self._reader.width

    def check_recycles(self, recycles: int | None) -> int:
        return self._folder.check_recycles(recycles)

    def embed(self, sequences: Sequence[str], residues: Tensor) -> tuple[State, Sequence[Tensor]]:
        by_layer = zip(*map(self._reader.every_layer, sequences), strict=True)
        return self._folder.embed(sequences, residues)[0], [
            pad_sequence(list(one), batch_first=True) for one in by_layer
        ]

    def read_out(self, sequence: str, single: Tensor, pair: Tensor) -> Structure:
        return self._folder.read_out(sequence, single, pair)

    def distogram(self, pair: Tensor) -> Distogram:
        return self._folder.distogram(pair)

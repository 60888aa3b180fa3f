"""A sequence-only model in an atlas. Its states are its own; the structures that they are painted on are Sapling's."""

from collections.abc import Mapping, Sequence

from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from foldlens.errors import Refusal
from foldlens.models.fold import Distogram, Structure
from foldlens.models.language import LanguageOutput, MapReader
from foldlens.models.model import FoldingModel, PassInputs
from foldlens.models.sequence_model import SequenceModel
from foldlens.models.trunk import Splice, State
from foldlens.provenance import ModelInfo
from foldlens.taps import Tap


class SequenceModelWithFolds(FoldingModel):
    """Takes its `lm` states from a sequence model, and everything about structure from a folding model."""

    def __init__(self, sequence_model: SequenceModel, source: str, folding_model: FoldingModel) -> None:
        self._sequence_model = sequence_model
        self._folding_model = folding_model
        self.language = folding_model.language
        self.blocks = folding_model.blocks
        self.widths = folding_model.widths
        self.dtype = folding_model.dtype
        self.info = ModelInfo(
            name=sequence_model.info.name,
            architecture="language",
            source=source,
            revision=sequence_model.info.revision,
            max_length=folding_model.info.max_length,
            confidence=folding_model.info.confidence,
            folded_by=folding_model.info,
        )

    @property
    def layers(self) -> int:
        return self._sequence_model.layers

    @property
    def default_taps(self) -> list[str]:
        return [f"lm.{self.layers}"]

    def tap(self, name: str) -> Tap:
        if Tap.parse(name).track != "lm":
            raise Refusal(f"{self.info.name} has no folding trunk, so its taps are lm.0 to lm.{self.layers}.")
        return super().tap(name)

    def width(self, tap: Tap) -> int:
        return self._sequence_model.width

    def check_recycles(self, recycles: int | None) -> int:
        return self._folding_model.check_recycles(recycles)

    def read_language(
        self, sequences: Sequence[str], splices: Mapping[int, Splice] | None = None, read_maps: MapReader | None = None
    ) -> LanguageOutput:
        if splices:
            raise Refusal(f"{self.info.name} does not fold, so a change to its states cannot reach the structure.")
        return self._folding_model.read_language(sequences)

    def tapped_layers(self, inputs: PassInputs) -> Sequence[Tensor]:
        by_layer = zip(*map(self._sequence_model.every_layer, inputs.sequences), strict=True)
        return [pad_sequence(list(layer), batch_first=True) for layer in by_layer]

    def embed(self, residues: Tensor, language: LanguageOutput) -> State:
        return self._folding_model.embed(residues, language)

    def language_states(self, sequences: Sequence[str], layer: int) -> list[Tensor]:
        return [self._sequence_model.states(sequence, layer) for sequence in sequences]

    def read_out(self, sequence: str, single: Tensor, pair: Tensor) -> Structure:
        return self._folding_model.read_out(sequence, single, pair)

    def distogram(self, pair: Tensor) -> Distogram:
        return self._folding_model.distogram(pair)

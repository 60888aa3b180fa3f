"""A protein's fold together with its codes, which is what every question about one protein starts from."""

from collections.abc import Mapping
from typing import NamedTuple

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel, PassInputs
from foldlens.models.trunk import Splice
from foldlens.proteins.sequences import Protein
from foldlens.provenance import Provenance
from foldlens.taps import TRUNK_TRACKS, Tap


class EncodedFold(NamedTuple):
    protein: Protein
    fold: Fold
    """Its states hold both trunk tracks at each tapped block, as resuming from there needs."""
    codes: Mapping[Tap, Code]


class Encoder:
    """A model and its dictionaries, with the settings that they were fitted under."""

    def __init__(self, model: FoldingModel, dictionaries: Mapping[Tap, Dictionary], provenance: Provenance) -> None:
        self.model = model
        self.dictionaries = {tap: dictionary.to(model.device) for tap, dictionary in dictionaries.items()}
        self.provenance = provenance
        blocks = {tap.block for tap in dictionaries if tap.track != "lm"}
        self._taps = sorted({Tap(track, block) for block in blocks for track in TRUNK_TRACKS}.union(dictionaries))
        self._kept: tuple[PassInputs, EncodedFold] | None = None

    def _finish(self, protein: Protein, inputs: PassInputs, splices: Mapping[str, Splice]) -> EncodedFold:
        (fold,) = self.model.finish(inputs, self._taps, self.model.batch_splices(splices))
        codes = {tap: dictionary.encode(fold.states[str(tap)]) for tap, dictionary in self.dictionaries.items()}
        return EncodedFold(protein, fold, codes)

    def _plain(self, protein: Protein) -> tuple[PassInputs, EncodedFold]:
        """The last plain fold is kept, since the next question is nearly always about the same protein."""
        if self._kept is None or self._kept[1].fold.sequence != protein.sequence:
            self.forget()  # Its memory is freed before the next fold's is taken.
            inputs = self.model.prepare([protein.sequence], self.provenance.recycles, self._taps)
            self._kept = inputs, self._finish(protein, inputs, {})
        return self._kept

    def inputs(self, protein: Protein) -> PassInputs:
        """What this protein's last pass starts from."""
        return self._plain(protein)[0]

    def encode(self, protein: Protein, splices: Mapping[str, Splice] | None = None) -> EncodedFold:
        inputs, plain = self._plain(protein)
        return self._finish(protein, inputs, splices) if splices else plain._replace(protein=protein)

    def forget(self) -> None:
        """Drop the kept fold."""
        self._kept = None

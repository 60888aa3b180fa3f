"""A protein's fold together with its codes, which is what every question about one protein starts from."""

from collections.abc import Mapping
from typing import NamedTuple

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel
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
        self._kept: EncodedFold | None = None

    def _fold(self, protein: Protein, splices: Mapping[str, Splice] | None) -> EncodedFold:
        blocks = {tap.block for tap in self.dictionaries if tap.track != "lm"}
        taps = {Tap(track, block) for block in blocks for track in TRUNK_TRACKS}.union(self.dictionaries)
        fold = self.model.fold(protein.sequence, self.provenance.recycles, map(str, taps), splices)
        codes = {tap: dictionary.encode(fold.states[str(tap)]) for tap, dictionary in self.dictionaries.items()}
        return EncodedFold(protein, fold, codes)

    def encode(self, protein: Protein, splices: Mapping[str, Splice] | None = None) -> EncodedFold:
        """The last plain fold is kept, since the next question is nearly always about the same protein."""
        if splices:
            return self._fold(protein, splices)
        if self._kept is None or self._kept.fold.sequence != protein.sequence:
            self.forget()  # Its memory is freed before the next fold's is taken.
            self._kept = self._fold(protein, None)
        return self._kept._replace(protein=protein)

    def forget(self) -> None:
        """Drop the kept fold."""
        self._kept = None

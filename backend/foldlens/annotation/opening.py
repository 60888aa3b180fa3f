"""The atlas that Python users hold: it browses at once, and loads its model when first asked to annotate."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from foldlens.atlas.reader import Atlas
from foldlens.proteins.paths import read_input
from foldlens.results.annotation import Annotation

if TYPE_CHECKING:
    from foldlens.annotation.annotator import Annotator


class OpenAtlas(Atlas):
    def __init__(self, folder: str | Path | None, model: str | None, precision: str, device: str) -> None:
        super().__init__(folder)
        self._loading = model, precision, device

    @cached_property
    def annotator(self) -> "Annotator":
        from foldlens.annotation.annotator import Annotator  # Browsing should not wait for torch.

        return Annotator(self, *self._loading)

    def annotate(self, given: str | Path, *, chain: str | None = None, force_protein: bool = False) -> Annotation:
        """Annotate a file, or a sequence or a file's contents given as text."""
        reading = read_input(given, chain=chain, force_protein=force_protein)
        reading = reading.within(self.model.name, self.model.max_length).required()
        return self.annotator.annotate(reading)


def open_atlas(
    folder: str | Path | None = None, *, model: str | None = None, precision: str = "auto", device: str = "auto"
) -> OpenAtlas:
    """Open an atlas, by default the bundled one. `model` says where its weights are, if they have moved."""
    return OpenAtlas(folder, model, precision, device)

"""An atlas's folder and its manifest, checked before anything in it is read."""

from pathlib import Path

from foldlens.errors import Refusal
from foldlens.files import checksum
from foldlens.storage import layout
from foldlens.storage.locations import atlas_folder, is_read_only
from foldlens.storage.manifest import read_manifest
from foldlens.taps import Tap


class AtlasFolder:
    def __init__(self, given: str | Path | None = None) -> None:
        """`given` is a folder or a Hugging Face repository id. By default it is the bundled atlas."""
        self.path = atlas_folder(given)
        self.manifest = read_manifest(self.path)
        for path in self.path.rglob("*"):
            if not path.resolve().is_relative_to(self.path):
                raise Refusal(f"{path} is a link that leads out of the atlas.")

    @property
    def read_only(self) -> bool:
        return is_read_only(self.path)

    def file(self, name: str | Path) -> Path:
        """The path of a file that the atlas must have."""
        path = self.path / name
        if not path.is_file():
            raise Refusal(f"The atlas is damaged: {path} is missing.")
        return path

    def edge_file(self) -> Path:
        return self.file(layout.edge_set(self.path, self.manifest.circuit.number))

    def check_dictionaries(self) -> None:
        """Refuse weights other than those that the atlas was built with."""
        for tap in map(Tap.parse, self.manifest.dictionaries):
            weights = self.file(layout.dictionary_folder(self.path, tap) / layout.DICTIONARY_WEIGHTS)
            if checksum(weights) != self.manifest.provenance.dictionaries.get(str(tap)):
                raise Refusal(f"The dictionary in {weights.parent} is not the one that the atlas was built with.")

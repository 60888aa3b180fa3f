"""An atlas's detectors."""

from functools import cached_property

from foldlens.errors import Refusal
from foldlens.sites.records import Detectors
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder


class SiteStore:
    def __init__(self, folder: AtlasFolder) -> None:
        self._folder = folder

    @cached_property
    def detectors(self) -> Detectors:
        """Each is called or withheld by today's rule, whatever the build that stored it decided."""
        path = self._folder.path
        try:
            stored = Detectors.model_validate_json((path / layout.DETECTORS).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The detectors of {path} are damaged: {error}") from error
        if not stored.dictionaries.items() <= self._folder.manifest.provenance.dictionaries.items():
            raise Refusal(f"The detectors in {path} belong to other dictionaries than its own.")
        return stored.model_copy(update={"items": [detector.judged() for detector in stored.items]})

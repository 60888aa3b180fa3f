"""What produced a result."""

from importlib.metadata import version
from pathlib import PurePath
from typing import Annotated

from pydantic import PlainSerializer, SerializationInfo

from foldlens.records import Record

WITH_PATHS = {"paths": True}
"""The context in which a record is written with its models' paths, as only an atlas's own manifest is."""


def installed_version() -> str:
    return version("foldlens")


def shown_source(source: str) -> str:
    """A model folder goes by its name, since where it lies is private to its machine."""
    path = PurePath(source)
    return f"folder:{path.name}" if path.is_absolute() else source


def _written_source(source: str, info: SerializationInfo) -> str:
    return source if info.context == WITH_PATHS else shown_source(source)


ModelSource = Annotated[str, PlainSerializer(_written_source)]


class ModelInfo(Record):
    name: str
    """`esmfold`, `sapling`, another hub id, or a folder's name."""
    architecture: str
    """`esmfold`, `sapling` or `language`."""
    source: ModelSource
    """What `load_model` takes to find these weights. In a result or a reply, a folder is `folder:` and its name."""
    revision: str
    """The hub's commit, or `sha256:` and a checksum of the weights."""
    max_length: int
    trained_lengths: list[int] | None = None
    """The shortest and longest chain that it was trained on, where that limits it."""
    confidence: str
    """What this model's `plddt` holds."""
    folded_by: "ModelInfo | None" = None
    """For a sequence-only model, the model whose structures its features are shown on."""

    @property
    def folder(self) -> "ModelInfo":
        return self.folded_by or self

    def notes(self, length: int) -> list[str]:
        """Cautions that go with a fold of this length."""
        if self.folded_by:
            note = f"{self.name} does not fold. The features are its own, and the structure is {self.folded_by.name}'s."
            return [note, *self.folded_by.notes(length)]
        if self.trained_lengths is None or self.trained_lengths[0] <= length <= self.trained_lengths[1]:
            return []
        shortest, longest = self.trained_lengths
        return [
            f"{self.name} was trained on chains of {shortest} to {longest} residues; at {length} it is less reliable."
        ]


class Provenance(Record):
    foldlens: str
    """The version of foldlens."""
    model: ModelInfo
    recycles: int
    precision: str
    dictionaries: dict[str, str]
    """Each tap's dictionary, by checksum."""


SCORER_MAX_LENGTH = 1022
"""The longest protein that a scorer takes: what ESM-2 was trained on, less its two special tokens."""


class ScorerInfo(Record):
    name: str
    revision: str
    precision: str
    vocabulary: list[str]
    """The token behind each logit."""


class ScorerProvenance(Record):
    foldlens: str
    model: ScorerInfo

"""What produced a result."""

from importlib.metadata import version

from pydantic import BaseModel, ConfigDict


def installed_version() -> str:
    return version("foldlens")


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class ModelInfo(Record):
    name: str
    """`esmfold`, `sapling`, another hub id, or a folder's name."""
    architecture: str
    """`esmfold`, `sapling` or `language`."""
    source: str
    """What `load_model` takes to find these weights."""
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

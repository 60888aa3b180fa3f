"""What an atlas is, and how it was made. It is written last, so a folder that has one is whole."""

import hashlib
import json
from pathlib import Path

from pydantic import PositiveInt, field_validator

from foldlens.atlas.layout import MANIFEST
from foldlens.errors import Refusal
from foldlens.results.provenance import Provenance, Record
from foldlens.results.taps import Tap

FORMAT_VERSION = 1


class Options(Record):
    """What a user chooses about a build."""

    taps: list[str] | None = None
    """By default, the model's own."""
    recycles: int | None = None
    features: PositiveInt | None = None
    """In each `single` and `lm` dictionary."""
    pair_features: PositiveInt | None = None
    sample_proteins: PositiveInt = 2000
    """How many proteins, at most, the dictionaries are trained and scored on."""
    min_steps: PositiveInt = 1000
    """A sample too small to fill this many training steps is repeated until it does."""
    examples: PositiveInt = 6
    """The strongest proteins kept for each feature."""
    edge_targets: int = 16
    """The strongest features of each tap, whose incoming edges are traced."""
    edge_steps: PositiveInt = 8
    seed: int = 0


class DictionaryInfo(Record):
    width: int
    features: int
    k: int
    training_rows: int
    steps: int
    seed: int
    explained_variance: float | None
    """On held-out homology clusters; null if the corpus is all one cluster."""
    live_share: float | None
    """The share of features that fire on the held-out sample."""


class Corpus(Record):
    files: list[str]
    checksum: str
    """Of the proteins' ids, names and sequences."""
    proteins: int
    residues: int
    refused: int
    """Records that were left out."""
    shards: int
    held_out: int
    """Proteins that the dictionaries were scored on rather than trained on."""


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    provenance: Provenance
    corpus: Corpus
    options: Options
    dictionaries: dict[str, DictionaryInfo]

    @field_validator("dictionaries")
    @classmethod
    def _taps_are_taps(cls, dictionaries: dict[str, DictionaryInfo]) -> dict[str, DictionaryInfo]:
        return {str(Tap.parse(name)): info for name, info in dictionaries.items()}

    @property
    def key(self) -> str:
        """Names this set of dictionaries in the catalog and in `?atlas=`, wherever the folder moves."""
        return hashlib.sha256(json.dumps(self.provenance.dictionaries, sort_keys=True).encode()).hexdigest()[:16]


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise Refusal(f"{folder} is not an atlas: it has no {MANIFEST}. If a build stopped there, run it again.")
    try:
        document = json.loads((folder / MANIFEST).read_bytes())
        if (version := document["format_version"]) > FORMAT_VERSION:
            raise Refusal(f"The atlas {folder} has format {version}; this foldlens reads {FORMAT_VERSION}. Upgrade it.")
        return Manifest.model_validate(document)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Refusal(f"The manifest of {folder} is damaged: {error}") from error

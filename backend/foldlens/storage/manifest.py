"""What an atlas is, and how it was made. It is written last, so a folder that has one is whole."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from foldlens.errors import Refusal
from foldlens.files import write_text
from foldlens.provenance import WITH_PATHS, ModelSource, Provenance
from foldlens.records import Record
from foldlens.storage.layout import MANIFEST
from foldlens.taps import Tap

FORMAT_VERSION = 2
"""Format 1 differs only in its proteins' shards, which hold mmCIF text where format 2 holds atoms."""


def _short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def key_of_dictionaries(dictionaries: Mapping[str, str]) -> str:
    return _short_hash(dictionaries)


def key_of_atlas(dictionaries: Mapping[str, str], corpus_checksum: str) -> str:
    return _short_hash([dictionaries, corpus_checksum])


class Ratio(Record):
    """Mean absolute effect over a control's, with a 95% interval from resampling targets."""

    value: float
    low: float | None
    high: float | None
    share_above: float
    """Of the cases in which the effect is the larger."""
    cases: int


class Circuit(Record):
    """How an atlas's edges were traced, and how well they predict ablation."""

    number: int
    proteins: int
    targets: int
    """How many features were traced. One whose sources all stayed within their noise has no edge."""
    possible_targets: int
    proteins_a_target: int
    """At most."""
    edges: int
    coverage: float
    """The share of the listed trunk features that have an edge."""
    cases: int
    spearman: float | None
    """Between attribution and ablation effect, over edge and protein cases."""
    ratios: dict[str, Ratio]
    """By control: `random`, `matched`, `random_shift` and `matched_shift`."""


StudyName = Literal[
    "dictionaries",
    "representations",
    "distance",
    "increment",
    "detection",
    "labels",
    "circuit",
    "quality",
    "variants",
    "retrieval",
]


class Options(Record):
    """What a user chooses about a build."""

    taps: list[str] | None = None
    """By default, the model's own."""
    imported: dict[str, str] = Field(default_factory=dict)
    """For each tap whose dictionary was trained elsewhere, a checksum of its encoder."""
    fitted: str | None = None
    """The key of the dictionaries, if they and all that was fitted with them came from another atlas."""
    recycles: int | None = None
    features: PositiveInt | None = None
    """In each `single` dictionary."""
    lm_features: PositiveInt | None = None
    """By default, as many."""
    pair_features: PositiveInt | None = None
    sample_proteins: PositiveInt = 2000
    """How many of the corpus's proteins, at most, the dictionaries are trained and scored on."""
    reference_proteins: PositiveInt = 3000
    reference_structures: PositiveInt = 800
    """How many of the reference's proteins are taken, at most: without a structure, and with one."""
    min_steps: PositiveInt = 1000
    """A sample too small to fill this many training steps is repeated until it does."""
    examples: PositiveInt = 6
    """The strongest proteins kept for each feature."""
    edge_minutes: NonNegativeFloat = 15
    """The time to spend on the circuit."""
    edge_proteins: int = Field(default=16, ge=4)
    """How many proteins, at most, a feature's incoming edges are traced on."""
    seed: int = 0


PRESETS: dict[str, dict[str, Any]] = {
    "quick": {
        "sample_proteins": 200,
        "reference_proteins": 300,
        "reference_structures": 100,
        "min_steps": 200,
        "edge_minutes": 1,
    },
    # Its five blocks and three recycles are ESMFold's defaults. Named here, its sizes do not shrink for a small sample.
    "paper": {"features": 8192, "pair_features": 4096, "sample_proteins": 10_000},
}


class DictionaryInfo(Record):
    width: int
    features: int
    k: int
    training_rows: int
    steps: int
    seed: int
    explained_variance: float | None
    """On held-out homology clusters; null if the corpus is all one cluster, or the states are standardised."""


class LabelSummary(Record):
    """One dictionary's measured labels, on held-out homology clusters."""

    live: int
    """Features that fire in five or more of the clusters. The other counts are of these."""
    labelled: int
    good: int
    """With a label that fits 70% of their strong sites, at three times its background rate."""
    beyond_plain: int
    """With a label that says more than residue type and separation."""
    mean_f1: float | None


class Corpus(Record):
    files: list[str]
    checksum: str
    """Of the proteins' ids, names, sequences, known sites and structures."""
    proteins: int
    residues: int
    refused: int
    """Records that were left out."""
    shards: int


class Sample(Record):
    """The proteins that dictionaries, labels and detectors were fitted and scored on."""

    reference_files: list[str]
    reference_checksum: str
    proteins: int
    annotated: int
    experimental: int
    """How many have known sites of some type covered, and how many an experimental structure."""
    clusters: int
    held_out: int
    held_out_clusters: int
    scored_on: str
    """The kind of structure that structural labels were scored on."""


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    provenance: Provenance
    corpus: Corpus
    sample: Sample
    options: Options
    dictionaries: dict[str, DictionaryInfo]
    labels: dict[str, LabelSummary]
    circuit: Circuit
    scorer: ModelSource
    """The language model that scores mutations, unless another is named."""
    label_sets: list[str] = Field(min_length=1)
    """The origin of each set of labels, oldest first."""
    studies: dict[StudyName, int] = Field(default_factory=dict)
    """The number of each one's newest file."""
    heads: NonNegativeInt | None = None
    """The number of the newest heads, if `refit` has added any."""

    @field_validator("dictionaries")
    @classmethod
    def _taps_are_taps(cls, dictionaries: dict[str, DictionaryInfo]) -> dict[str, DictionaryInfo]:
        return {str(Tap.parse(name)): info for name, info in dictionaries.items()}

    @property
    def dictionaries_key(self) -> str:
        return key_of_dictionaries(self.provenance.dictionaries)

    @property
    def key(self) -> str:
        """Names the atlas in the catalog and in `?atlas=`, wherever the folder moves. It changes as it grows."""
        return key_of_atlas(self.provenance.dictionaries, self.corpus.checksum)

    @property
    def callers_key(self) -> str:
        """Names what makes its calls, so that calls which were stored before it was refitted are never shown."""
        return _short_hash([self.provenance.dictionaries, self.heads])

    def write(self, folder: Path) -> None:
        write_text(folder / MANIFEST, self.model_dump_json(indent=2, context=WITH_PATHS) + "\n")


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

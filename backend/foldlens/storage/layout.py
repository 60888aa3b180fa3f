"""The files of an atlas. Every name is fixed here or made from a checked tap, so none can lead out of its folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.files import atomic
from foldlens.taps import Tap

BUNDLED = Path(__file__).parents[1] / "bundled" / "atlas"

MANIFEST = "manifest.json"
LOCK = ".lock"
"""Held while a manifest is read, grown and swapped."""
FEATURES = "features.parquet"
EXAMPLES = "examples.parquet"
EVIDENCE = "evidence.parquet"
MAP = "map.parquet"
FITTED = "fitted.parquet"
DETECTORS = "detectors.json"
DICTIONARY_CONFIG = "cfg.json"
DICTIONARY_WEIGHTS = "sae_weights.safetensors"
ROWS_A_GROUP = 128
"""Of the evidence, of which a page reads one row group."""


def _typed(kind: pa.DataType, names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), kind)


_POSITIONS = pa.list_(pa.int16())
_NUMBERS = pa.list_(pa.float32())
ACTIVATIONS = pa.struct({"i": _POSITIONS, "j": _POSITIONS, "values": _NUMBERS})

PROTEIN_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "sequence": pa.string(),
        "plddt": _NUMBERS,
        "atoms": pa.struct(dict.fromkeys("xyz", pa.list_(pa.int32()))),
        "contacts": ACTIVATIONS,
        "known_sites": pa.list_(pa.struct({"type": pa.string(), **_typed(pa.int16(), "start end partner")})),
        "notes": pa.list_(pa.string()),
        "pooled": pa.map_(pa.int32(), pa.float32()),
    }
)
_CALL = {
    "type": pa.string(),
    **_typed(pa.int16(), "start end"),
    **_typed(pa.float64(), "score remainder"),
    "features": pa.list_(pa.struct({"id": pa.string(), "logit": pa.float64()})),
}
_CALLED_SITE = {
    **_CALL,
    **_typed(pa.string(), "ligand partner_source"),
    **_typed(pa.int16(), "partner group"),
    **_typed(pa.float64(), "plddt partner_score"),
    "check": pa.struct({"name": pa.string(), "passed": pa.bool_()}),
}
_NOTABLE = {"id": pa.string(), **_typed(pa.float32(), "max prevalence"), "activations": ACTIVATIONS}
FINDING_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "regions": pa.list_(pa.struct(_CALL | _typed(pa.string(), "name pfam"))),
        "sites": pa.list_(pa.struct(_CALLED_SITE)),
        "notable": pa.list_(pa.struct(_NOTABLE)),
    }
)
EXAMPLE_SCHEMA = pa.schema(
    {
        "feature": pa.string(),
        "protein": pa.string(),
        "max": pa.float32(),
        "count": pa.int32(),
        "activations": ACTIVATIONS,
    }
)
FEATURE_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "track": pa.string(),
        "block": pa.int16(),
        "max": pa.float32(),
        "frequency": pa.float32(),
        "proteins": pa.int32(),
        "clusters": pa.int32(),
        "residues": _NUMBERS,
        "separations": _NUMBERS,
    }
)
_MEASUREMENT = (
    _typed(pa.float32(), "fit background specificity f1")
    | _typed(pa.int32(), "sites clusters")
    | {"scored_on": pa.string()}
)
LABEL_SCHEMA = pa.schema(
    _typed(pa.string(), "id dictionary label origin category topic kind")
    | {"score": pa.float32(), "plain": pa.bool_(), "measurement": pa.struct(_MEASUREMENT)}
)
CONCEPT_SCHEMA = pa.schema(_typed(pa.string(), "id concept"))
_END = (
    _typed(pa.string(), "context shape")
    | _typed(pa.int16(), "position exposure contacts far_contacts")
    | {"known": pa.list_(pa.string())}
)
_SITE = (
    _typed(pa.string(), "role protein source relation")
    | _typed(pa.int16(), "strength distance")
    | {"ends": pa.list_(pa.struct(_END))}
)
_BY_NAME = pa.map_(pa.string(), pa.float32())
_ENRICHMENT = {"type": pa.string(), **_typed(pa.float32(), "share background"), "sites": pa.int32()}
_PORTRAIT = {
    "peak": pa.float32(),
    **_typed(_NUMBERS, "histogram distances"),
    "logos": pa.list_(pa.list_(_BY_NAME)),
    "enrichment": pa.list_(pa.struct(_ENRICHMENT)),
}
FITTED_SCHEMA = pa.schema({"digest": pa.binary(8), "words": pa.list_(pa.int32())})
MAP_SCHEMA = pa.schema({"id": pa.string(), **_typed(pa.float32(), "x y"), "similar": _BY_NAME})
EVIDENCE_SCHEMA = pa.schema(
    _typed(pa.string(), "id dominant_residue")
    | _typed(pa.float32(), "purity annotation_density")
    | {"profile": _BY_NAME, "sites": pa.list_(pa.struct(_SITE)), "portrait": pa.struct(_PORTRAIT)}
)
_ABLATION = _typed(pa.float32(), "effect random matched shift random_shift matched_shift")
EDGE_SCHEMA = pa.schema(
    _typed(pa.string(), "source target")
    | _typed(pa.float32(), "weight error")
    | {"proteins": pa.int32(), **_typed(pa.string(), "example verdict rule"), "ablation": pa.struct(_ABLATION)}
)


def edge_set(atlas: Path, number: int) -> Path:
    return atlas / "edges" / f"{number}.parquet"


def head_files(atlas: Path, number: int) -> tuple[Path, Path]:
    """The heads' weights, and the record of what their outputs mean."""
    return atlas / "heads" / f"{number}.safetensors", atlas / "heads" / f"{number}.json"


def study_file(atlas: Path, name: str, number: int) -> Path:
    return atlas / "studies" / f"{name}.{number}.json"


def label_set(atlas: Path, number: int) -> Path:
    """Set 0 is the measured labels."""
    return atlas / "labels" / f"{number}.parquet"


def concept_set(atlas: Path, number: int) -> Path:
    """The concepts of the labels that were shown once that label set had been added."""
    return atlas / "concepts" / f"{number}.parquet"


def dictionary_folder(atlas: Path, tap: Tap) -> Path:
    return atlas / "dictionaries" / str(tap)


def protein_shard(atlas: Path, shard: int) -> Path:
    return atlas / "proteins" / f"{shard:05}.parquet"


def findings_folder(atlas: Path, callers_key: str) -> Path:
    return atlas / "findings" / callers_key


def write_table(path: Path, table: pa.Table, rows_per_group: int | None = None, **encoding: Any) -> None:
    with atomic(path) as partial:
        pq.write_table(
            table, partial, compression="zstd", compression_level=9, row_group_size=rows_per_group, **encoding
        )


def write_proteins(atlas: Path, shard: int, table: pa.Table) -> None:
    """In small row groups, since a page reads one protein. Each atom lies near the last, so its step is stored."""
    steps = [*(f"atoms.{axis}.list.element" for axis in "xyz"), "contacts.i.list.element", "pooled.key_value.key"]
    write_table(
        protein_shard(atlas, shard),
        table,
        16,
        use_dictionary=["contacts.values.list.element"],
        column_encoding=dict.fromkeys(steps, "DELTA_BINARY_PACKED") | {"pooled.key_value.value": "BYTE_STREAM_SPLIT"},
        write_statistics=False,
        data_page_version="1.0",  # Version 2 does not compress the record of which atoms are null.
    )


def write_findings(path: Path, table: pa.Table) -> None:
    split = [f"notable.list.element.activations.{name}.list.element" for name in ACTIVATIONS.names]
    write_table(path, table, use_dictionary=False, use_byte_stream_split=split, write_statistics=False)


def write_examples(atlas: Path, batches: Iterable[pa.RecordBatch]) -> None:
    split = [f"activations.{name}.list.element" for name in ACTIVATIONS.names]
    with (
        atomic(atlas / EXAMPLES) as partial,
        pq.ParquetWriter(
            partial,
            EXAMPLE_SCHEMA,
            compression="zstd",
            compression_level=9,
            use_dictionary=["protein"],
            use_byte_stream_split=split,
        ) as writer,
    ):
        for batch in batches:
            writer.write_batch(batch.cast(EXAMPLE_SCHEMA))

"""The files of an atlas. Every name is fixed here or made from a checked tap, so none can lead out of its folder."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.files import atomic
from foldlens.results.taps import Tap

BUNDLED = Path(__file__).parents[1] / "bundled" / "atlas"

MANIFEST = "manifest.json"
FEATURES = "features.parquet"
EXAMPLES = "examples.parquet"
EDGES = "edges.parquet"
DICTIONARY_CONFIG = "cfg.json"
DICTIONARY_WEIGHTS = "sae_weights.safetensors"

_POSITIONS = pa.list_(pa.int16())
_NUMBERS = pa.list_(pa.float32())
ACTIVATIONS = pa.struct({"i": _POSITIONS, "j": _POSITIONS, "values": _NUMBERS})

PROTEIN_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "name": pa.string(),
        "sequence": pa.string(),
        "plddt": _NUMBERS,
        "ca": pa.list_(_NUMBERS),
        "mmcif": pa.string(),
        "contacts": ACTIVATIONS,
        "notes": pa.list_(pa.string()),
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
EDGE_SCHEMA = pa.schema({"source": pa.string(), "target": pa.string(), "weight": pa.float32(), "proteins": pa.int32()})
FEATURE_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "track": pa.string(),
        "block": pa.int16(),
        "label": pa.string(),
        "label_origin": pa.string(),
        "label_score": pa.float32(),
        "max": pa.float32(),
        "frequency": pa.float32(),
        "proteins": pa.int32(),
        "residues": _NUMBERS,
        "separations": _NUMBERS,
    }
)


def dictionary_folder(atlas: Path, tap: Tap) -> Path:
    return atlas / "dictionaries" / str(tap)


def protein_shard(atlas: Path, shard: int) -> Path:
    return atlas / "proteins" / f"{shard:05}.parquet"


def write_table(path: Path, table: pa.Table, rows_per_group: int | None = None) -> None:
    with atomic(path) as partial:
        pq.write_table(table, partial, compression="zstd", compression_level=9, row_group_size=rows_per_group)

"""The table of sketches of the proteins that an atlas's dictionaries were fitted on. Older atlases have none."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.errors import Refusal
from foldlens.files import atomic
from foldlens.proteins.sketches import HASHES, Sketch, digest, sketch
from foldlens.storage import layout

SHORTEST = 20
"""A shorter peptide could be found from its digest by trying every sequence. No study takes one."""


def sketches_of(sequences: Iterable[str]) -> list[Sketch]:
    return [sketch(sequence) for sequence in set(sequences) if len(sequence) >= SHORTEST]


def digests_of(sequences: Iterable[str]) -> list[Sketch]:
    """Sketches with no words, which recognise these proteins but not their homologues, in a hundredth of the room."""
    return [Sketch(digest(sequence), np.zeros(0, np.int32)) for sequence in set(sequences) if len(sequence) >= SHORTEST]


def write_sketches(folder: Path, sketches: Iterable[Sketch]) -> None:
    by_digest = {one.digest: one for one in sketches}
    rows = [by_digest[digest]._asdict() for digest in sorted(by_digest)]
    with atomic(folder / layout.FITTED) as partial:
        pq.write_table(
            pa.Table.from_pylist(rows, layout.FITTED_SCHEMA),
            partial,
            compression="zstd",
            use_dictionary=False,
            column_encoding={"words.list.element": "DELTA_BINARY_PACKED"},
        )


def read_fitted(folder: Path) -> list[Sketch] | None:
    if not (path := folder / layout.FITTED).exists():
        return None
    try:
        with pq.ParquetFile(path) as file:
            rows = file.read().cast(layout.FITTED_SCHEMA).to_pylist()
        sketches = [Sketch(row["digest"], np.array(row["words"], np.int32)) for row in rows]
    except (OSError, ValueError, TypeError, pa.ArrowException) as error:
        raise Refusal(f"{path} is damaged: {error}") from error
    if any(((one.words < 0) | (one.words >= HASHES)).any() for one in sketches):
        raise Refusal(f"{path} is damaged: a hash is out of range.")
    return sketches

"""Tables of experimental chains, which Sapling learns from and labels are scored on."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.errors import Refusal
from foldlens.proteins.geometry import CA, Backbone, C

_COLUMNS = ("id", "sequence", "residue_number", "coords")
_BREAK = 4.3  # Å between consecutive Cα; bonded ones are 3.8 apart.


@dataclass(frozen=True)
class Chain:
    id: str
    sequence: str
    """Observed residues only."""
    backbone: Backbone
    positions: np.ndarray
    """From 1, skipping the residues that each break leaves out."""
    cluster: str

    @property
    def unbroken(self) -> bool:
        return bool(self.positions[-1] == len(self.sequence))

    @property
    def held_out(self) -> bool:
        """One homology cluster in 25 is kept for validation."""
        return zlib.crc32(self.cluster.encode()) % 25 == 0


def _positions(backbone: Backbone, numbers: np.ndarray) -> np.ndarray:
    gaps = np.linalg.norm(np.diff(backbone[:, CA], axis=0), axis=-1)
    # Author numbers say how much is missing, except where they hide a break that the coordinates show.
    steps = np.where(gaps > _BREAK, np.maximum(np.diff(numbers).clip(2, 100), np.ceil(gaps / 3.3)), 1)
    return np.concatenate([[1], 1 + np.cumsum(steps)]).astype(np.int64)


def read_parquet(path: Path, *columns: str) -> pa.Table:
    try:
        table = pq.read_table(path)
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot read {path} as Parquet: {error}") from error
    if missing := [name for name in columns if name not in table.column_names]:
        raise Refusal(f"{path} lacks the column(s) {', '.join(missing)}.")
    return table


def read_chains(path: Path) -> list[Chain]:
    """Read the Parquet layout that Sapling's model card describes. Residues that lack N, Cα or C are left out."""
    table = read_parquet(path, *_COLUMNS)
    clusters = table["cluster30" if "cluster30" in table.column_names else "id"]
    chains = []
    for name, sequence, numbers, coords, cluster in zip(*(table[name] for name in _COLUMNS), clusters, strict=True):
        letters = np.array(list(sequence.as_py()))
        if (len(coords), len(numbers)) != (15 * len(letters), len(letters)):
            raise Refusal(f"{path}: chain {name} needs 15 coordinates and one number for each residue.")
        backbone = coords.values.to_numpy(zero_copy_only=False).reshape(-1, 5, 3).astype(np.float32)
        whole = ~np.isnan(backbone[:, : C + 1]).any(axis=(1, 2))
        if whole.sum() > 1:
            positions = _positions(backbone[whole], numbers.values.to_numpy()[whole])
            chains.append(Chain(str(name), "".join(letters[whole]), backbone[whole], positions, str(cluster)))
    return chains

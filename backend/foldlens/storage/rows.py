"""Rows by number. SQL costs milliseconds a query, which a page that looks up a few known rows should not pay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldlens.errors import Refusal

Row = dict[str, Any]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise Refusal(f"The atlas is damaged: cannot read {path}: {error}") from error


def take(table: pa.Table, numbers: Sequence[int] | np.ndarray) -> list[Row]:
    """A map comes as a list of pairs: asking Arrow for a dict makes every column several times slower."""
    rows: list[Row] = table.take(pa.array(numbers, pa.int64())).to_pylist()
    return rows


def read_whole(path: Path, columns: list[str] | None = None, repetitive: Sequence[str] = ()) -> pa.Table:
    """In one piece, from which rows are taken fastest. The `repetitive` columns are dictionary-encoded."""
    with _reading(path), pq.ParquetFile(path, read_dictionary=repetitive) as file:
        # Read at once, nested columns take four times their size.
        parts = [file.read_row_group(group, columns, use_threads=False) for group in range(file.num_row_groups)]
        return pa.concat_tables(parts or [file.read(columns)]).unify_dictionaries().combine_chunks()


def numbered(column: pa.ChunkedArray, numbers: dict[str, int]) -> np.ndarray:
    """The number of each name in a dictionary-encoded column, or -1."""
    names = column.combine_chunks()
    known = [numbers.get(name, -1) for name in names.dictionary.to_pylist()]
    return np.array(known, np.int32).take(np.asarray(names.indices))


class Groups:
    """The rows that have each key, in a given order."""

    def __init__(self, keys: np.ndarray, count: int, order: np.ndarray | None = None) -> None:
        order = np.arange(len(keys)) if order is None else order
        self._rows = order[np.argsort(keys[order], kind="stable")].astype(np.int32)
        self._starts = np.searchsorted(keys[self._rows], np.arange(count + 1))

    def of(self, *keys: int) -> np.ndarray:
        return np.concatenate(
            [self._rows[:0], *(self._rows[self._starts[key] : self._starts[key + 1]] for key in keys)]
        )


class OnDisk:
    """A table of which only the row groups that are asked for are read."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _footer(self) -> tuple[pq.FileMetaData, np.ndarray]:
        metadata = pq.read_metadata(self._path)
        return metadata, np.cumsum(
            [0, *(metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))]
        )

    def rows(self, numbers: Sequence[int], columns: list[str] | None = None) -> list[Row]:
        with _reading(self._path):
            metadata, starts = self._footer
            wanted = np.array(numbers, int)
            groups, which = np.unique(np.searchsorted(starts, wanted, "right") - 1, return_inverse=True)
            with pq.ParquetFile(self._path, metadata=metadata) as file:
                table = file.read_row_groups(groups.tolist(), columns, use_threads=False)
        sizes = np.diff(starts)[groups]
        return take(table, wanted - starts[groups][which] + (sizes.cumsum() - sizes)[which])

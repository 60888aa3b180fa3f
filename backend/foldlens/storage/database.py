"""DuckDB, in memory, for joining and searching one atlas's Parquet files."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from foldlens.errors import Refusal
from foldlens.storage.rows import Row


def sql_path(path: Path) -> str:
    """DuckDB reads a file's name as a pattern, so its brackets and stars are escaped."""
    return glob.escape(str(path))


def _parameter(value: object) -> object:
    if isinstance(value, list):
        return list(map(_parameter, value))
    return sql_path(value) if isinstance(value, Path) else value


class Database:
    """Safe to query from several threads. A parameter may be a `Path`, or a list of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._connection.cursor() as cursor:
                yield cursor
        except duckdb.Error as error:
            raise Refusal(f"The atlas {self._folder} is damaged: {error}") from error

    def execute(self, statement: str, *parameters: object) -> None:
        with self._cursor() as cursor:
            cursor.execute(statement, list(map(_parameter, parameters)))

    def rows(self, query: str, *parameters: object) -> list[Row]:
        with self._cursor() as cursor:
            cursor.execute(query, list(map(_parameter, parameters)))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def table(self, query: str, *parameters: object) -> pa.Table:
        with self._cursor() as cursor:
            return cursor.sql(query, params=list(map(_parameter, parameters))).to_arrow_table()

    def column(self, query: str, *parameters: object) -> pa.ChunkedArray:
        return self.table(query, *parameters).column(0)

"""Open an atlas's tables. DuckDB joins and searches them, and a feature is found by its place in the default order."""

import glob
import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from foldlens.atlas import layout
from foldlens.atlas.fetching import atlas_folder, is_read_only
from foldlens.atlas.manifest import read_manifest
from foldlens.atlas.rows import take
from foldlens.errors import NotFound, Refusal
from foldlens.files import checksum
from foldlens.results.features import Feature
from foldlens.results.labels import EDITED, GOOD_FIT
from foldlens.results.taps import Tap

FEATURE_COLUMNS = ", ".join(Feature.model_fields)
_WITH_EDITS = f"""CREATE OR REPLACE TABLE features AS
    SELECT own_features.* REPLACE (
        coalesce(edit, label) AS label, if(edit IS NULL, label_origin, '{EDITED}') AS label_origin,
        if(edit IS NULL, label_score, NULL) AS label_score
    ), own_features.rowid AS place, lower(concat_ws(' ', id, edit, words, concept, category)) AS searched,
        lower(coalesce(edit, label)) AS lowered
    FROM own_features LEFT JOIN (SELECT key AS id, value ->> '$' AS edit FROM json_each(?)) USING (id) ORDER BY place"""
_LABELS = "SELECT *, file_index AS label_set FROM read_parquet(?)"
# A language model's label leads only if it scored well, and the newest of those first.
_LEADING = f"""SELECT *, string_agg(label, ' ') OVER (PARTITION BY id) AS words FROM labels
    QUALIFY row_number() OVER (
        PARTITION BY id ORDER BY label_set = 0 OR coalesce(score, 0) >= {GOOD_FIT - 1e-6} DESC, label_set DESC
    ) = 1"""


def sql_path(path: Path) -> str:
    """DuckDB reads a file's name as a pattern."""
    return glob.escape(str(path))


def _for_sql(value: object) -> object:
    return (
        list(map(_for_sql, value)) if isinstance(value, list) else sql_path(value) if isinstance(value, Path) else value
    )


class Tables:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.edits: Callable[[], Mapping[str, str]] = dict
        """Gives the labels that people have edited, by feature. A catalog sets it."""
        self._editing = threading.Lock()
        self._edited: tuple[dict[str, str], pa.Table] | None = None
        self.folder = atlas_folder(folder)
        self.manifest = read_manifest(self.folder)
        self.model = self.manifest.provenance.model
        if outside := next(
            (path for path in self.folder.rglob("*") if not path.resolve().is_relative_to(self.folder)), None
        ):
            raise Refusal(f"{outside} is a link that leads out of the atlas.")
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
        self._shards = [
            self._file(layout.protein_shard(self.folder, shard)) for shard in range(self.manifest.corpus.shards)
        ]
        self._edge_file = self._file(layout.edge_set(self.folder, self.manifest.circuit.number))
        for name in (layout.EXAMPLES, layout.EVIDENCE, layout.MAP):
            self._file(self.folder / name)
        with self._cursor() as cursor:
            cursor.read_parquet(sql_path(self._edge_file)).create_view("edges")
        self._load_labels()
        self._rows(
            f"""CREATE TABLE own_features AS
            SELECT features.*, label, origin AS label_origin, score AS label_score, category, kind, concept, words,
                coalesce(degree, 0) AS edges, example_max
            FROM read_parquet(?) features JOIN ({_LEADING}) USING (id) LEFT JOIN read_parquet(?) USING (id)
            LEFT JOIN (SELECT feature AS id, max(max) AS example_max FROM read_parquet(?) GROUP BY id) USING (id)
            LEFT JOIN (
                SELECT id, count(*) AS degree FROM (SELECT unnest([source, target]) AS id FROM edges) GROUP BY id
            ) USING (id) ORDER BY label_score IS NULL, proteins = 0, edges DESC, label_score DESC, id""",
            self._file(self.folder / layout.FEATURES),
            self._file(layout.concept_set(self.folder, len(self.manifest.label_sets) - 1)),
            self.folder / layout.EXAMPLES,
        )
        self._rows(
            """CREATE TABLE proteins AS SELECT id, name, sequence, length(sequence) AS length,
                round(list_avg(plddt), 1) AS confidence, lower(id || ' ' || name) AS searched,
                file_index::INT AS shard, file_row_number AS line,
                row_number() OVER (ORDER BY file_index, file_row_number) - 1 AS number
            FROM read_parquet(?) ORDER BY confidence DESC, id""",
            self._shards,
        )

    @property
    def read_only(self) -> bool:
        return is_read_only(self.folder)

    def _load_labels(self) -> None:
        sets = [self._file(layout.label_set(self.folder, number)) for number in range(len(self.manifest.label_sets))]
        self._rows(f"CREATE TABLE labels AS {_LABELS}", sets)
        for row in self._rows(r"SELECT DISTINCT regexp_replace(id, '\.\d+$', '') AS tap, dictionary FROM labels"):
            if self.manifest.provenance.dictionaries.get(row["tap"]) != row["dictionary"]:
                raise Refusal(f"The labels in {self.folder} belong to another dictionary than its {row['tap']}.")

    def check_dictionaries(self) -> None:
        for tap in map(Tap.parse, self.manifest.dictionaries):
            weights = self._file(layout.dictionary_folder(self.folder, tap) / layout.DICTIONARY_WEIGHTS)
            if checksum(weights) != self.manifest.provenance.dictionaries.get(str(tap)):
                raise Refusal(f"The dictionary in {weights.parent} is not the one that the atlas was built with.")

    def leading_labels(self, sets: int) -> dict[str, str]:
        """The label that each feature would show, before edits, if the atlas had this many label sets."""
        files = [self._file(layout.label_set(self.folder, number)) for number in range(sets)]
        return {row["id"]: row["label"] for row in self._rows(f"WITH labels AS ({_LABELS}) {_LEADING}", files)}

    def _file(self, path: Path) -> Path:
        if not path.is_file():
            raise Refusal(f"The atlas is damaged: {path} is missing.")
        return path

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._database.cursor() as cursor:
                yield cursor
        except duckdb.Error as error:
            raise Refusal(f"The atlas {self.folder} is damaged: {error}") from error

    def _rows(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        with self._cursor() as cursor:
            cursor.execute(query, list(map(_for_sql, parameters)))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def _table(self, query: str, *parameters: object) -> pa.Table:
        with self._cursor() as cursor:
            return cursor.sql(query, params=list(map(_for_sql, parameters))).to_arrow_table()

    def _column(self, query: str, *parameters: object) -> pa.ChunkedArray:
        return self._table(query, *parameters).column(0)

    def _shown_features(self) -> pa.Table:
        """In order of place. This also brings the table `features` up to date with people's edits."""
        edits = self.edits()
        with self._editing:
            if self._edited is None or edits != self._edited[0]:
                self._rows(_WITH_EDITS, json.dumps(edits))
                rows = self._table(f"SELECT {FEATURE_COLUMNS}, residues, separations FROM features ORDER BY place")
                self._edited = dict(edits), rows.combine_chunks()
            return self._edited[1]

    def _shown(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        self._shown_features()
        return self._rows(query, *parameters)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {
            name: place
            for place, name in enumerate(self._column("SELECT id FROM own_features ORDER BY rowid").to_pylist())
        }

    @cached_property
    def _taps(self) -> np.ndarray:
        """By place: a number for each feature's tap, in the order of track and block."""
        return np.asarray(
            self._column("SELECT dense_rank() OVER (ORDER BY track DESC, block) FROM own_features ORDER BY rowid")
        )

    def _place(self, feature: str) -> int:
        if feature not in self._places:
            raise NotFound(f"No feature {feature} fires in this atlas.")
        return self._places[feature]

    def _features_at(self, places: Sequence[int] | np.ndarray) -> list[Feature]:
        return [Feature(**row) for row in take(self._shown_features().select(list(Feature.model_fields)), places)]

    def features_by_id(self, ids: list[str]) -> dict[str, Feature]:
        """Those of `ids` that fire somewhere in the atlas."""
        return {one.id: one for one in self._features_at([self._places[name] for name in ids if name in self._places])}

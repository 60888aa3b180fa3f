"""Read an atlas. Small tables are held in memory; examples and proteins are read from disk by key."""

import glob
from pathlib import Path
from typing import Any, Literal

import duckdb

from foldlens.atlas import layout
from foldlens.atlas.manifest import read_manifest
from foldlens.errors import NotFound, Refusal
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.annotation import FoldedProtein
from foldlens.results.features import SEPARATION_NAMES, Edge, Feature, FeatureDetail, Page
from foldlens.results.taps import Track

_FEATURE_COLUMNS = ", ".join(Feature.model_fields)


def sql_path(path: Path) -> str:
    """DuckDB reads a file's name as a pattern."""
    return glob.escape(str(path))


class Atlas:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = layout.BUNDLED if folder is None else Path(folder).expanduser().resolve()
        self.manifest = read_manifest(self.folder)
        self.model = self.manifest.provenance.model
        if outside := next(
            (path for path in self.folder.rglob("*") if not path.resolve().is_relative_to(self.folder)), None
        ):
            raise Refusal(f"{outside} is a link that leads out of the atlas.")
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 2})
        shards = [self._file(layout.protein_shard(self.folder, shard)) for shard in range(self.manifest.corpus.shards)]
        self._examples = self._file(self.folder / layout.EXAMPLES)
        self._rows("CREATE TABLE edges AS FROM read_parquet(?)", self._file(self.folder / layout.EDGES))
        self._rows(
            """CREATE TABLE features AS
            SELECT features.*, coalesce(degree, 0) AS edges FROM read_parquet(?) features
            LEFT JOIN (
                SELECT id, count(*) AS degree FROM (SELECT unnest([source, target]) AS id FROM edges) GROUP BY id
            ) USING (id) ORDER BY label_score IS NULL, edges DESC, label_score DESC, id""",
            self._file(self.folder / layout.FEATURES),
        )
        self._rows(
            "CREATE TABLE proteins AS SELECT id, name, length(sequence) AS length, filename FROM read_parquet(?)",
            shards,
        )

    def _file(self, path: Path) -> str:
        if not path.is_file():
            raise Refusal(f"The atlas is damaged: {path} is missing.")
        return sql_path(path)

    def _rows(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        try:
            with self._database.cursor() as cursor:
                cursor.execute(query, parameters)
                names = [column[0] for column in cursor.description]
                return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        except duckdb.Error as error:
            raise Refusal(f"The atlas {self.folder} is damaged: {error}") from error

    def features(
        self, query: str = "", track: Track | None = None, block: int | None = None, offset: int = 0, limit: int = 50
    ) -> Page[Feature]:
        """Live features whose id or label holds every word of `query`. An exact id comes first."""
        words = query.lower().split()
        tests: list[tuple[str, object]] = [("contains(lower(id || ' ' || label), ?)", word) for word in words]
        tests += [
            (f"{column} = ?", value) for column, value in (("track", track), ("block", block)) if value is not None
        ]
        where = " AND ".join(["true", *(test for test, _ in tests)])
        values = [value for _, value in tests]
        rows = self._rows(
            f"SELECT {_FEATURE_COLUMNS} FROM features WHERE {where} ORDER BY id <> ?, rowid LIMIT ? OFFSET ?",
            *values,
            " ".join(words),
            limit,
            offset,
        )
        total = self._rows(f"SELECT count(*) AS total FROM features WHERE {where}", *values)[0]["total"]
        return Page[Feature](items=[Feature(**row) for row in rows], total=total)

    def features_by_id(self, ids: list[str]) -> dict[str, Feature]:
        """Those of `ids` that fire somewhere in the atlas."""
        rows = self._rows(f"SELECT {_FEATURE_COLUMNS} FROM features WHERE id IN (SELECT unnest(?::TEXT[]))", ids)
        return {row["id"]: Feature(**row) for row in rows}

    def _feature_row(self, feature: str) -> dict[str, Any]:
        if not (rows := self._rows("FROM features WHERE id = ?", feature)):
            raise NotFound(f"No feature {feature} fires in this atlas.")
        return rows[0]

    def feature(self, feature: str) -> FeatureDetail:
        row = self._feature_row(feature)
        row["dictionary"] = self.manifest.provenance.dictionaries[feature.rpartition(".")[0]]
        row["residues"] = dict(zip(ALPHABET, row["residues"], strict=True))
        row["separations"] = row["separations"] and dict(zip(SEPARATION_NAMES, row["separations"], strict=True))
        row["examples"] = self._rows(
            """SELECT protein, name, length, max, count, activations FROM read_parquet(?)
            JOIN proteins ON protein = id WHERE feature = ? ORDER BY max DESC, protein""",
            self._examples,
            feature,
        )
        return FeatureDetail(**row)

    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, heaviest first."""
        self._feature_row(feature)
        ends = {"in": "target", "out": "source", None: "source, target"}[direction]
        rows = self._rows(
            f"""SELECT edges.*, a.label AS source_label, b.label AS target_label, count(*) OVER () AS total
            FROM edges JOIN features a ON a.id = source JOIN features b ON b.id = target
            WHERE ? IN ({ends}) ORDER BY abs(weight) DESC, source, target LIMIT ?""",
            feature,
            limit,
        )
        return Page[Edge](items=[Edge(**row) for row in rows], total=rows[0]["total"] if rows else 0)

    def protein(self, protein: str) -> FoldedProtein:
        if not (found := self._rows("SELECT filename FROM proteins WHERE id = ?", protein)):
            raise NotFound(f"This atlas has no protein {protein}.")
        shard = sql_path(Path(found[0]["filename"]))
        return FoldedProtein(**self._rows("FROM read_parquet(?) WHERE id = ?", shard, protein)[0])

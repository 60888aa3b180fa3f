"""Read an atlas. Small tables are held in memory; examples and proteins are read from disk by key."""

import glob
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import duckdb

from foldlens.atlas import layout
from foldlens.atlas.manifest import read_manifest
from foldlens.errors import NotFound, Refusal
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.annotation import FoldedProtein
from foldlens.results.features import SEPARATION_NAMES, Edge, Feature, FeatureDetail, Page
from foldlens.results.labels import EDITED, GOOD_FIT, Category, Concept, Evidence
from foldlens.results.sites import Detectors
from foldlens.results.taps import Track

_FEATURE_COLUMNS = ", ".join(Feature.model_fields)
_WITH_EDITS = f"""WITH features AS (
    SELECT own_features.* REPLACE (
        coalesce(edit, label) AS label, if(edit IS NULL, label_origin, '{EDITED}') AS label_origin,
        if(edit IS NULL, label_score, NULL) AS label_score
    ), own_features.rowid AS place
    FROM own_features LEFT JOIN (SELECT key AS id, value ->> '$' AS edit FROM json_each(?)) USING (id)
)"""
_LABELS = "SELECT *, file_index AS label_set FROM read_parquet(?)"
# A language model's label leads only if it scored well, and the newest of those first.
_LEADING = f"""SELECT *, string_agg(label, ' ') OVER (PARTITION BY id) AS words FROM labels
    QUALIFY row_number() OVER (
        PARTITION BY id ORDER BY label_set = 0 OR coalesce(score, 0) >= {GOOD_FIT - 1e-6} DESC, label_set DESC
    ) = 1"""
_SEARCHED = "lower(concat_ws(' ', id, label, words, concept, category))"


def sql_path(path: Path) -> str:
    """DuckDB reads a file's name as a pattern."""
    return glob.escape(str(path))


class Atlas:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.edits: Callable[[], Mapping[str, str]] = dict
        """Gives the labels that people have edited, by feature. A catalog sets it."""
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
        self._evidence = self._file(self.folder / layout.EVIDENCE)
        self._load_labels()
        self._rows(
            f"""CREATE TABLE own_features AS
            SELECT features.*, label, origin AS label_origin, score AS label_score, category, kind, concept, words,
                coalesce(degree, 0) AS edges
            FROM read_parquet(?) features JOIN ({_LEADING}) USING (id) LEFT JOIN read_parquet(?) USING (id)
            LEFT JOIN (
                SELECT id, count(*) AS degree FROM (SELECT unnest([source, target]) AS id FROM edges) GROUP BY id
            ) USING (id) ORDER BY label_score IS NULL, proteins = 0, edges DESC, label_score DESC, id""",
            self._file(self.folder / layout.FEATURES),
            self._file(layout.concept_set(self.folder, len(self.manifest.label_sets) - 1)),
        )
        self._rows(
            "CREATE TABLE proteins AS SELECT id, name, length(sequence) AS length, filename FROM read_parquet(?)",
            shards,
        )

    def _load_labels(self) -> None:
        sets = [self._file(layout.label_set(self.folder, number)) for number in range(len(self.manifest.label_sets))]
        self._rows(f"CREATE TABLE labels AS {_LABELS}", sets)
        for row in self._rows(r"SELECT DISTINCT regexp_replace(id, '\.\d+$', '') AS tap, dictionary FROM labels"):
            if self.manifest.provenance.dictionaries.get(row["tap"]) != row["dictionary"]:
                raise Refusal(f"The labels in {self.folder} belong to another dictionary than its {row['tap']}.")

    def leading_labels(self, sets: int) -> dict[str, str]:
        """The label that each feature would show, before edits, if the atlas had this many label sets."""
        files = [self._file(layout.label_set(self.folder, number)) for number in range(sets)]
        return {row["id"]: row["label"] for row in self._rows(f"WITH labels AS ({_LABELS}) {_LEADING}", files)}

    @cached_property
    def detectors(self) -> Detectors:
        try:
            detectors = Detectors.model_validate_json((self.folder / layout.DETECTORS).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The detectors of {self.folder} are damaged: {error}") from error
        if not detectors.dictionaries.items() <= self.manifest.provenance.dictionaries.items():
            raise Refusal(f"The detectors in {self.folder} belong to other dictionaries than its own.")
        return detectors

    def _shown(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        """Run a query in which the table `features` has people's edits."""
        return self._rows(f"{_WITH_EDITS} {query}", json.dumps(self.edits()), *parameters)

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
        self,
        query: str = "",
        track: Track | None = None,
        block: int | None = None,
        offset: int = 0,
        limit: int = 50,
        *,
        category: Category | None = None,
        concept: str | None = None,
    ) -> Page[Feature]:
        """Features whose id, labels, concept and category hold every word of `query`. An exact id comes first."""
        words = query.lower().split()
        tests: list[tuple[str, object]] = [(f"contains({_SEARCHED}, ?)", word) for word in words]
        facets = {"track": track, "block": block, "category": category, "concept": concept}
        tests += [(f"{column} = ?", value) for column, value in facets.items() if value is not None]
        where = " AND ".join(["true", *(test for test, _ in tests)])
        values = [value for _, value in tests]
        rows = self._shown(
            f"""SELECT {_FEATURE_COLUMNS} FROM features WHERE {where}
            ORDER BY id <> ?, NOT contains(lower(label), ?), place LIMIT ? OFFSET ?""",
            *values,
            *[" ".join(words)] * 2,
            limit,
            offset,
        )
        total = self._shown(f"SELECT count(*) AS total FROM features WHERE {where}", *values)[0]["total"]
        return Page[Feature](items=[Feature(**row) for row in rows], total=total)

    def features_by_id(self, ids: list[str]) -> dict[str, Feature]:
        """Those of `ids` that fire somewhere in the atlas."""
        rows = self._shown(f"SELECT {_FEATURE_COLUMNS} FROM features WHERE id IN (SELECT unnest(?::TEXT[]))", ids)
        return {row["id"]: Feature(**row) for row in rows}

    def _feature_row(self, feature: str) -> dict[str, Any]:
        if not (rows := self._shown("FROM features WHERE id = ?", feature)):
            raise NotFound(f"No feature {feature} fires in this atlas.")
        return rows[0]

    def dictionary_of(self, feature: str) -> str:
        """The checksum of a feature's dictionary."""
        self._feature_row(feature)
        return self.manifest.provenance.dictionaries[feature.rpartition(".")[0]]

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
        row["labels"] = self._rows(
            "FROM labels WHERE id = ? QUALIFY label_set = max(label_set) OVER (PARTITION BY origin) ORDER BY label_set",
            feature,
        )
        row["evidence"] = self.evidence([feature])[feature]
        return FeatureDetail(**row)

    def evidence(self, features: list[str]) -> dict[str, Evidence]:
        rows = self._rows(
            "FROM read_parquet(?) WHERE id BETWEEN ? AND ? AND id IN (SELECT unnest(?::TEXT[]))",
            self._evidence,
            min(features),
            max(features),
            features,
        )
        return {row["id"]: Evidence(**row) for row in rows}

    def concepts(self) -> list[Concept]:
        """Each track's concepts, largest first."""
        rows = self._rows(
            """SELECT track, concept AS name, count(*) AS features FROM own_features WHERE concept IS NOT NULL
            GROUP BY ALL ORDER BY track DESC, features DESC, name"""
        )
        return [Concept(**row) for row in rows]

    def feature_rows(self) -> list[dict[str, Any]]:
        """Every feature with its label as shown, and its measured one, flat."""
        return self._shown(
            f"""SELECT features.*, ? AS model, dictionary, labels.label AS measured_label,
                measurement.fit, measurement.background, measurement.specificity, measurement.f1, measurement.scored_on,
                dominant_residue, purity, annotation_density
            FROM (SELECT {_FEATURE_COLUMNS} FROM features) features
            JOIN labels USING (id) JOIN read_parquet(?) USING (id)
            WHERE label_set = 0 ORDER BY track DESC, block, split_part(id, '.', 3)::INT""",
            self.model.name,
            self._evidence,
        )

    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, heaviest first."""
        self._feature_row(feature)
        ends = {"in": "target", "out": "source", None: "source, target"}[direction]
        rows = self._shown(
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

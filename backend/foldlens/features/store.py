"""An atlas's features, with their labels, evidence and concepts.

A feature is looked up by its *place*: its row number in the default order, which other stores use to refer to it.
DuckDB holds `own_features`, as the atlas has them, and `features`, the same with people's edits of their labels.
"""

import json
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldlens.errors import NotFound, Refusal
from foldlens.features.label_index import LabelIndex
from foldlens.features.label_records import EDITED, GOOD_FIT, STRONG_SHARE, UNEXPLAINED, Concept, Evidence, Label
from foldlens.features.records import Feature, FeatureMap, RankedFeature, Similar
from foldlens.features.search import ORDERS, Search, Sort
from foldlens.features.search_index import Document
from foldlens.records import Page
from foldlens.storage import layout
from foldlens.storage.database import Database
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import Groups, OnDisk, Row, read_whole, take
from foldlens.taps import parse_feature

_FEATURE_COLUMNS = ", ".join(Feature.model_fields)
_LABELS = "SELECT *, file_index AS label_set FROM read_parquet(?)"

# A language model's label leads only if it scored well, and the newest of those first.
_LEADING_LABELS = f"""SELECT *, string_agg(label, ' ') OVER (PARTITION BY id) AS words FROM labels
    QUALIFY row_number() OVER (
        PARTITION BY id ORDER BY label_set = 0 OR coalesce(score, 0) >= {GOOD_FIT - 1e-6} DESC, label_set DESC
    ) = 1"""

# A label that did not hold, or that holds only at strengths that the atlas's own proteins never reach.
_DOUBTFUL = f"NOT coalesce(score >= {GOOD_FIT - 1e-6} AND example_max >= {STRONG_SHARE} * max, false)"

# What a biologist looks for first: named domains and sites, then structural motifs, then packing, then the rest.
_INTEREST = f"""CASE
    WHEN score IS NULL THEN 5
    WHEN {_DOUBTFUL} THEN 4
    WHEN category IN ('domain or motif', 'functional site', 'disulfide') THEN 0
    WHEN plain THEN 3
    WHEN category IN ('secondary structure', 'beta-sheet pairing', 'helix packing') THEN 1
    WHEN category IN ('burial', 'contact', 'long-range tertiary') THEN 2
    ELSE 3 END"""
_MERIT = "proteins = 0, if(interest = 0, f1, NULL) DESC, edges DESC, label_score DESC, id"

# Within a level of interest each name, or concept, comes once before any comes twice, or one would fill a page.
_OWN_FEATURES = f"""CREATE TABLE own_features AS FROM (
    SELECT features.*, label, origin AS label_origin, score AS label_score, category, kind, concept, words,
        coalesce(degree, 0) AS edges, example_max, measurement.f1, {_INTEREST} AS interest
    FROM read_parquet(?) features JOIN ({_LEADING_LABELS}) USING (id)
    LEFT JOIN read_parquet(?) concepts USING (id)
    LEFT JOIN (SELECT feature AS id, max(max) AS example_max FROM read_parquet(?) GROUP BY id) USING (id)
    LEFT JOIN (
        SELECT id, count(*) AS degree FROM (SELECT unnest([source, target]) AS id FROM read_parquet(?)) GROUP BY id
    ) USING (id)
) ORDER BY interest, proteins = 0,
    row_number() OVER (PARTITION BY interest, if(interest = 0, split_part(label, ':', 1), concept) ORDER BY {_MERIT}),
    {_MERIT}"""

_EDITED_FEATURES = f"""CREATE OR REPLACE TABLE features AS
    SELECT own_features.* REPLACE (
        coalesce(edit, label) AS label, if(edit IS NULL, label_origin, '{EDITED}') AS label_origin,
        if(edit IS NULL, label_score, NULL) AS label_score
    ), own_features.rowid AS place, own_features.label_score AS own_score
    FROM own_features LEFT JOIN (SELECT key AS id, value ->> '$' AS edit FROM json_each(?)) USING (id) ORDER BY place"""


class EditSource(Protocol):
    """Where people's edits of labels are kept. They are never written into an atlas."""

    def current(self, dictionaries: Collection[str]) -> Mapping[str, str]:
        """The edited labels, by feature, of the dictionaries with these checksums."""


class FeatureStore:
    def __init__(self, folder: AtlasFolder, database: Database, edits: EditSource | None) -> None:
        self._folder = folder
        self._database = database
        self._edits = edits
        self._checksums = folder.manifest.provenance.dictionaries
        self._evidence_file = folder.file(layout.EVIDENCE)
        self._map_file = folder.file(layout.MAP)
        self._applying_edits = threading.Lock()
        self._edited: tuple[dict[str, str], pa.Table] | None = None

        label_sets = len(folder.manifest.label_sets)
        database.execute(f"CREATE TABLE labels AS {_LABELS}", self._label_files(label_sets))
        self._check_labels()
        database.execute(
            _OWN_FEATURES,
            folder.file(layout.FEATURES),
            folder.file(layout.concept_set(folder.path, label_sets - 1)),
            folder.file(layout.EXAMPLES),
            folder.edge_file(),
        )

    def _label_files(self, count: int) -> list[Path]:
        return [self._folder.file(layout.label_set(self._folder.path, number)) for number in range(count)]

    def _check_labels(self) -> None:
        owners = r"SELECT DISTINCT regexp_replace(id, '\.\d+$', '') AS tap, dictionary FROM labels"
        for row in self._database.rows(owners):
            if self._checksums.get(row["tap"]) != row["dictionary"]:
                raise Refusal(f"The labels in {self._folder.path} belong to another dictionary than its {row['tap']}.")

    def edited_labels(self) -> Mapping[str, str]:
        return self._edits.current(self._checksums.values()) if self._edits else {}

    def table(self) -> pa.Table:
        """Every feature in order of place, with its label as it is shown. DuckDB's `features` is updated to match."""
        edits = self.edited_labels()
        with self._applying_edits:
            if self._edited is None or edits != self._edited[0]:
                self._database.execute(_EDITED_FEATURES, json.dumps(edits))
                query = f"SELECT {_FEATURE_COLUMNS}, residues, separations FROM features ORDER BY place"
                self._edited = dict(edits), self._database.table(query).combine_chunks()
            return self._edited[1]

    @cached_property
    def places(self) -> dict[str, int]:
        ids = self._database.column("SELECT id FROM own_features ORDER BY rowid").to_pylist()
        return {name: place for place, name in enumerate(ids)}

    @cached_property
    def tap_numbers(self) -> np.ndarray:
        """By place: a number for each feature's tap, in the order of track and block."""
        query = "SELECT dense_rank() OVER (ORDER BY track DESC, block) FROM own_features ORDER BY rowid"
        return np.asarray(self._database.column(query))

    def place(self, feature: str) -> int:
        if feature not in self.places:
            raise NotFound(f"No feature {feature} fires in this atlas.")
        return self.places[feature]

    def at(self, places: Sequence[int] | np.ndarray) -> list[Feature]:
        return [Feature(**row) for row in take(self.table().select(list(Feature.model_fields)), places)]

    def by_id(self, ids: Iterable[str]) -> dict[str, Feature]:
        """Those of `ids` that fire somewhere in the atlas."""
        return {feature.id: feature for feature in self.at([self.places[name] for name in ids if name in self.places])}

    def dictionary_of(self, feature: str) -> str:
        """The checksum of a feature's dictionary."""
        self.place(feature)
        return self._checksums[str(parse_feature(feature)[0])]

    @cached_property
    def _index(self) -> LabelIndex:
        """A feature is also found by the labels that do not lead, by its tap, and by each part of its id."""
        table = self._database.table(
            """SELECT label, id, concat_ws(' ', words, concept, category, track || '.' || block, replace(id, '.', ' '))
            FROM own_features ORDER BY rowid"""
        )
        return LabelIndex(list(map(Document, *table.to_pydict().values())))

    @cached_property
    def _interest(self) -> np.ndarray:
        return np.asarray(self._database.column("SELECT interest FROM own_features ORDER BY rowid"))

    def _matching(self, search: Search) -> np.ndarray:
        """The places that pass the filters and match the words, the best match first."""
        condition, values = search.condition()
        self.table()
        query = f"SELECT place FROM features WHERE {condition} ORDER BY place"
        passing = np.asarray(self._database.column(query, *values))
        if not search.q.strip():
            return passing
        edits = {self.places[name]: label for name, label in self.edited_labels().items() if name in self.places}
        found = self._index.search(search.q, edits)
        places = found.rows[np.lexsort([found.lengths, self._interest[found.rows], -found.points])]
        return np.asarray(places[np.isin(places, passing)])

    def search(self, search: Search, sort: Sort | None = None, offset: int = 0, limit: int = 50) -> Page[Feature]:
        """Unless they are sorted, the best match comes first, and with no words, the default order."""
        places = self._matching(search)
        if sort:
            ranks = self._database.column(f"SELECT rank() OVER (ORDER BY {ORDERS[sort]}) FROM features ORDER BY place")
            places = places[np.argsort(np.asarray(ranks)[places], kind="stable")]
        return Page[Feature](items=self.at(places[offset : offset + limit]), total=len(places))

    @cached_property
    def _map(self) -> pa.Table:
        """In order of place."""
        table = read_whole(self._map_file)
        return table.take(pc.index_in(pa.array(list(self.places)), table["id"]))

    def map(self, search: Search) -> FeatureMap:
        rows = self._map.select(["id", "x", "y"]).take(self._matching(search))
        x, y = (np.asarray(rows[axis], float).round(3).tolist() for axis in "xy")
        return FeatureMap(ids=rows["id"].to_pylist(), x=x, y=y)

    def similar(self, feature: str) -> list[Similar]:
        """The nearest few at each tap of its track, by their decoder rows."""
        cosines = dict(take(self._map, [self.place(feature)])[0]["similar"])
        labels = self.shown_labels(list(cosines))
        return [Similar(id=name, label=label, cosine=round(cosines[name], 2)) for name, label in labels.items()]

    @cached_property
    def highlight_places(self) -> list[int]:
        """In each category of structure or function, the feature whose measured label scores best."""
        query = f"""SELECT own_features.rowid FROM own_features JOIN (
                SELECT id, (measurement.fit - measurement.background) * measurement.f1 AS merit FROM labels
                WHERE label_set = 0 AND (measurement.scored_on IS NOT NULL OR category = 'functional site')
                    AND category NOT IN ('positional', 'chemical', 'mixed/other') AND score >= {GOOD_FIT}
            ) USING (id) WHERE proteins > 0
            QUALIFY row_number() OVER (PARTITION BY category ORDER BY track = 'lm', merit DESC, id) = 1
            ORDER BY merit DESC, id"""
        return list(self._database.column(query).to_pylist())

    def shown_labels(self, ids: Sequence[str]) -> dict[str, str]:
        known = self.by_id(ids)
        return {name: known[name].label if name in known else UNEXPLAINED for name in ids}

    @cached_property
    def _newest_labels(self) -> tuple[pa.Table, Groups]:
        """Each origin's newest label of each feature, and their rows by the feature's place."""
        table = self._database.table(
            """SELECT labels.*, own_features.rowid AS place FROM labels JOIN own_features USING (id)
            QUALIFY label_set = max(label_set) OVER (PARTITION BY id, origin) ORDER BY label_set"""
        ).combine_chunks()
        return table.select(list(Label.model_fields)), Groups(np.asarray(table["place"]), len(self.places))

    def labels(self, feature: str) -> list[Label]:
        """Every label that the atlas holds for a feature, the measured one first."""
        table, by_place = self._newest_labels
        return [Label(**row) for row in take(table, by_place.of(self.place(feature)))]

    def leading_labels(self, label_sets: int) -> dict[str, str]:
        """The label that each feature would show, before edits, if the atlas had this many label sets."""
        rows = self._database.rows(f"WITH labels AS ({_LABELS}) {_LEADING_LABELS}", self._label_files(label_sets))
        return {row["id"]: row["label"] for row in rows}

    def written_labels(self) -> list[Row]:
        """Every language model's, oldest first, each with the statistics that its prompt left out."""
        return self._database.rows(
            """SELECT id, origin, label, category, topic, kind, purity, annotation_density
            FROM labels JOIN read_parquet(?) USING (id) WHERE origin LIKE 'model:%' ORDER BY label_set, id""",
            self._evidence_file,
        )

    @cached_property
    def _evidence(self) -> tuple[OnDisk, dict[str, int]]:
        """The table of evidence, and each feature's row in it."""
        ids = read_whole(self._evidence_file, ["id"])["id"].to_pylist()
        return OnDisk(self._evidence_file), {name: row for row, name in enumerate(ids)}

    def evidence(self, ids: Iterable[str]) -> dict[str, Evidence]:
        table, rows = self._evidence
        return {row["id"]: Evidence(**row) for row in table.rows([rows[name] for name in ids if name in rows])}

    @cached_property
    def concepts(self) -> tuple[Concept, ...]:
        """Each track's concepts, largest first."""
        rows = self._database.rows(
            """SELECT track, concept AS name, count(*) AS features FROM own_features WHERE concept IS NOT NULL
            GROUP BY ALL ORDER BY track DESC, features DESC, name"""
        )
        return tuple(Concept(**row) for row in rows)

    def concept_keys(self) -> list[tuple[str, int, str]]:
        """By place: each feature's track, block and concept."""
        query = f"SELECT track, block, coalesce(concept, '{UNEXPLAINED}') FROM own_features ORDER BY rowid"
        return list(zip(*self._database.table(query).to_pydict().values(), strict=True))

    def rows(self) -> list[Row]:
        """Every feature with its label as shown, and its measured one, flat."""
        self.table()
        return self._database.rows(
            f"""SELECT features.*, ? AS model, dictionary, labels.label AS measured_label,
                measurement.fit, measurement.background, measurement.specificity, measurement.f1, measurement.scored_on,
                dominant_residue, purity, annotation_density
            FROM (SELECT {_FEATURE_COLUMNS} FROM features) features
            JOIN labels USING (id) JOIN read_parquet(?) USING (id)
            WHERE label_set = 0 ORDER BY track DESC, block, split_part(id, '.', 3)::INT""",
            self._folder.manifest.provenance.model.name,
            self._evidence_file,
        )

    def ranked(self, rows: Sequence[Row]) -> list[RankedFeature]:
        """Features as they fired on one protein, each with what the atlas knows of it."""
        known = self.by_id(row["id"] for row in rows)
        ranked = []
        for row in rows:
            feature = known.get(row["id"])
            ranked.append(
                RankedFeature(
                    **row,
                    label=feature.label if feature else UNEXPLAINED,
                    label_origin=feature.label_origin if feature else None,
                    label_score=feature.label_score if feature else None,
                    atlas_max=feature.max if feature else None,
                )
            )
        return ranked

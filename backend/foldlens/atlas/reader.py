"""Read an atlas."""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from foldlens.atlas import layout
from foldlens.atlas.circuit import CircuitReader
from foldlens.atlas.neighbours import Neighbours, pooling_tap
from foldlens.atlas.tables import sql_path
from foldlens.errors import NotFound, Refusal
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.annotation import FoldedProtein, Neighbour
from foldlens.results.features import SEPARATION_NAMES, Feature, FeatureDetail, Page
from foldlens.results.labels import UNEXPLAINED, Category, Concept, Evidence
from foldlens.results.sites import Detectors
from foldlens.results.taps import Tap, Track

_FEATURE_COLUMNS = ", ".join(Feature.model_fields)
_SEARCHED = "lower(concat_ws(' ', id, label, words, concept, category))"


class Atlas(CircuitReader):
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

    def labels_of(self, ids: list[str]) -> dict[str, str]:
        known = self.features_by_id(ids)
        return {name: known[name].label if name in known else UNEXPLAINED for name in ids}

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

    @cached_property
    def detectors(self) -> Detectors:
        try:
            detectors = Detectors.model_validate_json((self.folder / layout.DETECTORS).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The detectors of {self.folder} are damaged: {error}") from error
        if not detectors.dictionaries.items() <= self.manifest.provenance.dictionaries.items():
            raise Refusal(f"The detectors in {self.folder} belong to other dictionaries than its own.")
        return detectors

    def sequences(self) -> list[tuple[str, str]]:
        """Each protein's id and sequence."""
        return [
            (row["id"], row["sequence"]) for row in self._rows("SELECT id, sequence FROM read_parquet(?)", self._shards)
        ]

    @cached_property
    def _pooled(self) -> tuple[list[dict[str, Any]], Neighbours]:
        table = self._table("SELECT id, name, pooled FROM read_parquet(?)", self._shards)
        codes, sizes = table["pooled"].combine_chunks(), self.manifest.dictionaries
        owners = np.arange(len(table)).repeat(np.diff(codes.offsets))
        size = sizes[str(pooling_tap(map(Tap.parse, sizes)))].features
        neighbours = Neighbours(owners, codes.keys.to_numpy(), codes.items.to_numpy(), size, len(table))
        return table.select(["id", "name"]).to_pylist(), neighbours

    def similar(self, protein: str | Mapping[int, float], limit: int = 10) -> list[Neighbour]:
        """The proteins most like one of the atlas's, or like a pooled code."""
        names, neighbours = self._pooled
        scores = neighbours.similarities(self._protein_row(protein)["pooled"] if isinstance(protein, str) else protein)
        best = (at for at in np.argsort(-scores, kind="stable") if scores[at] > 0 and names[at]["id"] != protein)
        return [Neighbour(**names[at], similarity=round(scores[at], 3)) for at in islice(best, limit)]

    def has_protein(self, protein: str) -> bool:
        return bool(self._rows("SELECT 1 FROM proteins WHERE id = ?", protein))

    def protein(self, protein: str) -> FoldedProtein:
        return FoldedProtein(**self._protein_row(protein))

    def _protein_row(self, protein: str) -> dict[str, Any]:
        if not (found := self._rows("SELECT filename FROM proteins WHERE id = ?", protein)):
            raise NotFound(f"This atlas has no protein {protein}.")
        shard = sql_path(Path(found[0]["filename"]))
        return self._rows("FROM read_parquet(?) WHERE id = ?", shard, protein)[0]

"""Read an atlas."""

from functools import cached_property
from typing import Any

import numpy as np

from foldlens.atlas import layout
from foldlens.atlas.circuit import CircuitReader
from foldlens.atlas.proteins import ProteinReader
from foldlens.atlas.searching import ORDERS, Search, Sort
from foldlens.atlas.stretches import stretches
from foldlens.atlas.tables import FEATURE_COLUMNS
from foldlens.errors import Refusal
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.features import SEPARATION_NAMES, Example, Feature, FeatureDetail, FeatureMap, Page
from foldlens.results.highlights import Highlights, Sketch
from foldlens.results.labels import GOOD_FIT, UNEXPLAINED, Category, Concept, Evidence
from foldlens.results.sites import Detectors
from foldlens.results.taps import Tap, Track

_SHOWN_PROTEINS = 4
_DOMAIN = 80  # Residues. A confident helix by itself is not much to look at.


class Atlas(CircuitReader, ProteinReader):
    def features(
        self,
        query: str = "",
        track: Track | None = None,
        block: int | None = None,
        offset: int = 0,
        limit: int = 50,
        *,
        sort: Sort | None = None,
        category: Category | None = None,
        concept: str | None = None,
        min_score: float | None = None,
        min_frequency: float | None = None,
        max_frequency: float | None = None,
    ) -> Page[Feature]:
        """Features whose id, labels, concept and category hold every word of `query`. An exact id comes first."""
        where, values = Search(
            q=query, track=track, block=block, category=category, concept=concept,
            min_score=min_score, min_frequency=min_frequency, max_frequency=max_frequency,
        ).test()  # fmt: skip
        rows = self._shown(
            f"""SELECT {FEATURE_COLUMNS} FROM features WHERE {where}
            ORDER BY {ORDERS[sort] + ", " if sort else ""}id <> ?, NOT contains(lower(label), ?), place
            LIMIT ? OFFSET ?""",
            *values,
            *[" ".join(query.lower().split())] * 2,
            limit,
            offset,
        )
        total = self._shown(f"SELECT count(*) AS total FROM features WHERE {where}", *values)[0]["total"]
        return Page[Feature](items=[Feature(**row) for row in rows], total=total)

    def feature_map(self, search: Search | None = None) -> FeatureMap:
        where, values = (search or Search()).test()
        (row,) = self._shown(
            f"""SELECT list(id) AS ids, list(round(x::DOUBLE, 3)) AS x, list(round(y::DOUBLE, 3)) AS y
            FROM features JOIN places USING (id) WHERE {where}""",
            *values,
        )
        return FeatureMap(**{name: column or [] for name, column in row.items()})

    @property
    def highlights(self) -> Highlights:
        rows = self._shown(
            f"""SELECT {FEATURE_COLUMNS} FROM features JOIN (
                SELECT id, (measurement.fit - measurement.background) * measurement.f1 AS merit FROM labels
                WHERE label_set = 0 AND (measurement.scored_on IS NOT NULL OR category = 'functional site')
                    AND category NOT IN ('positional', 'chemical', 'mixed/other') AND score >= {GOOD_FIT}
            ) USING (id) WHERE proteins > 0
            QUALIFY row_number() OVER (PARTITION BY category ORDER BY track = 'lm', merit DESC, id) = 1
            ORDER BY merit DESC, id"""
        )
        sketches = []
        for entry in sorted(self.proteins().items, key=lambda one: one.length < _DOMAIN)[:_SHOWN_PROTEINS]:
            ca = np.array(self._protein_row(entry.id, "ca")["ca"])
            ca -= ca.mean(0)
            sketches.append(
                Sketch(**dict(entry), trace=(ca @ np.linalg.eigh(ca.T @ ca)[1][:, :0:-1]).round(1).tolist())
            )
        return Highlights(features=[Feature(**row) for row in rows], proteins=sketches, edges=self._striking_edges())

    def labels_of(self, ids: list[str]) -> dict[str, str]:
        known = self.features_by_id(ids)
        return {name: known[name].label if name in known else UNEXPLAINED for name in ids}

    def dictionary_of(self, feature: str) -> str:
        """The checksum of a feature's dictionary."""
        return self._checksum(self._feature_row(feature))

    def _checksum(self, row: dict[str, Any]) -> str:
        return self.manifest.provenance.dictionaries[str(Tap(row["track"], row["block"]))]

    def feature(self, feature: str) -> FeatureDetail:
        row = self._feature_row(feature)
        row["dictionary"] = self._checksum(row)
        row["residues"] = dict(zip(ALPHABET, row["residues"], strict=True))
        row["separations"] = row["separations"] and dict(zip(SEPARATION_NAMES, row["separations"], strict=True))
        stored = self._rows(
            """SELECT protein, name, length, max, count, activations FROM read_parquet(?)
            JOIN proteins ON protein = id WHERE feature = ? ORDER BY max DESC, protein""",
            self._examples,
            feature,
        )
        row["labels"] = self._rows(
            "FROM labels WHERE id = ? QUALIFY label_set = max(label_set) OVER (PARTITION BY origin) ORDER BY label_set",
            feature,
        )
        row["similar"] = self._shown(
            """SELECT id, label, round(value::DOUBLE, 2) AS cosine FROM features
            JOIN (SELECT unnest(map_entries("similar"), recursive := true) FROM places WHERE id = ?) ON id = key
            ORDER BY cosine DESC, id""",
            feature,
        )
        examples, evidence = [Example(**one) for one in stored], self.evidence([feature])[feature]
        named = [*(one.protein for one in examples), *(site.protein for site in evidence.sites)]
        sequences = self._rows("SELECT id, sequence FROM proteins WHERE id IN (SELECT unnest(?::TEXT[]))", named)
        aligned = stretches(examples, evidence, {one["id"]: one["sequence"] for one in sequences})
        return FeatureDetail(**row, examples=examples, evidence=evidence, stretches=aligned)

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
            FROM (SELECT {FEATURE_COLUMNS} FROM features) features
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

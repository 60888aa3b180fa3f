"""Read an atlas."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldlens.atlas import layout
from foldlens.atlas.circuit import CircuitReader
from foldlens.atlas.proteins import ProteinReader
from foldlens.atlas.rows import Groups, OnDisk, read_whole, take
from foldlens.atlas.searching import ORDERS, Search, Sort
from foldlens.atlas.stretches import stretches
from foldlens.atlas.studies import read_study
from foldlens.atlas.tables import FEATURE_COLUMNS
from foldlens.errors import Refusal
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.features import SEPARATION_NAMES, Feature, FeatureDetail, FeatureMap, Page, Similar
from foldlens.results.highlights import Highlights, Sketch
from foldlens.results.labels import GOOD_FIT, UNEXPLAINED, Category, Concept, Evidence, Label
from foldlens.results.sites import Detectors
from foldlens.results.studies import STUDIES, Study
from foldlens.results.taps import Track, parse_feature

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
        phrase = " ".join(query.lower().split())
        self._shown_features()
        found = self._table(f"SELECT place, contains(lowered, ?) AS named FROM features WHERE {where}", phrase, *values)
        places = np.asarray(found["place"])
        merit = 2 * (places == self._places.get(phrase, -1)) + np.asarray(found["named"], np.int8)
        places = places[np.argsort(self._ranks(sort)[places] if sort else -merit.astype(np.int8), kind="stable")]
        return Page[Feature](items=self._features_at(places[offset : offset + limit]), total=len(places))

    def _ranks(self, sort: Sort) -> np.ndarray:
        return np.asarray(self._column(f"SELECT rank() OVER (ORDER BY {ORDERS[sort]}) FROM features ORDER BY place"))

    @cached_property
    def _map(self) -> pa.Table:
        """In order of place."""
        table = read_whole(self.folder / layout.MAP)
        return table.take(pc.index_in(pa.array(list(self._places)), table["id"]))

    def feature_map(self, search: Search | None = None) -> FeatureMap:
        where, values = (search or Search()).test()
        self._shown_features()
        rows = self._map.select(["id", "x", "y"]).take(
            self._column(f"SELECT place FROM features WHERE {where}", *values)
        )
        x, y = (np.asarray(rows[axis], float).round(3).tolist() for axis in "xy")
        return FeatureMap(ids=rows["id"].to_pylist(), x=x, y=y)

    @cached_property
    def _striking(self) -> tuple[list[int], list[Sketch]]:
        places = self._column(
            f"""SELECT own_features.rowid FROM own_features JOIN (
                SELECT id, (measurement.fit - measurement.background) * measurement.f1 AS merit FROM labels
                WHERE label_set = 0 AND (measurement.scored_on IS NOT NULL OR category = 'functional site')
                    AND category NOT IN ('positional', 'chemical', 'mixed/other') AND score >= {GOOD_FIT}
            ) USING (id) WHERE proteins > 0
            QUALIFY row_number() OVER (PARTITION BY category ORDER BY track = 'lm', merit DESC, id) = 1
            ORDER BY merit DESC, id"""
        )
        sketches = []
        for entry in sorted(self.proteins().items, key=lambda one: one.length < _DOMAIN)[:_SHOWN_PROTEINS]:
            ca = np.array(self._protein_row(entry.id, ["ca"])["ca"])
            ca -= ca.mean(0)
            trace = ca @ np.linalg.eigh(ca.T @ ca)[1][:, :0:-1]
            sketches.append(Sketch(**dict(entry), trace=trace.round(1).tolist()))
        return places.to_pylist(), sketches

    def highlights(self) -> Highlights:
        places, sketches = self._striking
        return Highlights(
            features=self._features_at(places), proteins=sketches, edges=self._edge_records(self._striking_edges)
        )

    def labels_of(self, ids: list[str]) -> dict[str, str]:
        known = self.features_by_id(ids)
        return {name: known[name].label if name in known else UNEXPLAINED for name in ids}

    def dictionary_of(self, feature: str) -> str:
        """The checksum of a feature's dictionary."""
        self._place(feature)
        return self.manifest.provenance.dictionaries[str(parse_feature(feature)[0])]

    @cached_property
    def _labels(self) -> tuple[pa.Table, Groups]:
        """Each origin's newest."""
        table = self._table(
            """SELECT labels.*, own_features.rowid AS place FROM labels JOIN own_features USING (id)
            QUALIFY label_set = max(label_set) OVER (PARTITION BY id, origin) ORDER BY label_set"""
        ).combine_chunks()
        return table.select(list(Label.model_fields)), Groups(np.asarray(table["place"]), len(self._places))

    def feature(self, feature: str) -> FeatureDetail:
        place, (labels, by_feature) = self._place(feature), self._labels
        (row,), alike = take(self._shown_features(), [place]), dict(take(self._map, [place])[0]["similar"])
        row["residues"] = dict(zip(ALPHABET, row["residues"], strict=True))
        row["separations"] = row["separations"] and dict(zip(SEPARATION_NAMES, row["separations"], strict=True))
        examples, evidence = self._examples_of(feature), self.evidence([feature])[feature]
        sequences = self.sequences([*(one.protein for one in examples), *(site.protein for site in evidence.sites)])
        return FeatureDetail(
            **row,
            dictionary=self.dictionary_of(feature),
            labels=[Label(**one) for one in take(labels, by_feature.of(place))],
            similar=[
                Similar(id=name, label=label, cosine=round(alike[name], 2))
                for name, label in self.labels_of(list(alike)).items()
            ],
            examples=examples,
            evidence=evidence,
            stretches=stretches(examples, evidence, dict(sequences)),
        )

    @cached_property
    def _evidence(self) -> tuple[OnDisk, dict[str, int]]:
        path = self.folder / layout.EVIDENCE
        return OnDisk(path), {name: line for line, name in enumerate(read_whole(path, ["id"])["id"].to_pylist())}

    def evidence(self, features: list[str]) -> dict[str, Evidence]:
        table, lines = self._evidence
        return {row["id"]: Evidence(**row) for row in table.rows([lines[name] for name in features if name in lines])}

    @cached_property
    def _concept_list(self) -> list[Concept]:
        rows = self._rows(
            """SELECT track, concept AS name, count(*) AS features FROM own_features WHERE concept IS NOT NULL
            GROUP BY ALL ORDER BY track DESC, features DESC, name"""
        )
        return [Concept(**row) for row in rows]

    def concepts(self) -> list[Concept]:
        """Each track's concepts, largest first."""
        return list(self._concept_list)

    def prepare(self) -> None:
        """Build now the indices that are otherwise built by the first query that needs each."""
        self.highlights()
        for feature in self.features(limit=1).items:
            self.feature(feature.id)
        self.similar({})
        pa.default_memory_pool().release_unused()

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
            self.folder / layout.EVIDENCE,
        )

    def written_labels(self) -> list[dict[str, Any]]:
        """Every language model's, oldest first, each with the statistics that its prompt left out."""
        return self._rows(
            """SELECT id, origin, label, category, topic, kind, purity, annotation_density
            FROM labels JOIN read_parquet(?) USING (id) WHERE label_set > 0 ORDER BY label_set, id""",
            self.folder / layout.EVIDENCE,
        )

    def studies(self) -> list[Study]:
        """All ten. One that has not been run has no figures."""
        return [read_study(self.folder, self.manifest, name) for name in STUDIES]

    @cached_property
    def detectors(self) -> Detectors:
        try:
            detectors = Detectors.model_validate_json((self.folder / layout.DETECTORS).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The detectors of {self.folder} are damaged: {error}") from error
        if not detectors.dictionaries.items() <= self.manifest.provenance.dictionaries.items():
            raise Refusal(f"The detectors in {self.folder} belong to other dictionaries than its own.")
        return detectors.model_copy(update={"items": [detector.judged() for detector in detectors.items]})

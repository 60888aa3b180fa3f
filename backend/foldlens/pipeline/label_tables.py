"""Labels, evidence and detectors, from the states and sites that the first pass stored."""

import zlib
from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.samples import read_shard
from foldlens.features.concepts import write_concepts
from foldlens.features.evidence import EvidenceCollector
from foldlens.features.label_records import GOOD_ENRICHMENT, GOOD_FIT, LIVE_CLUSTERS, MEASURED, UNEXPLAINED
from foldlens.features.measured_labels.labeller import Activity, Labeller, strong_threshold
from foldlens.features.measured_labels.term_table import TermTable
from foldlens.features.population import Population, Sites
from foldlens.features.residue_properties import Residues
from foldlens.files import write_text
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.state_samples import Advance, sample_path, sites_path
from foldlens.proteins.known_sites import SITE_TYPES, SiteType
from foldlens.sites.candidates import Codes
from foldlens.sites.detectors import fit_detector
from foldlens.sites.records import Detector, Detectors
from foldlens.storage import layout
from foldlens.storage.manifest import LabelSummary
from foldlens.taps import Tap

_SCHEMA = pa.unify_schemas(
    [layout.LABEL_SCHEMA, layout.EVIDENCE_SCHEMA, pa.schema({"peak": pa.float32(), "clusters": pa.int32()})]
)


def labelled_path(plan: Plan, tap: Tap) -> Path:
    return plan.work / "labels" / f"{tap}.parquet"


def detector_path(plan: Plan, kind: SiteType) -> Path:
    return plan.work / "detectors" / f"{kind}.json"


def read_labelled(plan: Plan, tap: Tap, columns: list[str]) -> pa.Table:
    """One row for each of the dictionary's features."""
    return pq.read_table(labelled_path(plan, tap), columns=columns)


class SampleLabeller:
    """The first pass's sites, read once for every tap and detector."""

    def __init__(self, plan: Plan, dictionaries: Mapping[Tap, Dictionary]) -> None:
        self.plan = plan
        self.dictionaries = dictionaries
        self._by_site_kind: dict[bool, tuple[Labeller, EvidenceCollector]] = {}

    def _read_sites(self, *names: str) -> list[list[np.ndarray]]:
        """The named arrays of each shard of the sample."""

        def read(path: Path) -> list[np.ndarray]:
            with np.load(path) as stored:
                return [stored[name] for name in names]

        return [read(sites_path(self.plan, shard)) for shard in self.plan.samples]

    @cached_property
    def population(self) -> Population:
        proteins, clusters, held, *_ = zip(*self.plan.sampled, strict=True)
        parts = [Residues(*columns) for columns in self._read_sites(*(field.name for field in fields(Residues)))]
        return Population(list(proteins), np.array(clusters), np.array(held), Residues.joined(parts))

    def _pair_sites(self) -> Sites:
        letters, ends, weights = zip(*self._read_sites("letter", "ends", "weights"), strict=True)
        first_rows = np.cumsum([0, *map(len, letters[:-1])]).tolist()
        joined = np.concatenate([first + part for first, part in zip(first_rows, ends, strict=True)])
        return Sites(self.population, joined.T.copy(), np.concatenate(weights))

    def _labeller_and_collector(self, of_pairs: bool) -> tuple[Labeller, EvidenceCollector]:
        if of_pairs not in self._by_site_kind:
            facts = TermTable(self._pair_sites() if of_pairs else Sites.every_residue(self.population))
            in_corpus = np.array([one.in_corpus for one in self.plan.sampled])
            self._by_site_kind[of_pairs] = (Labeller(facts), EvidenceCollector(facts, in_corpus))
        return self._by_site_kind[of_pairs]

    def _encode_sample(self, tap: Tap) -> sparse.csc_array:
        """The tap's code on the whole sample: a row for each site, and a column for each feature."""
        dictionary = self.dictionaries[tap]
        states = (read_shard(sample_path(self.plan, shard), str(tap)) for shard in self.plan.samples)
        return sparse.vstack([dictionary.encode(rows).matrix(dictionary.features) for rows in states], "csr").tocsc()

    def label(self, tap: Tap, advance: Advance) -> None:
        """Label every feature at one tap, and write the labels with their evidence to the work folder."""
        labeller, collector = self._labeller_and_collector(tap.track == "pair")
        code = self._encode_sample(tap)
        random = np.random.default_rng(zlib.crc32(f"{self.plan.options.seed} {tap}".encode()))
        sites = labeller.facts.sites
        rows = []
        for index in range(code.shape[1]):
            entries = slice(*code.indptr[index : index + 2])
            activity = Activity(code.indices[entries].astype(np.intp), code.data[entries])
            threshold = strong_threshold(activity, labeller.facts)
            held = activity.sites[sites.held[activity.sites]]
            rows.append(
                {
                    "id": tap.feature(index),
                    "origin": MEASURED,
                    "peak": activity.values.max(initial=0),
                    "clusters": np.count_nonzero(np.bincount(sites.clusters[held])),
                    **labeller.label(activity, threshold),
                    **collector.evidence(activity, threshold, random),
                }
            )
            advance()
        layout.write_table(labelled_path(self.plan, tap), pa.Table.from_pylist(rows, _SCHEMA))

    @cached_property
    def _residue_codes(self) -> Codes:
        residues = self.population.residues
        by_tap = {tap: self._encode_sample(tap) for tap in self.dictionaries if tap.track != "pair"}
        return Codes.of(by_tap, residues.letter, residues.position)

    def detect(self, kind: SiteType) -> None:
        """Fit the detector for one type of site, and write it to the work folder."""
        detector = fit_detector(kind, self.population, self._residue_codes, self.plan.options.seed)
        write_text(detector_path(self.plan, kind), detector.model_dump_json())


def merge_labels(plan: Plan, checksums: Mapping[str, str]) -> None:
    """Write the atlas's labels, evidence, concepts and detectors, from those in the work folder."""
    listed = pq.read_table(plan.folder / layout.FEATURES, columns=["id"])["id"].combine_chunks()
    tables = []
    for tap in plan.dictionaries:
        table = read_labelled(plan, tap, _SCHEMA.names).filter(pc.field("id").isin(listed))
        owner = pa.repeat(checksums[str(tap)], len(table))
        tables.append(table.set_column(_SCHEMA.names.index("dictionary"), "dictionary", owner))

    table = pa.concat_tables(tables).sort_by("id")
    layout.write_table(layout.label_set(plan.folder, 0), table.select(layout.LABEL_SCHEMA.names))
    layout.write_table(plan.folder / layout.EVIDENCE, table.select(layout.EVIDENCE_SCHEMA.names), layout.ROWS_A_GROUP)
    write_concepts(plan.folder, 0, dict(zip(table["id"].to_pylist(), table["label"].to_pylist(), strict=True)))

    detectors = Detectors(
        dictionaries={tap: value for tap, value in checksums.items() if Tap.parse(tap).track != "pair"},
        items=[Detector.model_validate_json(detector_path(plan, kind).read_bytes()) for kind in SITE_TYPES],
    )
    write_text(plan.folder / layout.DETECTORS, detectors.model_dump_json(indent=1) + "\n")


def summarise(plan: Plan, tap: Tap) -> LabelSummary:
    """How many of a tap's live features have a label, and how good those labels are."""
    rows = read_labelled(plan, tap, ["clusters", "label", "plain", "measurement"]).to_pylist()
    live = [row for row in rows if row["clusters"] >= LIVE_CLUSTERS]
    labelled = [row for row in live if row["label"] != UNEXPLAINED]
    scores = [row["measurement"] for row in labelled]
    return LabelSummary(
        live=len(live),
        labelled=len(labelled),
        good=sum(score["fit"] >= max(GOOD_FIT, GOOD_ENRICHMENT * score["background"]) for score in scores),
        beyond_plain=sum(not row["plain"] for row in labelled),
        mean_f1=np.mean([score["f1"] for score in scores]) if scores else None,
    )

"""An open atlas: one read-only store for each subject, and the few answers that need several of them."""

from pathlib import Path

import pyarrow as pa

from foldlens.atlas.example_store import ExampleStore
from foldlens.atlas.finding_store import FindingStore
from foldlens.atlas.protein_store import ProteinStore
from foldlens.atlas.records import Highlights
from foldlens.atlas.showcase.store import ShowcaseStore
from foldlens.atlas.showcase.subjects import Subjects
from foldlens.atlas.study_store import StudyStore
from foldlens.circuits.store import CircuitStore
from foldlens.features.aligned_examples import stretches
from foldlens.features.records import SEPARATION_NAMES, FeatureDetail
from foldlens.features.search import Search
from foldlens.features.store import EditSource, FeatureStore
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.store import SiteStore
from foldlens.storage.database import Database
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.rows import take


class Atlas:
    def __init__(self, given: str | Path | None = None, edits: EditSource | None = None) -> None:
        """`given` is a folder or a repository id; by default, the bundled atlas. Without `edits`, none is shown."""
        self.files = AtlasFolder(given)
        self.folder = self.files.path
        self.manifest = self.files.manifest
        self.model = self.manifest.provenance.model

        database = Database(self.folder)
        self.features = FeatureStore(self.files, database, edits)
        self.proteins = ProteinStore(self.files, database)
        self.examples = ExampleStore(self.files, self.features, self.proteins)
        self.findings = FindingStore(self.files, self.features, self.proteins)
        self.circuits = CircuitStore(self.files, database, self.features)
        self.sites = SiteStore(self.files)
        self.studies = StudyStore(self.files)
        self.showcase = ShowcaseStore(
            Subjects(self.model, self.features, self.proteins, self.examples, self.findings, self.circuits)
        )

    def feature_detail(self, feature: str) -> FeatureDetail:
        """All that a feature's page shows."""
        (row,) = take(self.features.table(), [self.features.place(feature)])
        row["residues"] = dict(zip(ALPHABET, row["residues"], strict=True))
        row["separations"] = row["separations"] and dict(zip(SEPARATION_NAMES, row["separations"], strict=True))
        examples = self.examples.of_feature(feature)
        evidence = self.features.evidence([feature])[feature]
        quoted = [example.protein for example in examples] + [site.protein for site in evidence.sites]
        return FeatureDetail(
            **row,
            dictionary=self.features.dictionary_of(feature),
            labels=self.features.labels(feature),
            similar=self.features.similar(feature),
            examples=examples,
            evidence=evidence,
            stretches=stretches(examples, evidence, dict(self.proteins.sequences(quoted))),
        )

    def highlights(self) -> Highlights:
        """Some features, proteins and edges to start with."""
        return Highlights(
            features=self.features.at(self.features.highlight_places),
            proteins=self.proteins.sketches,
            edges=self.circuits.highlights(),
        )

    def prepare(self) -> None:
        """Build now the indices that are otherwise built by the first query that needs each."""
        self.showcase.opening()
        self.showcase.gallery()
        self.highlights()
        for feature in self.features.search(Search(q="a"), limit=1).items:
            self.feature_detail(feature.id)
        self.proteins.search("a")
        self.proteins.similar_to("", {})
        pa.default_memory_pool().release_unused()

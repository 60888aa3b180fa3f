"""The atlas that Python users hold. It reads what they pass, and hands each question to a store or to the Analyzer.

Browsing needs neither torch nor SQLAlchemy, so both are imported only when they are first used.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from foldlens.analysis.records import Annotation, Inspection
from foldlens.analysis.requests import OnProgress, ignore_progress
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.records import Neighbour, ProteinEntry
from foldlens.atlas.study_records import Study
from foldlens.circuits.records import Edge, EdgeTest, Explanation, Flow, Graph, Route, Scaling, Verdict
from foldlens.features.label_records import Category, Concept, Edit
from foldlens.features.records import Feature, FeatureDetail, FeatureMap, RankedFeature
from foldlens.features.search import Search, Sort
from foldlens.mutations.records import Change, Mutations, Variants
from foldlens.proteins.input_files import read_input
from foldlens.proteins.inputs import Reading
from foldlens.proteins.records import FoldedProtein
from foldlens.proteins.sequences import Protein
from foldlens.provenance import SCORER_MAX_LENGTH
from foldlens.records import Page
from foldlens.settings import Settings
from foldlens.sites.records import Detectors
from foldlens.taps import Place, Track

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer
    from foldlens.catalog.edits import Edits

Given = Protein | str | Path
"""One of the atlas's proteins by id, or any input of `annotate`."""


class _HomeEdits:
    """The label edits in the user's own catalog. Reading them never makes a catalog where there is none."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _readable(self) -> "Edits":
        from foldlens.catalog.database import read_catalog
        from foldlens.catalog.edits import Edits

        return Edits(read_catalog(self._settings))

    @cached_property
    def writable(self) -> "Edits":
        from foldlens.catalog.database import open_catalog
        from foldlens.catalog.edits import Edits

        return Edits(open_catalog(self._settings))

    def current(self, dictionaries: Collection[str]) -> Mapping[str, str]:
        return self._readable.current(dictionaries) if self._settings.has_catalog else {}


class AtlasFacade:
    def __init__(
        self,
        folder: str | Path | None,
        model: str | Path | None,
        scorer: str | Path | None,
        precision: str,
        device: str,
    ) -> None:
        self._edits = _HomeEdits(Settings())
        self.stores = Atlas(folder, self._edits)
        self.folder = self.stores.folder
        self.manifest = self.stores.manifest
        self.model = self.stores.model
        self._model_source = model
        self._scorer_source = scorer or self.manifest.scorer
        self._precision = precision
        self._device = device

    @cached_property
    def analyzer(self) -> "Analyzer":
        from foldlens.analysis.analyzer import Analyzer

        return Analyzer(self.stores, self._model_source, self._scorer_source, self._precision, self._device)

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
        search = Search(
            q=query,
            track=track,
            block=block,
            category=category,
            concept=concept,
            min_score=min_score,
            min_frequency=min_frequency,
            max_frequency=max_frequency,
        )
        return self.stores.features.search(search, sort, offset, limit)

    def feature(self, feature: str) -> FeatureDetail:
        return self.stores.feature_detail(feature)

    def feature_map(self, search: Search | None = None) -> FeatureMap:
        return self.stores.features.map(search or Search())

    def concepts(self) -> list[Concept]:
        """Each track's concepts, largest first."""
        return list(self.stores.features.concepts)

    def edit_label(self, feature: str, label: str | None, author: str = "") -> None:
        """Record a label in the catalog. With None, the feature goes back to the atlas's own."""
        self._edits.writable.add(self.stores.features.dictionary_of(feature), feature, label, author)

    def label_history(self, feature: str) -> list[Edit]:
        return self._edits.writable.history(self.stores.features.dictionary_of(feature), feature)

    def edges(self, feature: str, direction: Literal["in", "out"] | None = None, limit: int = 200) -> Page[Edge]:
        """The edges into and out of a feature, heaviest first."""
        return self.stores.circuits.edges(feature, direction, limit)

    def edge(self, source: str, target: str) -> Edge:
        return self.stores.circuits.edge(source, target)

    def graph(self, features: list[str], limit: int = 2000) -> Graph:
        return self.stores.circuits.graph(features, limit)

    def flow(self, route: Route | None = None, verdict: Verdict | None = None, min_weight: float = 0) -> Flow:
        """Edges summed by block and concept, heaviest first."""
        return self.stores.circuits.flow(route, verdict, min_weight)

    def proteins(self, query: str = "", offset: int = 0, limit: int = 50) -> Page[ProteinEntry]:
        return self.stores.proteins.search(query, offset, limit)

    def protein(self, protein: str) -> FoldedProtein:
        return self.stores.proteins.folded(protein)

    def features_of(self, protein: str) -> list[RankedFeature]:
        """At each tap, the strongest few of the features that have this protein among their examples."""
        return self.stores.examples.of_protein(protein)

    def similar(self, protein: str, limit: int = 10) -> list[Neighbour]:
        return self.stores.proteins.similar(protein, limit)

    @property
    def detectors(self) -> Detectors:
        return self.stores.sites.detectors

    def studies(self) -> list[Study]:
        """All ten. One that has not been run has no figures."""
        return self.stores.studies.all()

    def read(self, given: str | Path, *, chain: str | None = None, force_protein: bool = False) -> Reading:
        """The proteins of an input that this atlas's model can fold."""
        reading = read_input(given, chain=chain, force_protein=force_protein)
        return reading.within(self.model.name, self.model.max_length).required()

    def _sequences(self, given: Given, chain: str | None, force_protein: bool) -> Reading:
        if isinstance(given, str) and not chain and not os.path.exists(given) and given in self.stores.proteins:
            given = self.stores.proteins.as_input(given)
        if isinstance(given, Protein):
            return Reading([given])
        return read_input(given, chain=chain, force_protein=force_protein, structures=False)

    def _one(self, given: Given, chain: str | None = None, force_protein: bool = False) -> Protein:
        return self._sequences(given, chain, force_protein).only(self.model.name, self.model.max_length)

    def annotate(self, given: str | Path, *, chain: str | None = None, force_protein: bool = False) -> Annotation:
        """Annotate a file, a UniProt accession, a PDB id, a sequence, or a file's contents given as text."""
        reading = self.read(given, chain=chain, force_protein=force_protein)
        return self.analyzer.annotate(reading)

    def mutations(
        self,
        given: Given,
        *,
        chain: str | None = None,
        force_protein: bool = False,
        on_progress: OnProgress = ignore_progress,
    ) -> Mutations:
        """Score every substitution. It takes one pass of the language model for each residue."""
        reading = (
            self._sequences(given, chain, force_protein).within(str(self._scorer_source), SCORER_MAX_LENGTH).required()
        )
        return self.analyzer.mutations(reading, on_progress)

    def variants(
        self,
        given: Given,
        variants: str | Sequence[str],
        *,
        chain: str | None = None,
        force_protein: bool = False,
        on_progress: OnProgress = ignore_progress,
    ) -> Variants:
        """Fold each variant, such as `G12D`, and compare it with the wild type."""
        protein = self._one(given, chain, force_protein)
        return self.analyzer.variants(protein, [variants] if isinstance(variants, str) else variants, on_progress)

    def inspect(
        self, protein: Given, features: Sequence[str] = (), site: Place | None = None, *, depth: bool = False
    ) -> Inspection:
        """On one protein: all the sites of some features, all that fires at a site, or each block's contacts."""
        return self.analyzer.inspect(self._one(protein), features, site, depth)

    def explain(self, protein: Given, feature: str, site: Place | None = None) -> Explanation:
        """Attribute a feature on one protein, at all its sites or at one, to the features before it."""
        return self.analyzer.explain(self._one(protein), feature, site)

    def ablate(self, source: str, target: str, *proteins: Given) -> EdgeTest:
        """Test an edge against its controls, by default on up to three of the atlas's proteins."""
        return self.analyzer.ablate(source, target, [self._one(protein) for protein in proteins])

    def steer(self, protein: Given, scalings: Mapping[str, float] | Sequence[Scaling]) -> Change:
        """Scale features and finish the fold. A `Scaling` can name the sites to scale at."""
        if isinstance(scalings, Mapping):
            scalings = [Scaling(feature=feature, scale=scale) for feature, scale in scalings.items()]
        return self.analyzer.steer(self._one(protein), scalings)

    def forget(self) -> None:
        """Drop the last protein's fold, which is otherwise kept for the next question about it."""
        if "analyzer" in vars(self):
            self.analyzer.forget()


def open_atlas(
    folder: str | Path | None = None,
    *,
    model: str | Path | None = None,
    scorer: str | Path | None = None,
    precision: str = "auto",
    device: str = "auto",
) -> AtlasFacade:
    """Open an atlas, by default the bundled one.

    `model` says where its weights are, if they have moved. `scorer` is the language model that scores mutations.
    """
    return AtlasFacade(folder, model, scorer, precision, device)

"""The atlas that Python users hold. It reads what they pass, and hands each question to a store or to the Analyzer.

Browsing needs neither torch nor SQLAlchemy, so both are imported only when they are first used.
"""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from foldlens.analysis.questions import asked
from foldlens.analysis.records import Annotation, Inspection
from foldlens.analysis.request_checks import OnProgress, ignore_progress
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.records import Neighbour, ProteinEntry
from foldlens.atlas.study_records import Study
from foldlens.circuits.graph.records import DEFAULT_CHECKS, DEFAULT_NODES, AttributionGraph, Ends, GraphQuestion
from foldlens.circuits.records import Edge, EdgeTest, Explanation, Flow, Graph, Route, Scaling, Steering, Verdict
from foldlens.features.label_records import Category, Concept, Edit
from foldlens.features.records import Feature, FeatureDetail, FeatureMap, RankedFeature
from foldlens.features.search import Search, Sort
from foldlens.mutations.experiment_records import (
    DoseMode,
    DoseQuestion,
    DoseResponse,
    Patch,
    PatchQuestion,
    PatchSweep,
    SweepQuestion,
)
from foldlens.mutations.notation import Numbering, is_variant, read_variants
from foldlens.mutations.records import Change, Comparison, Mutations, Variants
from foldlens.proteins.alignment import Aligned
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
        """The best match first. Each word of `query` must start a word of an id, label, concept or category."""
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
        """The features that have this protein among their examples."""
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

    def one(self, given: Given, chain: str | None = None, force_protein: bool = False) -> Protein:
        """The only protein of an input, which any experiment takes. This is how to choose a structure's chain."""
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
        numbering: Numbering = "auto",
        on_progress: OnProgress = ignore_progress,
    ) -> Variants:
        """Fold each variant, such as `G12D` or `p.Phe508del`, and compare it with the wild type."""
        protein = self.one(given, chain, force_protein)
        return self.analyzer.variants(
            protein, [variants] if isinstance(variants, str) else variants, on_progress, numbering
        )

    def inspect(
        self, protein: Given, features: Sequence[str] = (), site: Place | None = None, *, depth: bool = False
    ) -> Inspection:
        """On one protein: all the sites of some features, all that fires at a site, or each block's contacts."""
        return self.analyzer.inspect(self.one(protein), features, site, depth)

    def explain(self, protein: Given, feature: str, site: Place | None = None) -> Explanation:
        """Attribute a feature on one protein, at all its sites or at one, to the features before it."""
        return self.analyzer.explain(self.one(protein), feature, site)

    def ablate(self, source: str, target: str, *proteins: Given) -> EdgeTest:
        """Test an edge against its controls, by default on up to three of the atlas's proteins."""
        return self.analyzer.ablate(source, target, [self.one(protein) for protein in proteins])

    def steer(self, protein: Given, scalings: Mapping[str, float] | Sequence[Steering]) -> Change:
        """Change features and finish the fold. A `Scaling`, an `Addition` or a `Clamp` can name its sites."""
        if isinstance(scalings, Mapping):
            scalings = [Scaling(feature=feature, scale=scale) for feature, scale in scalings.items()]
        return self.analyzer.steer(self.one(protein), scalings)

    def why(
        self,
        protein: Given,
        contact: Ends | None = None,
        *,
        contacts: Sequence[Ends] | None = None,
        segments: tuple[Ends, Ends] | None = None,
        around: Sequence[int] | None = None,
        call: tuple[str, int] | None = None,
        feature: str | None = None,
        site: Place | None = None,
        nodes: int = DEFAULT_NODES,
        checks: int = DEFAULT_CHECKS,
        nodes_only: bool = False,
        on_nodes: Callable[[AttributionGraph], None] | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> AttributionGraph:
        """The features, heads and residues behind a contact, some contacts, a call (type, position) or a feature."""
        target = {"contact": contact, "contacts": contacts, "segments": segments, "around": around}
        called = {"type": call[0], "position": call[1]} if call else None
        question = asked(
            GraphQuestion,
            **target,
            call=called,
            feature=feature,
            site=site,
            nodes=nodes,
            checks=checks,
            nodes_only=nodes_only,
        )
        return self.analyzer.why(self.one(protein), question, on_progress, on_nodes)

    def dose_response(
        self,
        protein: Given,
        feature: str,
        strengths: Sequence[float],
        mode: DoseMode = "add",
        *,
        sites: Sequence[Place] | None = None,
        contact: Ends | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> DoseResponse:
        """Steer one feature at each of several strengths, and follow the fold and, if it is given, one contact."""
        question = asked(DoseQuestion, feature=feature, strengths=strengths, mode=mode, sites=sites, contact=contact)
        return self.analyzer.dose_response(self.one(protein), question, on_progress)

    def _other(self, protein: Protein, other: Given) -> tuple[Protein, Aligned | None]:
        """A second protein. If it is written as a variant of the first, their alignment is known."""
        if (
            not isinstance(other, str)
            or not is_variant(other)
            or os.path.exists(other)
            or other in self.stores.proteins
        ):
            return self.one(other), None
        (variant,) = read_variants([other], protein, self.model)
        return variant.named, variant.aligned

    def patch(
        self,
        protein: Given,
        donor: Given,
        tap: str | Sequence[str],
        sites: Sequence[Place | int] | None = None,
        features: Sequence[str] | None = None,
        *,
        alignment: Literal["auto"] | Sequence[Ends] | None = None,
        contact: Ends | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Patch:
        """Put a donor's states, or some of their features, into this protein's last pass. It may be a variant."""
        own = self.one(protein)
        other, aligned = self._other(own, donor)
        question = asked(
            PatchQuestion,
            tap=tap,
            sites=sites,
            features=features,
            alignment=alignment,
            contact=contact,
        )
        return self.analyzer.patch(own, other, question.along(aligned), on_progress)

    def patch_sweep(
        self,
        protein: Given,
        donor: Given,
        taps: Sequence[str] | None = None,
        segments: Sequence[Ends] | None = None,
        *,
        alignment: Literal["auto"] | Sequence[Ends] | None = None,
        contact: Ends | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> PatchSweep:
        """Patch each segment at each tap in turn, to find where the difference between two folds is decided."""
        own = self.one(protein)
        other, aligned = self._other(own, donor)
        question = asked(SweepQuestion, taps=taps, segments=segments, alignment=alignment, contact=contact)
        return self.analyzer.patch_sweep(own, other, question.along(aligned), on_progress)

    def compare(self, a: Given, b: Given, *, on_progress: OnProgress = ignore_progress) -> Comparison:
        """Align two proteins, and give the features and contacts that `b`, which may be a variant, gains and loses."""
        first = self.one(a)
        return self.analyzer.compare(first, *self._other(first, b), on_progress)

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

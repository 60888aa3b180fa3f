"""An atlas's loaded models, and every question that can be put to them about a protein.

The CLI, Python and the workers all come through here, so they give the same numbers. Each method checks its request
before a model is loaded, and leaves the computing to the folder of its subject.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from foldlens.analysis import questions, request_checks
from foldlens.analysis.annotation import annotate_protein
from foldlens.analysis.batch import one_by_one
from foldlens.analysis.inspection import inspect
from foldlens.analysis.records import Annotation, Inspection
from foldlens.analysis.request_checks import OnProgress, ignore_progress
from foldlens.atlas.atlas import Atlas
from foldlens.circuits.edge_ablation import ablate_edge
from foldlens.circuits.explanation import explain
from foldlens.circuits.graph.builder import attribution_graph
from foldlens.circuits.graph.records import AttributionGraph, GraphQuestion
from foldlens.circuits.records import EdgeTest, Explanation, Steering
from foldlens.circuits.steering import steered_fold, why_without_effect
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.dictionaries.saelens import load_dictionary
from foldlens.models.loader import shared_model
from foldlens.models.model import FoldingModel
from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.comparison import compare, first_block
from foldlens.mutations.differences import compare_proteins
from foldlens.mutations.doses import dose_response
from foldlens.mutations.experiment_records import (
    DoseQuestion,
    DoseResponse,
    Patch,
    PatchQuestion,
    PatchSweep,
    SweepQuestion,
)
from foldlens.mutations.landscapes import score_mutations
from foldlens.mutations.notation import Numbering, read_variants
from foldlens.mutations.patches import patch, patch_sweep
from foldlens.mutations.records import Change, Comparison, Mutations, Variants
from foldlens.mutations.variants import compare_variants
from foldlens.proteins.alignment import Aligned, align
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein
from foldlens.provenance import installed_version
from foldlens.sites.caller import SiteCaller
from foldlens.storage.layout import dictionary_folder
from foldlens.taps import Place, Tap, parse_feature


class Analyzer:
    def __init__(
        self,
        atlas: Atlas,
        model: str | Path | None = None,
        scorer: str | Path | None = None,
        precision: str = "auto",
        device: str = "auto",
    ) -> None:
        """`model` says where the atlas's weights are now, if they have moved. Any other weights are refused."""
        self.atlas = atlas
        self._model_source = model or atlas.model.source
        self._scorer_source = scorer or atlas.manifest.scorer
        self._precision = precision
        self._device = device

    @cached_property
    def _dictionaries(self) -> dict[Tap, Dictionary]:
        taps = map(Tap.parse, self.atlas.manifest.dictionaries)
        dictionaries = {tap: load_dictionary(dictionary_folder(self.atlas.folder, tap)) for tap in taps}
        self.atlas.files.check_dictionaries()
        return dictionaries

    def encoder_with(self, model: FoldingModel) -> Encoder:
        """The dictionaries, over the atlas's model that the caller has already loaded."""
        running = {"foldlens": installed_version(), "model": model.info, "precision": model.precision}
        return Encoder(model, self._dictionaries, self.atlas.manifest.provenance.model_copy(update=running))

    @cached_property
    def encoder(self) -> Encoder:
        """The folding model and the dictionaries, which load when this is first used."""
        _ = self._dictionaries  # A damaged atlas is refused before a model is fetched.
        model = shared_model(self._model_source, self.atlas.model.revision, self._precision, self._device)
        return self.encoder_with(model)

    @cached_property
    def scorer(self) -> SequenceModel:
        """The language model that scores mutations, which loads when this is first used."""
        return SequenceModel(self._scorer_source, precision=self._precision, device=self._device)

    @cached_property
    def caller(self) -> SiteCaller:
        return SiteCaller(self.atlas.sites, self.atlas.features, self.encoder.dictionaries)

    def forget(self) -> None:
        """Drop the last protein's fold, which is otherwise kept for the next question about it."""
        if "encoder" in vars(self):
            self.encoder.forget()

    def annotate_one(self, protein: Protein) -> Annotation:
        return annotate_protein(self.atlas, self.encoder, self.caller, protein)

    def annotate(self, reading: Reading, on_progress: OnProgress = ignore_progress) -> Annotation:
        reading = reading.within(self.atlas.model.name, self.atlas.model.max_length).required()
        # What cannot load is the whole request's failure, and not one protein's.
        _ = self.caller
        results = list(one_by_one(reading, self.annotate_one, on_progress))
        proteins = [result.proteins[0] for result in results]
        return results[0].model_copy(update={"proteins": proteins, "refused": reading.refused})

    def inspect(self, protein: Protein, features: Sequence[str], site: Place | None, depth: bool) -> Inspection:
        request_checks.check_inspection(self.atlas, features, site, protein)
        return inspect(self.encoder, self.atlas.features, protein, features, site, depth)

    def explain(self, protein: Protein, feature: str, site: Place | None) -> Explanation:
        sources = request_checks.earlier_taps(self.atlas, feature)
        request_checks.check_place(feature, site, protein)
        return explain(self.encoder, self.atlas.features, protein, feature, site, sources)

    def ablate(self, source: str, target: str, proteins: Sequence[Protein]) -> EdgeTest:
        """With no proteins, up to three of the atlas's are used."""
        request_checks.check_edge(self.atlas, source, target)
        proteins = proteins or request_checks.proteins_for_edge(self.atlas, source, target)
        return ablate_edge(self.encoder, proteins, source, target)

    def steer(self, protein: Protein, scalings: Sequence[Steering]) -> Change:
        request_checks.check_scalings(self.atlas, scalings, protein)
        original = self.encoder.encode(protein)
        notes = list(filter(None, (why_without_effect(self.encoder.model, original, one) for one in scalings)))
        changed = steered_fold(self.encoder, protein, scalings)
        changed = changed._replace(protein=changed.protein.noted(*notes))
        block = first_block(parse_feature(scaling.feature)[0] for scaling in scalings)
        change = compare(self.encoder, self.atlas.features, original, changed, block)
        return change.model_copy(update={"notes": notes})

    def why(
        self,
        protein: Protein,
        question: GraphQuestion,
        on_progress: OnProgress = ignore_progress,
        on_nodes: Callable[[AttributionGraph], None] | None = None,
    ) -> AttributionGraph:
        questions.check_graph(self.atlas, question, protein)
        atlas = self.atlas
        return attribution_graph(self.encoder, atlas.features, atlas.sites, protein, question, on_progress, on_nodes)

    def dose_response(
        self, protein: Protein, question: DoseQuestion, on_progress: OnProgress = ignore_progress
    ) -> DoseResponse:
        questions.check_doses(self.atlas, question, protein)
        return dose_response(self.encoder, protein, question, on_progress)

    def patch(
        self, protein: Protein, donor: Protein, question: PatchQuestion, on_progress: OnProgress = ignore_progress
    ) -> Patch:
        aligned = questions.check_patch(self.atlas, question, protein, donor)
        return patch(self.encoder, self.atlas.features, protein, donor, aligned, question, on_progress)

    def patch_sweep(
        self, protein: Protein, donor: Protein, question: SweepQuestion, on_progress: OnProgress = ignore_progress
    ) -> PatchSweep:
        aligned = questions.check_sweep(self.atlas, question, protein, donor)
        return patch_sweep(self.encoder, protein, donor, aligned, question, on_progress)

    def compare(
        self, a: Protein, b: Protein, aligned: Aligned | None = None, on_progress: OnProgress = ignore_progress
    ) -> Comparison:
        aligned = aligned or align(a, b)
        return compare_proteins(self.encoder, self.atlas.features, a, b, aligned, on_progress)

    def mutations(self, reading: Reading, on_progress: OnProgress = ignore_progress) -> Mutations:
        return score_mutations(self.scorer, reading, on_progress)

    def variants(
        self,
        protein: Protein,
        variants: Sequence[str],
        on_progress: OnProgress = ignore_progress,
        numbering: Numbering = "auto",
    ) -> Variants:
        changes = read_variants(variants, protein, self.atlas.model, numbering)
        return compare_variants(self.encoder, self.atlas.features, self.scorer, protein, changes, on_progress)

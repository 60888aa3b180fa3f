"""The jobs that ask why a protein folds as it does: attribution graphs, dose-response curves, patches, comparisons."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from foldlens.analysis import questions
from foldlens.atlas.atlas import Atlas
from foldlens.circuits.graph.records import AttributionGraph, GraphQuestion
from foldlens.jobs.declaration import Checked, JobKind, Report
from foldlens.jobs.experiments import OnProtein, StoredProtein
from foldlens.jobs.steps import load_model
from foldlens.mutations.experiment_records import (
    DonorQuestion,
    DoseQuestion,
    DoseResponse,
    Patch,
    PatchQuestion,
    PatchSweep,
    SweepQuestion,
)
from foldlens.mutations.notation import is_variant, read_variants
from foldlens.mutations.records import Comparison
from foldlens.proteins.alignment import Aligned, align
from foldlens.proteins.sequences import Protein
from foldlens.records import Body

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

Question = TypeVar("Question", bound=Body)
ToDonor = TypeVar("ToDonor", bound=DonorQuestion)


class OnOne(Body, Generic[Question]):
    protein: StoredProtein
    question: Question


class OnTwo(OnOne[Question], Generic[Question]):
    other: StoredProtein


def _part(kind: type[Question], request: Body) -> Question:
    """The question in a request, without the fields that name its proteins."""
    return kind.model_validate(request.model_dump(include=set(kind.model_fields)))


def _started(analyzer: "Analyzer", report: Report, stage: str) -> Callable[[float], None]:
    load_model(analyzer, report, stage)
    return partial(report, stage)


def _second(atlas: Atlas, first: Protein, named: OnProtein) -> tuple[Protein, Aligned | None]:
    """A second protein. If its `input` is a variant of the first, their alignment is known."""
    if named.protein is None and named.input is not None and is_variant(named.input):
        (variant,) = read_variants([named.input], first, atlas.model)
        return variant.named, variant.aligned
    return named.chosen(atlas).as_protein(), None


class AttributionRequest(GraphQuestion, OnProtein):
    pass


def _check_attribution(atlas: Atlas, request: AttributionRequest) -> Checked[OnOne[GraphQuestion]]:
    stored = OnOne[GraphQuestion](protein=request.chosen(atlas), question=_part(GraphQuestion, request))
    questions.check_graph(atlas, stored.question, stored.protein.as_protein())
    return Checked(stored, public=request.input is None)


def _attribute(analyzer: "Analyzer", stored: OnOne[GraphQuestion], report: Report) -> AttributionGraph:
    return analyzer.why(stored.protein.as_protein(), stored.question, _started(analyzer, report, "Tracing"))


ATTRIBUTE = JobKind(
    route="attributions",
    task="attribute",
    request=AttributionRequest,
    arguments=OnOne[GraphQuestion],
    result=AttributionGraph,
    check=_check_attribution,
    run=_attribute,
)


class DoseRequest(DoseQuestion, OnProtein):
    pass


def _check_doses(atlas: Atlas, request: DoseRequest) -> Checked[OnOne[DoseQuestion]]:
    stored = OnOne[DoseQuestion](protein=request.chosen(atlas), question=_part(DoseQuestion, request))
    questions.check_doses(atlas, stored.question, stored.protein.as_protein())
    return Checked(stored, public=request.input is None)


def _dose(analyzer: "Analyzer", stored: OnOne[DoseQuestion], report: Report) -> DoseResponse:
    return analyzer.dose_response(stored.protein.as_protein(), stored.question, _started(analyzer, report, "Folding"))


DOSE_RESPONSE = JobKind(
    route="dose-responses",
    task="dose_response",
    queue="batches",
    request=DoseRequest,
    arguments=OnOne[DoseQuestion],
    result=DoseResponse,
    check=_check_doses,
    run=_dose,
)


class WithDonor(OnProtein):
    donor: OnProtein
    """Its `input` may be a variant of the protein, such as `G12D`."""


class PatchRequest(PatchQuestion, WithDonor):
    pass


class SweepRequest(SweepQuestion, WithDonor):
    pass


def _check_with_donor(
    stored_as: type[OnTwo[ToDonor]],
    question: ToDonor,
    check: Callable[[Atlas, ToDonor, Protein, Protein], Aligned],
    atlas: Atlas,
    request: WithDonor,
) -> Checked[OnTwo[ToDonor]]:
    protein = request.chosen(atlas)
    donor, aligned = _second(atlas, protein.as_protein(), request.donor)
    if aligned:
        question = question.model_copy(update={"alignment": aligned.pairs})
    check(atlas, question, protein.as_protein(), donor)
    stored = stored_as(protein=protein, other=StoredProtein.of(donor), question=question)
    return Checked(stored, public=request.input is None and request.donor.input is None)


def _check_patch(atlas: Atlas, request: PatchRequest) -> Checked[OnTwo[PatchQuestion]]:
    return _check_with_donor(OnTwo[PatchQuestion], _part(PatchQuestion, request), questions.check_patch, atlas, request)


def _patch(analyzer: "Analyzer", stored: OnTwo[PatchQuestion], report: Report) -> Patch:
    show = _started(analyzer, report, "Patching")
    return analyzer.patch(stored.protein.as_protein(), stored.other.as_protein(), stored.question, show)


PATCH = JobKind(
    route="patches",
    task="patch",
    request=PatchRequest,
    arguments=OnTwo[PatchQuestion],
    result=Patch,
    check=_check_patch,
    run=_patch,
)


def _check_sweep(atlas: Atlas, request: SweepRequest) -> Checked[OnTwo[SweepQuestion]]:
    return _check_with_donor(OnTwo[SweepQuestion], _part(SweepQuestion, request), questions.check_sweep, atlas, request)


def _sweep(analyzer: "Analyzer", stored: OnTwo[SweepQuestion], report: Report) -> PatchSweep:
    show = _started(analyzer, report, "Patching")
    return analyzer.patch_sweep(stored.protein.as_protein(), stored.other.as_protein(), stored.question, show)


PATCH_SWEEP = JobKind(
    route="patch-sweeps",
    task="patch_sweep",
    queue="batches",
    request=SweepRequest,
    arguments=OnTwo[SweepQuestion],
    result=PatchSweep,
    check=_check_sweep,
    run=_sweep,
)


class ComparisonRequest(Body):
    a: OnProtein
    b: OnProtein
    """Its `input` may be a variant of `a`, such as `p.Phe508del`."""


class StoredComparison(Body):
    a: StoredProtein
    b: StoredProtein
    pairs: list[tuple[int, int]]


def _check_comparison(atlas: Atlas, request: ComparisonRequest) -> Checked[StoredComparison]:
    a = request.a.chosen(atlas)
    b, aligned = _second(atlas, a.as_protein(), request.b)
    stored = StoredComparison(a=a, b=StoredProtein.of(b), pairs=(aligned or align(a.as_protein(), b)).pairs)
    return Checked(stored, public=request.a.input is None and request.b.input is None)


def _compare(analyzer: "Analyzer", stored: StoredComparison, report: Report) -> Comparison:
    a = stored.a.as_protein()
    b = stored.b.as_protein()
    return analyzer.compare(a, b, Aligned.from_pairs(stored.pairs, a, b), _started(analyzer, report, "Folding"))


COMPARE = JobKind(
    route="comparisons",
    task="compare",
    request=ComparisonRequest,
    arguments=StoredComparison,
    result=Comparison,
    check=_check_comparison,
    run=_compare,
)

CIRCUIT_KINDS = (ATTRIBUTE, DOSE_RESPONSE, PATCH, PATCH_SWEEP, COMPARE)

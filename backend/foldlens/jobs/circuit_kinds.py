"""The jobs that ask why a protein folds as it does: attribution graphs, dose-response curves, patches, comparisons.

Each stores its proteins beside its question, and reports progress as it works.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic import create_model

from foldlens.analysis import questions
from foldlens.analysis.request_checks import OnProgress
from foldlens.atlas.atlas import Atlas
from foldlens.catalog.tables import Queue
from foldlens.circuits.graph.records import AttributionGraph, GraphQuestion
from foldlens.jobs.declaration import Checked, JobKind, Report, Request, Result
from foldlens.jobs.experiments import JobProtein, OnProtein, StoredProtein, resolve
from foldlens.jobs.preparation import load_model
from foldlens.mutations.experiment_records import (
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
from foldlens.proteins.uploads import Upload
from foldlens.records import Body

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

Question = TypeVar("Question", bound=Body)


class StoredProteins(Body):
    proteins: list[JobProtein]
    variant: str | None = None
    """Of the first protein, in place of a second."""


class _Subjects(NamedTuple):
    protein: Protein
    other: Protein
    """The protein itself, in a job that has only one."""
    aligned: Aligned | None = None
    """Known if the other is a variant."""


def _store(atlas: Atlas, first: OnProtein, second: OnProtein | None = None) -> StoredProteins:
    if second is None or second.protein is not None or not is_variant(second.input or ""):
        return StoredProteins(proteins=[one.chosen(atlas) for one in (first, second) if one])
    stored = first.chosen(atlas)
    if first.input is not None:  # The input is kept whole, since the variant may use its structure's author numbers.
        stored = Upload(input=first.input, chain=first.chain, force_protein=first.force_protein)
    return StoredProteins(proteins=[stored], variant=second.input)


def _at_hand(atlas: Atlas, stored: JobProtein) -> Protein | None:
    """None if it has to be downloaded."""
    if isinstance(stored, StoredProtein):
        return stored.as_protein()
    reading = stored.preview(1)
    return reading.only(atlas.model.name, atlas.model.max_length) if reading else None


def _subjects(atlas: Atlas, proteins: list[Protein], variant: str | None) -> _Subjects:
    if variant is None:
        return _Subjects(proteins[0], proteins[-1])
    (read,) = read_variants([variant], proteins[0], atlas.model)
    return _Subjects(proteins[0], read.named, read.aligned)


def _kind(
    *,
    route: str,
    task: str,
    request: type[Request],
    named: Callable[[Request], tuple[OnProtein, ...]],
    question: type[Question],
    result: type[Result],
    stage: str,
    check: Callable[[Atlas, Question, _Subjects], object],
    run: Callable[["Analyzer", Question, _Subjects, OnProgress], Result],
    queue: Queue = "submissions",
) -> JobKind[Request, Any, Result]:
    """`named` gives the one or two proteins of a request, and `question` is the type of its other fields."""
    arguments = create_model(f"Stored{request.__name__}", __base__=StoredProteins, question=(question, ...))

    def check_request(atlas: Atlas, asked: Request) -> Checked[Any]:
        stored = _store(atlas, *named(asked))
        own = question.model_validate(asked.model_dump(include=set(question.model_fields)))
        proteins = [protein for one in stored.proteins if (protein := _at_hand(atlas, one))]
        if all_at_hand := len(proteins) == len(stored.proteins):
            check(atlas, own, _subjects(atlas, proteins, stored.variant))
        public = all(one.input is None for one in named(asked))
        return Checked(arguments.model_validate({**dict(stored), "question": own}), reusable=all_at_hand, public=public)

    def run_stored(analyzer: "Analyzer", stored: Any, report: Report) -> Result:
        atlas = analyzer.atlas
        subjects = _subjects(atlas, [resolve(one, atlas, report) for one in stored.proteins], stored.variant)
        check(atlas, stored.question, subjects)  # The server could not check a protein that was still to be looked up.
        load_model(analyzer, report, stage)
        return run(analyzer, stored.question, subjects, partial(report, stage))

    return JobKind(
        route=route,
        task=task,
        request=request,
        arguments=arguments,
        result=result,
        check=check_request,
        run=run_stored,
        queue=queue,
    )


class AttributionRequest(GraphQuestion, OnProtein):
    pass


class DoseRequest(DoseQuestion, OnProtein):
    pass


class WithDonor(OnProtein):
    donor: OnProtein
    """Its `input` may be a variant of the protein, such as `G12D`."""


class PatchRequest(PatchQuestion, WithDonor):
    pass


class SweepRequest(SweepQuestion, WithDonor):
    pass


class ComparisonRequest(Body):
    a: OnProtein
    b: OnProtein
    """Its `input` may be a variant of `a`, such as `p.Phe508del`."""


ATTRIBUTE = _kind(
    route="attributions",
    task="attribute",
    request=AttributionRequest,
    named=lambda request: (request,),
    question=GraphQuestion,
    result=AttributionGraph,
    stage="Tracing",
    check=lambda atlas, asked, on: questions.check_graph(atlas, asked, on.protein),
    run=lambda analyzer, asked, on, show: analyzer.why(on.protein, asked, show),
)

DOSE_RESPONSE = _kind(
    route="dose-responses",
    task="dose_response",
    queue="batches",
    request=DoseRequest,
    named=lambda request: (request,),
    question=DoseQuestion,
    result=DoseResponse,
    stage="Folding",
    check=lambda atlas, asked, on: questions.check_doses(atlas, asked, on.protein),
    run=lambda analyzer, asked, on, show: analyzer.dose_response(on.protein, asked, show),
)

PATCH = _kind(
    route="patches",
    task="patch",
    request=PatchRequest,
    named=lambda request: (request, request.donor),
    question=PatchQuestion,
    result=Patch,
    stage="Patching",
    check=lambda atlas, asked, on: questions.check_patch(atlas, asked.along(on.aligned), on.protein, on.other),
    run=lambda analyzer, asked, on, show: analyzer.patch(on.protein, on.other, asked.along(on.aligned), show),
)

PATCH_SWEEP = _kind(
    route="patch-sweeps",
    task="patch_sweep",
    queue="batches",
    request=SweepRequest,
    named=lambda request: (request, request.donor),
    question=SweepQuestion,
    result=PatchSweep,
    stage="Patching",
    check=lambda atlas, asked, on: questions.check_sweep(atlas, asked.along(on.aligned), on.protein, on.other),
    run=lambda analyzer, asked, on, show: analyzer.patch_sweep(on.protein, on.other, asked.along(on.aligned), show),
)

COMPARE = _kind(
    route="comparisons",
    task="compare",
    request=ComparisonRequest,
    named=lambda request: (request.a, request.b),
    question=Body,
    result=Comparison,
    stage="Folding",
    check=lambda _atlas, _asked, on: on.aligned or align(on.protein, on.other),
    run=lambda analyzer, _asked, on, show: analyzer.compare(on.protein, on.other, on.aligned, show),
)

CIRCUIT_KINDS = (ATTRIBUTE, DOSE_RESPONSE, PATCH, PATCH_SWEEP, COMPARE)

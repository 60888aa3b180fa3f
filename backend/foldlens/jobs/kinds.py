"""Every kind of job that a client can ask for. To add one, declare it here and list it in `KINDS`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from foldlens.analysis import request_checks
from foldlens.analysis.records import Annotation, Inspection
from foldlens.atlas.atlas import Atlas
from foldlens.circuits.records import EdgeTest, Explanation, Steering
from foldlens.jobs.circuit_kinds import CIRCUIT_KINDS
from foldlens.jobs.declaration import Checked, JobKind, Report
from foldlens.jobs.experiments import JobProtein, OnProtein, StoredProtein, experiment, resolve
from foldlens.jobs.preparation import LOADING, load_model, read_one, read_upload
from foldlens.mutations.notation import Numbering, read_variants
from foldlens.mutations.records import Change, Mutations, Variants
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein
from foldlens.proteins.uploads import Upload
from foldlens.provenance import SCORER_MAX_LENGTH, shown_source
from foldlens.records import Body, Text
from foldlens.taps import Place

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

MAX_RECORDS = 50
_DAY_SECONDS = 86_400


def _check_submission(atlas: Atlas, upload: Upload) -> Checked[Upload]:
    reading = upload.preview(MAX_RECORDS)
    if reading is None:
        return Checked(upload, reusable=False)
    reading.within(atlas.model.name, atlas.model.max_length).required()
    return Checked(upload, is_batch=len(reading.proteins) > 1)


def _annotate(analyzer: "Analyzer", upload: Upload, report: Report) -> Annotation:
    reading = read_upload(upload, report, structures=True)
    load_model(analyzer, report, "Folding")
    return analyzer.annotate(reading, partial(report, "Folding"))


ANNOTATE = JobKind(
    route="submissions",
    task="annotate",
    operation="submit",
    request=Upload,
    arguments=Upload,
    result=Annotation,
    check=_check_submission,
    run=_annotate,
)


def _check_mutations(atlas: Atlas, upload: Upload) -> Checked[Upload]:
    scorer = shown_source(atlas.manifest.scorer)
    if reading := upload.preview(1):
        reading.only(scorer, SCORER_MAX_LENGTH)
    return Checked(upload, reusable=reading is not None, model=scorer)


def _score_mutations(analyzer: "Analyzer", upload: Upload, report: Report) -> Mutations:
    reading = read_upload(upload, report, structures=False)
    protein = reading.only(analyzer.atlas.manifest.scorer, SCORER_MAX_LENGTH)
    report(LOADING, 0)
    _ = analyzer.scorer
    report("Scoring", 0)
    return analyzer.mutations(Reading([protein]), partial(report, "Scoring"))


MUTATIONS = JobKind(
    route="mutations",
    task="mutations",
    operation="score_mutations",
    queue="batches",
    request=Upload,
    arguments=Upload,
    result=Mutations,
    check=_check_mutations,
    run=_score_mutations,
)


class VariantRequest(Upload):
    variants: Annotated[list[Text], Field(min_length=1, max_length=20)]
    """Each such as `G12D` or `p.Phe508del`, or `G12D:Q61L` for both at once."""
    numbering: Numbering = "auto"


def _check_variants(atlas: Atlas, request: VariantRequest) -> Checked[VariantRequest]:
    if reading := request.preview(1):
        protein = reading.only(atlas.model.name, atlas.model.max_length)
        read_variants(request.variants, protein, atlas.model, request.numbering)
    return Checked(request, is_batch=len(request.variants) > 1, reusable=reading is not None)


def _compare_variants(analyzer: "Analyzer", request: VariantRequest, report: Report) -> Variants:
    protein = read_one(request, analyzer.atlas, report)
    load_model(analyzer, report, "Folding")
    return analyzer.variants(protein, request.variants, partial(report, "Folding"), request.numbering)


VARIANTS = JobKind(
    route="variants",
    task="variants",
    operation="compare_variants",
    request=VariantRequest,
    arguments=VariantRequest,
    result=Variants,
    check=_check_variants,
    run=_compare_variants,
)


class InspectionRequest(OnProtein):
    features: Annotated[tuple[Text, ...], Field(max_length=4)] = ()
    site: Place | None = None
    depth: bool = False


INSPECT = experiment(
    route="inspections",
    task="inspect",
    request=InspectionRequest,
    result=Inspection,
    stage="Folding",
    check=lambda atlas, protein, request: request_checks.check_inspection(
        atlas, request.features, request.site, protein
    ),
    run=lambda analyzer, protein, request: analyzer.inspect(protein, request.features, request.site, request.depth),
    kept_seconds=_DAY_SECONDS,  # A page asks for one at each click, and asks again if it is gone.
)


class ExplanationRequest(OnProtein):
    feature: Text
    site: Place | None = None


def _check_explanation(atlas: Atlas, protein: Protein, request: ExplanationRequest) -> None:
    request_checks.earlier_taps(atlas, request.feature)
    request_checks.check_place(request.feature, request.site, protein)


EXPLAIN = experiment(
    route="explanations",
    task="explain",
    request=ExplanationRequest,
    result=Explanation,
    stage="Tracing",
    check=_check_explanation,
    run=lambda analyzer, protein, request: analyzer.explain(protein, request.feature, request.site),
)


class SteeringRequest(OnProtein):
    scalings: Annotated[list[Steering], Field(max_length=1000)]


STEER = experiment(
    route="steerings",
    task="steer",
    request=SteeringRequest,
    result=Change,
    stage="Folding",
    check=lambda atlas, protein, request: request_checks.check_scalings(atlas, request.scalings, protein),
    run=lambda analyzer, protein, request: analyzer.steer(protein, request.scalings),
)


class AblationRequest(OnProtein):
    """With no protein, up to three of the atlas's are used."""

    source: Text
    target: Text


class AblationArguments(Body):
    proteins: list[JobProtein]
    source: str
    target: str


def edge_subject(source: str, target: str) -> str:
    """What the public tests of an edge are listed under."""
    return f"{source} {target}"


def _check_ablation(atlas: Atlas, request: AblationRequest) -> Checked[AblationArguments]:
    request_checks.check_edge(atlas, request.source, request.target)
    proteins: list[JobProtein]
    if request.protein is None and request.input is None:
        examples = request_checks.proteins_for_edge(atlas, request.source, request.target)
        proteins = [StoredProtein.of(example) for example in examples]
    else:
        proteins = [request.chosen(atlas)]
    arguments = AblationArguments(proteins=proteins, source=request.source, target=request.target)
    if request.input is not None:
        # A test on someone's own sequence is theirs alone, and is not listed with the edge.
        return Checked(arguments, reusable=isinstance(proteins[0], StoredProtein))
    return Checked(arguments, public=True, subject=edge_subject(request.source, request.target))


def _ablate(analyzer: "Analyzer", arguments: AblationArguments, report: Report) -> EdgeTest:
    proteins = [resolve(stored, analyzer.atlas, report) for stored in arguments.proteins]
    load_model(analyzer, report, "Ablating")
    return analyzer.ablate(arguments.source, arguments.target, proteins)


ABLATE = JobKind(
    route="ablations",
    task="ablate",
    request=AblationRequest,
    arguments=AblationArguments,
    result=EdgeTest,
    check=_check_ablation,
    run=_ablate,
)

KINDS: dict[str, JobKind[Any, Any, Any]] = {
    kind.task: kind for kind in (ANNOTATE, MUTATIONS, VARIANTS, INSPECT, EXPLAIN, STEER, ABLATE, *CIRCUIT_KINDS)
}
"""By task."""

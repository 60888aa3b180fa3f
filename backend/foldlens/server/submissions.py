"""Routes that accept a protein, to annotate or to mutate, and report on its job."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from foldlens.analysis.exports import WRITERS
from foldlens.analysis.records import Annotation
from foldlens.catalog import tables
from foldlens.errors import NotFound
from foldlens.mutations.records import Mutations, Variants
from foldlens.proteins.uploads import Upload
from foldlens.proteins.variants import parse_variant
from foldlens.provenance import SCORER_MAX_LENGTH, shown_source
from foldlens.records import Text
from foldlens.server.context import Queue
from foldlens.server.jobs import Accepted, Intake, JobState, report_on

MAX_RECORDS = 50

router = APIRouter(prefix="/api")


class VariantRequest(Upload):
    variants: Annotated[list[Text], Field(min_length=1, max_length=20)]
    """Each such as `G12D`, or `G12D:Q61L` for both at once."""


@router.post("/submissions", status_code=202)
def submit(request: Upload, desk: Intake) -> Accepted:
    if reading := request.preview(MAX_RECORDS):
        reading.within(desk.atlas.model.name, desk.atlas.model.max_length).required()
    several = reading is not None and len(reading.proteins) > 1
    queue: tables.Queue = "batches" if several else "submissions"
    return desk.accept("annotate", request.model_dump(), queue=queue, reuse=reading is not None)


@router.get("/submissions/{submission}/files/{name}", response_class=Response)
def download(submission: str, name: str, jobs: Queue) -> Response:
    """`name` is a protein's id, with the extension cif, tsv, gff3, mvsj, pml or cxc."""
    stem, _, extension = name.rpartition(".")
    stored = jobs.get(submission, "annotate").result
    result = Annotation.model_validate_json(stored) if stored else None
    protein = next((one for one in result.proteins if one.id == stem), None) if result else None
    if not (result and protein and extension in WRITERS):
        raise NotFound(f"This submission has no file {name}.")
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return Response(WRITERS[extension](result, protein), media_type="text/plain", headers=headers)


@router.post("/mutations", status_code=202)
def score_mutations(request: Upload, desk: Intake) -> Accepted:
    scorer = shown_source(desk.atlas.manifest.scorer)
    if reading := request.preview(1):
        reading.only(scorer, SCORER_MAX_LENGTH)
    accepted = desk.accept("mutations", request.model_dump(), queue="batches", reuse=reading is not None)
    return accepted.model_copy(update={"model": scorer})


@router.post("/variants", status_code=202)
def compare_variants(request: VariantRequest, desk: Intake) -> Accepted:
    if reading := request.preview(1):
        protein = reading.only(desk.atlas.model.name, desk.atlas.model.max_length)
        for variant in request.variants:
            parse_variant(variant, protein.sequence)
    queue: tables.Queue = "batches" if len(request.variants) > 1 else "submissions"
    return desk.accept("variants", request.model_dump(), queue=queue, reuse=reading is not None)


report_on(router, "/submissions", "annotate", JobState[Annotation])
report_on(router, "/mutations", "mutations", JobState[Mutations])
report_on(router, "/variants", "variants", JobState[Variants])

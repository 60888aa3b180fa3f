"""Routes that accept a protein, to annotate or to mutate, and report on its job."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from foldlens.api.context import ChosenAtlas, Queue
from foldlens.api.jobs import Accepted, JobState, accept
from foldlens.errors import NotFound
from foldlens.proteins.uploads import Text, Upload
from foldlens.proteins.variants import parse_variant
from foldlens.results.annotation import Annotation
from foldlens.results.files import WRITERS
from foldlens.results.mutations import MAX_LENGTH, Mutations, Variants

MAX_RECORDS = 50

router = APIRouter(prefix="/api")


class VariantRequest(Upload):
    variants: Annotated[list[Text], Field(min_length=1, max_length=20)]
    """Each such as `G12D`, or `G12D:Q61L` for both at once."""


@router.post("/submissions", status_code=202)
def submit(request: Upload, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    if reading := request.preview(MAX_RECORDS):
        reading.within(atlas.model.name, atlas.model.max_length).required()
    return accept(jobs, atlas, "annotate", request.model_dump(), reuse=reading is not None)


@router.get("/submissions/{submission}")
def get_submission(submission: str, jobs: Queue) -> JobState[Annotation]:
    return JobState[Annotation].model_validate(jobs.get(submission, "annotate"), from_attributes=True)


@router.get("/submissions/{submission}/files/{name}", response_class=Response)
def download(submission: str, name: str, jobs: Queue) -> Response:
    """`name` is a protein's id, with the extension cif, tsv, gff3, mvsj, pml or cxc."""
    (stem, _, extension), result = name.rpartition("."), get_submission(submission, jobs).result
    protein = next((one for one in result.proteins if one.id == stem), None) if result else None
    if not (result and protein and extension in WRITERS):
        raise NotFound(f"This submission has no file {name}.")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(WRITERS[extension](result, protein), media_type="text/plain", headers=headers)


@router.post("/mutations", status_code=202)
def score_mutations(request: Upload, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    if reading := request.preview(1):
        reading.only(atlas.manifest.scorer, MAX_LENGTH)
    accepted = accept(jobs, atlas, "mutations", request.model_dump(), reuse=reading is not None)
    return accepted.model_copy(update={"model": atlas.manifest.scorer})


@router.get("/mutations/{job}")
def get_mutations(job: str, jobs: Queue) -> JobState[Mutations]:
    return JobState[Mutations].model_validate(jobs.get(job, "mutations"), from_attributes=True)


@router.post("/variants", status_code=202)
def compare_variants(request: VariantRequest, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    if reading := request.preview(1):
        protein = reading.only(atlas.model.name, atlas.model.max_length)
        for variant in request.variants:
            parse_variant(variant, protein.sequence)
    return accept(jobs, atlas, "variants", request.model_dump(), reuse=reading is not None)


@router.get("/variants/{job}")
def get_variants(job: str, jobs: Queue) -> JobState[Variants]:
    return JobState[Variants].model_validate(jobs.get(job, "variants"), from_attributes=True)

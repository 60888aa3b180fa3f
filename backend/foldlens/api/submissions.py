"""Routes that accept a sequence and report on its job."""

from fastapi import APIRouter

from foldlens.api.context import ChosenAtlas, Queue
from foldlens.api.jobs import Accepted, Body, JobState, Text, accept
from foldlens.proteins.reading import read_contents
from foldlens.results.annotation import Annotation

MAX_RECORDS = 50

router = APIRouter(prefix="/api/submissions")


class Request(Body):
    input: Text
    """A sequence, or the contents of a FASTA, UniProt, PDB or mmCIF file. Never a path."""
    chain: Text | None = None
    force_protein: bool = False


@router.post("", status_code=202)
def submit(request: Request, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    reading = read_contents(
        request.input, chain=request.chain, force_protein=request.force_protein, max_records=MAX_RECORDS
    )
    reading.within(atlas.model.name, atlas.model.max_length).required()
    return accept(jobs, atlas, "annotate", request.model_dump())


@router.get("/{submission}")
def get_submission(submission: str, jobs: Queue) -> JobState[Annotation]:
    return JobState[Annotation].model_validate(jobs.get(submission, "annotate"), from_attributes=True)

"""Routes that accept a sequence and report on its job."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from foldlens.api.context import ChosenAtlas, Queue
from foldlens.proteins.reading import read_contents
from foldlens.results.annotation import Annotation
from foldlens.results.provenance import Record

MAX_RECORDS = 50

router = APIRouter(prefix="/api/submissions")


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    input: str
    """A sequence, or the contents of a FASTA, UniProt, PDB or mmCIF file. Never a path."""
    chain: str | None = None
    force_protein: bool = False


class Accepted(Record):
    id: str
    model: str


class Submission(Record):
    id: str
    atlas: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    progress: float
    error: str | None
    result: Annotation | None


@router.post("", status_code=202)
def submit(request: Request, atlas: ChosenAtlas, jobs: Queue) -> Accepted:
    text = request.input.encode(errors="replace").decode()  # JSON can carry half of a surrogate pair; a reply cannot.
    reading = read_contents(text, chain=request.chain, force_protein=request.force_protein, max_records=MAX_RECORDS)
    reading.within(atlas.model.name, atlas.model.max_length).required()
    arguments = {"contents": text, "chain": request.chain, "force_protein": request.force_protein}
    return Accepted(id=jobs.submit("annotate", atlas.manifest.key, arguments), model=atlas.model.name)


@router.get("/{submission}")
def get_submission(submission: str, jobs: Queue) -> Submission:
    return Submission.model_validate(jobs.get(submission), from_attributes=True)

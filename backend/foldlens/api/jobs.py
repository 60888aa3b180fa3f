"""What every job's routes share."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, ConfigDict

from foldlens.api.context import Queue
from foldlens.atlas.reader import Atlas
from foldlens.catalog.jobs import Jobs
from foldlens.results.provenance import Record

router = APIRouter(prefix="/api/jobs")

Result = TypeVar("Result")
# JSON can carry half of a surrogate pair; a reply cannot.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Accepted(Record):
    id: str
    model: str


class JobState(Record, Generic[Result]):
    id: str
    atlas: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    progress: float
    error: str | None
    result: Result | None


def accept(jobs: Jobs, atlas: Atlas, task: str, arguments: dict[str, Any], subject: str | None = None) -> Accepted:
    """A job that has been done before, on the same atlas with the same labels, is done at once."""
    context = [atlas.manifest.model_dump(mode="json"), atlas.edits()]
    return Accepted(id=jobs.submit(task, atlas.manifest.key, arguments, context, subject), model=atlas.model.name)


@router.post("/{job}/cancel", status_code=204)
def cancel(job: str, jobs: Queue) -> None:
    """A job that has already ended stays as it is."""
    jobs.cancel(job)

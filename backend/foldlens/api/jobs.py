"""What every job's routes share."""

import time
from typing import Any, Generic, Literal, TypeVar

from fastapi import APIRouter

from foldlens.api.context import Queue
from foldlens.atlas.reader import Atlas
from foldlens.catalog.jobs import Jobs
from foldlens.results.provenance import Record

router = APIRouter(prefix="/api/jobs")

Result = TypeVar("Result")


class Accepted(Record):
    id: str
    model: str


class JobState(Record, Generic[Result]):
    id: str
    atlas: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    progress: float
    seconds_left: float | None
    """An estimate, from the pace of the stage so far."""
    error: str | None
    result: Result | None


def accept(
    jobs: Jobs, atlas: Atlas, task: str, arguments: dict[str, Any], subject: str | None = None, *, reuse: bool = True
) -> Accepted:
    """A job that has been done before, on the same atlas with the same labels, is done at once."""
    context = [atlas.manifest.model_dump(mode="json"), atlas.edits(), None if reuse else time.time()]
    return Accepted(id=jobs.submit(task, atlas.manifest.key, arguments, context, subject), model=atlas.model.name)


@router.post("/{job}/cancel", status_code=204)
def cancel(job: str, jobs: Queue) -> None:
    """A job that has already ended stays as it is."""
    jobs.cancel(job)

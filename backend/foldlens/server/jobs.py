"""What every job's routes share."""

import asyncio
import time
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool

from foldlens.catalog import tables
from foldlens.catalog.jobs import Jobs, Order
from foldlens.records import Record
from foldlens.server.context import ChosenAtlas, Queue, ServedAtlases
from foldlens.server.guards import Owner
from foldlens.server.served import Served

router = APIRouter(prefix="/api/jobs")

Result = TypeVar("Result")

_PRIVATE = {"Cache-Control": "no-store"}


class Accepted(Record):
    id: str
    model: str


class JobProgress(Record):
    id: str
    atlas: str
    """The key of its atlas, or of the one that this has grown into."""
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    ahead: int | None
    """While it is queued, how many waiting jobs will start before it."""
    workers: int | None
    """While it is queued, how many are running for its atlas."""
    stage: str
    progress: float
    seconds_left: float | None
    """An estimate, from the pace of the stage so far."""
    error: str | None


class JobState(JobProgress, Generic[Result]):
    result: Result | None


class JobSubmitter:
    """Takes one client's job for one atlas."""

    def __init__(
        self,
        atlas: ChosenAtlas,
        jobs: Queue,
        owner: Owner,
        parent: Annotated[str | None, Query(description="A job to be deleted with.")] = None,
    ) -> None:
        self.atlas = atlas
        self._jobs = jobs
        self._owner = owner
        self._parent = parent

    def accept(
        self,
        task: str,
        arguments: dict[str, Any],
        *,
        queue: tables.Queue = "submissions",
        subject: str | None = None,
        public: bool = False,
        reuse: bool = True,
    ) -> Accepted:
        """A job that was done before, with the same labels, is done at once. Any client may reuse a `public` one."""
        manifest = self.atlas.manifest
        context = [manifest.model_dump(mode="json"), self.atlas.features.edited_labels()] if reuse else None
        owner = "" if public else self._owner
        order = Order(task, manifest.key, arguments, queue, context, owner, self._parent, subject, client=self._owner)
        return Accepted(id=self._jobs.submit(order), model=self.atlas.model.name)


Intake = Annotated[JobSubmitter, Depends()]


def _progress(served: Served, jobs: Jobs, job: tables.Job) -> JobProgress:
    queued = job.status == "queued"
    return JobProgress(
        **{name: getattr(job, name) for name in ("id", "status", "stage", "progress", "seconds_left")},
        atlas=served.current_key(job.atlas),
        error=job.error and served.without_paths(job.error),
        ahead=jobs.ahead_of(job) if queued else None,
        workers=jobs.workers(job.queue).get(job.atlas, 0) if queued else None,
    )


async def _linger(
    job: str,
    jobs: Queue,
    wait: Annotated[float, Query(ge=0, le=30, description="Seconds to hold the reply, until the job ends.")] = 0,
) -> None:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < wait and await run_in_threadpool(jobs.is_pending, job):
        await asyncio.sleep(0.02 + waited / 100)


def report_on(routes: APIRouter, path: str, task: str, state: type[JobState[Any]]) -> None:
    """Add the route that gives a job's state. A result of this version goes out as it was stored, unparsed."""

    @routes.get(f"{path}/{{job}}", response_model=state, name=f"get_{task}", dependencies=[Depends(_linger)])
    def get(job: str, served: ServedAtlases, jobs: Queue) -> Response:
        found = jobs.get(job, task)
        text = f'{_progress(served, jobs, found).model_dump_json()[:-1]},"result":{found.result or "null"}}}'
        if found.result and found.version != jobs.version:
            # Another version's result may lack today's fields, or hold a model's path.
            text = state.model_validate_json(text).model_dump_json()
        return Response(text, media_type="application/json", headers=_PRIVATE)


@router.get("/{job}")
def get_progress(job: str, served: ServedAtlases, jobs: Queue, response: Response) -> JobProgress:
    """Of a job of any kind, without its result."""
    response.headers.update(_PRIVATE)
    return _progress(served, jobs, jobs.get(job))


@router.post("/{job}/cancel", status_code=204)
def cancel(job: str, jobs: Queue) -> None:
    """A job that has already ended stays as it is."""
    jobs.cancel(job)


@router.delete("/{job}", status_code=204)
def delete(job: str, jobs: Queue) -> None:
    """Remove a job's input and result, and those of all the jobs that descend from it by `parent`."""
    jobs.delete([jobs.get(job).id])

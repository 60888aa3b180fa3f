"""Routes for jobs: a POST and a GET for each kind in `jobs.kinds`, and those that take a job of any kind."""

import asyncio
import time
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import APIRouter, Depends, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import from_json, to_json

from foldlens.catalog.tables import Job
from foldlens.jobs.declaration import JobKind
from foldlens.jobs.kinds import KINDS
from foldlens.jobs.queue import Jobs, NewJob
from foldlens.records import Record
from foldlens.server.dependencies import ChosenAtlas, JobQueue, Served
from foldlens.server.guards import Owner
from foldlens.server.served_atlases import ServedAtlases

router = APIRouter(prefix="/api")

Result = TypeVar("Result")

NO_STORE = {"Cache-Control": "no-store"}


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


def _progress(served: ServedAtlases, jobs: Jobs, job: Job) -> JobProgress:
    queued = job.status == "queued"
    return JobProgress(
        **{name: getattr(job, name) for name in ("id", "status", "stage", "progress", "seconds_left")},
        atlas=served.current_key(job.atlas),
        error=job.error and served.without_paths(job.error),
        ahead=jobs.ahead_of(job) if queued else None,
        workers=jobs.workers(job.queue).get(job.atlas, 0) if queued else None,
    )


async def _wait_for_end(
    job: str,
    jobs: JobQueue,
    wait: Annotated[float, Query(ge=0, le=30, description="Seconds to hold the reply, until the job ends.")] = 0,
) -> None:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < wait and await run_in_threadpool(jobs.is_pending, job):
        await asyncio.sleep(0.02 + waited / 100)


def _add_post(kind: JobKind[Any, Any, Any]) -> None:
    @router.post(f"/{kind.route}", status_code=202, name=kind.operation or kind.task)
    def submit(
        request: kind.request,  # type: ignore[name-defined]  # FastAPI reads the body's model from this annotation.
        atlas: ChosenAtlas,
        jobs: JobQueue,
        client: Owner,
        parent: Annotated[str | None, Query(description="A job to be deleted with.")] = None,
    ) -> Accepted:
        checked = kind.check(atlas, request)
        # A result holds labels, so an earlier one is reused only while nobody has edited them.
        context = [atlas.manifest.model_dump(mode="json"), atlas.features.edited_labels()] if checked.reusable else None
        job = NewJob(
            task=kind.task,
            atlas=atlas.manifest.key,
            arguments=checked.arguments,
            queue="batches" if checked.is_batch else kind.queue,
            context=context,
            owner="" if checked.public else client,
            parent=parent,
            subject=checked.subject,
            client=client,
        )
        return Accepted(id=jobs.submit(job), model=checked.model or atlas.model.name)


def _add_get(kind: JobKind[Any, Any, Any]) -> None:
    @router.get(
        f"/{kind.route}/{{job}}",
        response_model=JobState[kind.result],  # type: ignore[name-defined]
        name=f"get_{kind.task}",
        dependencies=[Depends(_wait_for_end)],
    )
    def get_state(job: str, served: Served, jobs: JobQueue) -> Response:
        found = jobs.get(job, kind.task)
        if found.result is None:
            result = None
        elif found.version == jobs.version:
            result = from_json(found.result)  # It was validated when it was made, and may be many megabytes.
        else:
            # Another version's result may lack today's fields, or hold a model's path.
            result = kind.result.model_validate_json(found.result)
        state = dict(_progress(served, jobs, found), result=result)
        return Response(to_json(state), media_type="application/json", headers=NO_STORE)


@router.get("/jobs/{job}")
def get_progress(job: str, served: Served, jobs: JobQueue, response: Response) -> JobProgress:
    """Of a job of any kind, without its result."""
    response.headers.update(NO_STORE)
    return _progress(served, jobs, jobs.get(job))


@router.post("/jobs/{job}/cancel", status_code=204)
def cancel(job: str, jobs: JobQueue) -> None:
    """A job that has already ended stays as it is."""
    jobs.cancel(job)


@router.post("/jobs/{job}/restart", status_code=204)
def restart(job: str, served: Served, jobs: JobQueue, _: Owner) -> None:
    """Queue a cancelled or failed job again, under the same id. Any other job stays as it is."""
    found = jobs.get(job)
    jobs.restart(found, served.current_key(found.atlas))


@router.delete("/jobs/{job}", status_code=204)
def delete(job: str, jobs: JobQueue) -> None:
    """Remove a job's input and result, and those of all the jobs that descend from it by `parent`."""
    jobs.delete([jobs.get(job).id])


for _kind in KINDS.values():
    _add_post(_kind)
    _add_get(_kind)

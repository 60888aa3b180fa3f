"""What an operator watches: health, readiness and metrics."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, generate_latest

from foldlens.catalog.database import try_writing
from foldlens.catalog.tables import CLIENT_QUEUES
from foldlens.records import Record
from foldlens.server.dependencies import Atlases, ChosenAtlas, JobQueue

router = APIRouter(prefix="/api")

_JOBS = Gauge("foldlens_jobs", "Jobs in the catalog", ["queue", "status"])
_WORKERS = Gauge("foldlens_workers", "Live workers", ["atlas", "queue"])


class Health(Record):
    status: Literal["ok"]
    model: str


class Readiness(Record):
    workers: dict[str, int]
    """For each atlas, those that take submissions."""


@router.get("/health")
async def health(atlas: ChosenAtlas) -> Health:
    """The server is up, and can be browsed."""
    return Health(status="ok", model=atlas.model.name)


def _workers(atlases: Atlases, jobs: JobQueue) -> dict[tuple[str, str], int]:
    """By atlas and queue."""
    live = {queue: jobs.workers(queue) for queue in CLIENT_QUEUES}
    return {(name, queue): live[queue].get(atlas.manifest.key, 0) for name, atlas in atlases.items() for queue in live}


@router.get("/ready")
def ready(atlases: Atlases, jobs: JobQueue) -> Readiness:
    """The catalog takes writes, and each atlas has a worker on both its queues. Otherwise 503, with the cause."""
    try:
        try_writing(jobs.engine)
    except OSError as error:
        raise HTTPException(503, f"The server cannot write to its home folder: {error.strerror}.") from error
    workers = _workers(atlases, jobs)
    if idle := [f"the {queue} of {name}" for (name, queue), count in workers.items() if not count]:
        raise HTTPException(503, f"No worker is running for {', '.join(idle)}.")
    return Readiness(workers={name: workers[name, "submissions"] for name in atlases})


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(atlases: Atlases, jobs: JobQueue) -> Response:
    """For Prometheus."""
    counts = jobs.counts()
    _JOBS.clear()
    for labels, count in counts.items():
        _JOBS.labels(*labels).set(count)
    for served, count in _workers(atlases, jobs).items():
        _WORKERS.labels(*served).set(count)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

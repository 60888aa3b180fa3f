"""What an operator watches: health, readiness, metrics, and a line of log for each request."""

import time
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldlens.catalog import tables
from foldlens.catalog.database import try_writing
from foldlens.logs import log, log_failure
from foldlens.records import Record
from foldlens.server.context import Atlases, ChosenAtlas, Queue

router = APIRouter(prefix="/api")

_REQUESTS = Histogram("foldlens_request_seconds", "Time to answer a request", ["method", "route", "status"])
_JOBS = Gauge("foldlens_jobs", "Jobs in the catalog", ["queue", "status"])
_WORKERS = Gauge("foldlens_workers", "Live workers", ["atlas", "queue"])
_SERVED: tuple[tables.Queue, ...] = ("submissions", "batches")


class Health(Record):
    status: Literal["ok"]
    model: str


class Readiness(Record):
    workers: dict[str, int]
    """For each atlas, those that take submissions."""


class Observer:
    """Records a request by its route's pattern, never its address: a job's address is the key to it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start = time.perf_counter()
        status = None

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            log_failure("A request failed", error)
            if status is None:
                await Response('{"detail":"The server failed."}', 500, media_type="application/json")(
                    scope, receive, noting
                )
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in ("GET", "POST", "DELETE") else "other"
        seconds = time.perf_counter() - start
        _REQUESTS.labels(method, route, status).observe(seconds)
        log.info("request", extra={"method": method, "route": route, "status": status, "seconds": round(seconds, 4)})


@router.get("/health")
async def health(atlas: ChosenAtlas) -> Health:
    """The server is up, and can be browsed."""
    return Health(status="ok", model=atlas.model.name)


def _workers(atlases: Atlases, jobs: Queue) -> dict[tuple[str, str], int]:
    """By atlas and queue."""
    live = {queue: jobs.workers(queue) for queue in _SERVED}
    return {(name, queue): live[queue].get(atlas.manifest.key, 0) for name, atlas in atlases.items() for queue in live}


@router.get("/ready")
def ready(atlases: Atlases, jobs: Queue) -> Readiness:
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
def metrics(atlases: Atlases, jobs: Queue) -> Response:
    """For Prometheus."""
    counts = jobs.counts()
    _JOBS.clear()
    for labels, count in counts.items():
        _JOBS.labels(*labels).set(count)
    for served, count in _workers(atlases, jobs).items():
        _WORKERS.labels(*served).set(count)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

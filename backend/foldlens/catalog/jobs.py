"""The job queue. The catalog is the record: a worker holds a job only while it keeps its heartbeat fresh."""

import hashlib
import json
import secrets
import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Engine, and_, func, or_, select, update
from sqlalchemy.orm import sessionmaker

from foldlens.catalog.tables import Job
from foldlens.errors import NotFound, Refusal
from foldlens.results.provenance import installed_version

LEASE_SECONDS = 20.0
MAX_ATTEMPTS = 3
MAX_WAITING = 200


class QueueFull(Refusal):
    pass


class Stopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


class Jobs:
    def __init__(self, engine: Engine, workers: object = None) -> None:
        """`workers` describes how they compute, so that no result is reused from workers that compute otherwise."""
        self.engine, self._workers = engine, [installed_version(), workers]
        self._sessions = sessionmaker(engine, expire_on_commit=False)

    def submit(
        self, task: str, atlas: str, arguments: dict[str, Any], context: object = None, subject: str | None = None
    ) -> str:
        """Returns the job's id, which cannot be guessed. `context` is whatever else its result depends on."""
        job = Job(
            id=secrets.token_hex(16), task=task, atlas=atlas, status="queued", created=time.time(), arguments=arguments
        )
        inputs = json.dumps([self._workers, task, atlas, arguments, context, subject], sort_keys=True)
        job.digest = hashlib.sha256(inputs.encode()).hexdigest()
        with self._sessions.begin() as session:
            waiting = session.scalars(select(func.count()).where(Job.status == "queued", Job.atlas == atlas)).one()
            if result := session.scalar(select(Job.result).filter_by(digest=job.digest, status="done").limit(1)):
                job.status, job.progress, job.result = "done", 1.0, result
            elif waiting < MAX_WAITING:
                job.subject = subject
            else:
                raise QueueFull(f"{MAX_WAITING} jobs are already waiting: try again later.")
            session.add(job)
        return job.id

    def get(self, job_id: str, task: str | None = None) -> Job:
        with self._sessions() as session:
            if (job := session.get(Job, job_id)) is None or task not in (None, job.task):
                raise NotFound("There is no such job.")
            return job

    def results_on(self, atlas: str, subject: str) -> list[dict[str, Any]]:
        """The newest few."""
        query = select(Job.result).filter_by(atlas=atlas, subject=subject, status="done")
        with self._sessions() as session:
            return [result for result in session.scalars(query.order_by(Job.created.desc()).limit(20)) if result]

    def cancel(self, job_id: str) -> None:
        unfinished = Job.id == self.get(job_id).id, Job.status.in_(["queued", "running"])
        with self._sessions.begin() as session:
            session.execute(update(Job).where(*unfinished).values(status="cancelled", stage="", seconds_left=None))

    def claim(self, atlases: Collection[str]) -> Job | None:
        """Take the oldest job that is waiting, or whose worker has gone silent."""
        now = time.time()
        abandoned = and_(Job.status == "running", Job.heartbeat < now - LEASE_SECONDS)
        free = and_(Job.atlas.in_(atlases), or_(Job.status == "queued", abandoned))
        with self._sessions.begin() as session:
            if (oldest := session.scalar(select(Job.id).where(free).order_by(Job.created).limit(1))) is None:
                return None
            taken = {"status": "running", "heartbeat": now, "attempts": Job.attempts + 1}
            job = session.scalar(update(Job).where(Job.id == oldest, free).values(taken).returning(Job))
        if job is not None and job.attempts > MAX_ATTEMPTS:
            self.fail(job, f"The worker stopped {MAX_ATTEMPTS} times while on this job, perhaps for lack of memory.")
            return None
        return job

    def _update(self, job: Job, **values: Any) -> bool:
        """Does nothing, and returns false, if the job has ended or another worker has taken it over."""
        held = (Job.id == job.id, Job.status == "running", Job.attempts == job.attempts)
        with self._sessions.begin() as session:
            changed = update(Job).where(*held).values(heartbeat=time.time(), **values).returning(Job.id)
            return session.scalar(changed) is not None

    def beat(self, job: Job) -> None:
        self._update(job)

    def report(self, job: Job, stage: str, progress: float, seconds_left: float | None = None) -> None:
        if not self._update(job, stage=stage, progress=progress, seconds_left=seconds_left):
            raise Stopped

    def finish(self, job: Job, result: dict[str, Any]) -> None:
        self._update(job, status="done", stage="", seconds_left=None, progress=1.0, result=result)

    def fail(self, job: Job, cause: str) -> None:
        self._update(job, status="failed", stage="", seconds_left=None, error=cause)

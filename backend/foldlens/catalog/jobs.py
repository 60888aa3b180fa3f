"""The job queue. The catalog is the record: a worker holds a job only while it keeps its heartbeat fresh."""

import secrets
import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import Engine, and_, func, or_, select, update
from sqlalchemy.orm import sessionmaker

from foldlens.catalog.tables import Job
from foldlens.errors import NotFound, Refusal

LEASE_SECONDS = 20.0
MAX_ATTEMPTS = 3
MAX_WAITING = 200


class QueueFull(Refusal):
    pass


class Jobs:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._sessions = sessionmaker(engine, expire_on_commit=False)

    def submit(self, task: str, atlas: str, arguments: dict[str, Any]) -> str:
        """Returns the job's id, which cannot be guessed."""
        job = Job(
            id=secrets.token_hex(16), task=task, atlas=atlas, status="queued", created=time.time(), arguments=arguments
        )
        with self._sessions.begin() as session:
            waiting = session.scalars(select(func.count()).where(Job.status == "queued", Job.atlas == atlas)).one()
            if waiting >= MAX_WAITING:
                raise QueueFull(f"{MAX_WAITING} jobs are already waiting: try again later.")
            session.add(job)
        return job.id

    def get(self, job_id: str) -> Job:
        with self._sessions() as session:
            if (job := session.get(Job, job_id)) is None:
                raise NotFound("There is no such submission.")
            return job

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

    def _update(self, job: Job, **values: Any) -> None:
        """Does nothing if the job has ended or another worker has taken it over."""
        held = (Job.id == job.id, Job.status == "running", Job.attempts == job.attempts)
        with self._sessions.begin() as session:
            session.execute(update(Job).where(*held).values(heartbeat=time.time(), **values))

    def beat(self, job: Job) -> None:
        self._update(job)

    def report(self, job: Job, stage: str, progress: float) -> None:
        self._update(job, stage=stage, progress=progress)

    def finish(self, job: Job, result: dict[str, Any]) -> None:
        self._update(job, status="done", stage="", progress=1.0, result=result)

    def fail(self, job: Job, cause: str) -> None:
        self._update(job, status="failed", stage="", error=cause)

"""The queue as workers use it. A worker holds a job while its heartbeat is fresh, and only the holder can end it."""

import secrets
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Engine, and_, case, delete, or_, select, update
from sqlalchemy.orm import Session, sessionmaker

from foldlens.catalog.database import clock
from foldlens.catalog.tables import QUEUES, Job, Queue, Worker, more_urgent
from foldlens.jobs.kinds import KINDS
from foldlens.provenance import installed_version
from foldlens.settings import LEASE_SECONDS

MAX_ATTEMPTS = 3
_SILENT_WORKER_SECONDS = 3600  # After this long, a dead worker's row is deleted.


class Stopped(Exception):
    """The job was cancelled, or another worker has taken it over."""


class Leases:
    def __init__(
        self,
        engine: Engine,
        atlases: Collection[str],
        queues: Collection[Queue] = QUEUES,
        options_hash: str = "",
        seconds: float = LEASE_SECONDS,
    ) -> None:
        """`options_hash` stands for how this worker computes, so that no result is reused from one that differs."""
        self._atlases = list(atlases)
        self._queues = list(queues)
        self._options_hash = options_hash
        self._name = secrets.token_hex(16)
        self.seconds = seconds
        self._version = installed_version()
        self._sessions = sessionmaker(engine, expire_on_commit=False)
        self._now = clock(engine)

    def announce(self) -> None:
        """Say that this worker is alive, and clear away what has expired."""
        with self._sessions.begin() as session:
            long_silent = Worker.heartbeat < self._now - _SILENT_WORKER_SECONDS
            session.execute(delete(Worker).where(or_(Worker.id == self._name, long_silent)))
            queues = " ".join(self._queues)
            session.add_all(
                Worker(id=self._name, atlas=atlas, options_hash=self._options_hash, queues=queues, heartbeat=self._now)
                for atlas in self._atlases
            )
            self._delete_expired(session)

    def _delete_expired(self, session: Session) -> None:
        # A job that is a parent stays, or its descendants could not be deleted with its own parent.
        childless = Job.id.not_in(select(Job.parent).where(Job.parent.is_not(None)))
        for kind in KINDS.values():
            if kind.kept_seconds is not None:
                expired = Job.created < self._now - kind.kept_seconds
                session.execute(delete(Job).where(Job.status == "done", Job.task == kind.task, expired, childless))

    def _free(self) -> ColumnElement[bool]:
        abandoned = and_(Job.status == "running", Job.heartbeat < self._now - self.seconds)
        return and_(Job.atlas.in_(self._atlases), Job.queue.in_(self._queues), or_(Job.status == "queued", abandoned))

    def waiting(self) -> list[Queue]:
        """The queues that have a job for this worker."""
        with self._sessions() as session:
            return list(session.scalars(select(Job.queue).where(self._free()).distinct()))

    def claim(self, before: Queue | None = None) -> Job | None:
        """Take the most urgent job that is waiting, or whose worker has gone silent.

        With `before`, only from more urgent queues; and only a first attempt, since a job that has killed one worker
        must not take down the one that it interrupts.
        """
        free = self._free()
        if before:
            free = and_(free, Job.queue.in_(more_urgent(before)), Job.attempts == 0)
        urgency = case({queue: place for place, queue in enumerate(QUEUES)}, value=Job.queue)
        taken = {
            "status": "running",
            "heartbeat": self._now,
            "attempts": Job.attempts + 1,
            "options_hash": self._options_hash,
        }
        while True:
            with self._sessions.begin() as session:
                first = session.scalar(select(Job.id).where(free).order_by(urgency, Job.created).limit(1))
                if first is None:
                    return None
                job: Job | None = session.scalar(update(Job).where(Job.id == first, free).values(taken).returning(Job))
            if job and job.attempts <= MAX_ATTEMPTS:
                return job
            if job:
                self.fail(job, f"The worker stopped {MAX_ATTEMPTS} times on this job, perhaps for lack of memory.")

    def _update(self, job: Job, **values: Any) -> bool:
        """Does nothing, and returns false, if the job has ended or another worker has taken it over."""
        held = (Job.id == job.id, Job.status == "running", Job.attempts == job.attempts)
        with self._sessions.begin() as session:
            changed = update(Job).where(*held).values(heartbeat=self._now, **values).returning(Job.id)
            return session.scalar(changed, execution_options={"synchronize_session": False}) is not None

    def beat(self, job: Job) -> None:
        self._update(job)

    def report(self, job: Job, stage: str, progress: float, seconds_left: float | None = None) -> None:
        if not self._update(job, stage=stage, progress=progress, seconds_left=seconds_left):
            raise Stopped

    def finish(self, job: Job, result: str) -> bool:
        return self._update(
            job, status="done", stage="", seconds_left=None, progress=1.0, result=result, version=self._version
        )

    def fail(self, job: Job, cause: str) -> bool:
        storable = cause.replace("\0", " ").encode(errors="replace").decode()
        return self._update(job, status="failed", stage="", seconds_left=None, error=storable)

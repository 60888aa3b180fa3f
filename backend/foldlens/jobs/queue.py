"""The queue as the server and a build use it: submit a job, follow it, cancel it. `leases` is the workers' side."""

import hashlib
import json
import re
import secrets
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Engine, delete, func, or_, select, update
from sqlalchemy.orm import Session, defer, sessionmaker

from foldlens.catalog.database import clock, exclusive, open_catalog
from foldlens.catalog.tables import UNFINISHED, Job, Queue, Worker, more_urgent
from foldlens.errors import NotFound, Refusal
from foldlens.jobs.broker import open_broker
from foldlens.provenance import installed_version
from foldlens.settings import LEASE_SECONDS, Settings

MAX_WAITING = 200
STOPPED = ("cancelled", "failed")
"""The statuses of a job that has ended with no result."""
_LISTED_RESULTS = 20


class QueueFull(Refusal):
    pass


class NewJob(NamedTuple):
    task: str
    atlas: str
    arguments: BaseModel
    queue: Queue = "submissions"
    context: object = None
    """Whatever else its result depends on. With None, no other job's result will do."""
    owner: str = ""
    """Only the same owner's results are reused, or an answer's speed would tell what others had submitted."""
    parent: str | None = None
    subject: str | None = None
    client: str | None = None
    """Who asks. Their repeat of an unfinished job is given that job's id; with None, a repeat is a new job."""


def _hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _valid_id(job_id: str) -> str:
    if not re.fullmatch("[0-9a-f]{32}", job_id):
        raise NotFound("There is no such job.")
    return job_id


def _check_room(session: Session, atlas: str, queue: Queue) -> None:
    waiting = select(func.count()).select_from(Job).filter_by(status="queued", atlas=atlas, queue=queue)
    if queue != "build" and session.scalars(waiting).one() >= MAX_WAITING:
        raise QueueFull(f"{MAX_WAITING} jobs are already waiting: try again later.")


class Jobs:
    def __init__(
        self, engine: Engine, wake: Callable[[Queue], None] | None = None, lease: float = LEASE_SECONDS
    ) -> None:
        self.engine = engine
        self.version = installed_version()
        self.lease = lease
        self._wake = wake
        self._sessions = sessionmaker(engine, expire_on_commit=False)
        self._now = clock(engine)
        self._alive = Worker.heartbeat > self._now - lease

    def _earlier_result(self, session: Session, job: Job) -> Job | None:
        # A result depends on how the workers compute, which only a live one can say.
        live_options = select(Worker.options_hash).where(self._alive, Worker.atlas == job.atlas)
        same = select(Job).filter_by(digest=job.digest, status="done").where(Job.options_hash.in_(live_options))
        return session.scalar(same.limit(1)) if job.digest else None

    def submit(self, new: NewJob) -> str:
        """Returns the job's id, which cannot be guessed."""
        arguments = new.arguments.model_dump(mode="json")
        asked = new._asdict() | {"arguments": arguments}
        # Who asks, and under which parent, makes no difference to the result.
        inputs = asked | {"parent": None, "client": None}
        job = Job(
            id=secrets.token_hex(16),
            task=new.task,
            atlas=new.atlas,
            arguments=arguments,
            queue=new.queue,
            owner=new.owner,
            parent=new.parent or None,
            status="queued",
            created=self._now,
            request=None if new.client is None else _hash(*asked.values()),
            digest=None if new.context is None else _hash(self.version, *inputs.values()),
        )
        repeated = select(Job.id).where(Job.status.in_(UNFINISHED), Job.request == job.request)
        with exclusive(self.engine) as session:
            if job.parent and not session.scalar(select(Job.id).filter_by(id=_valid_id(job.parent))):
                raise NotFound("The submission that this job belongs to has been deleted.")
            if job.request and (first := session.scalar(repeated)):
                return first
            if earlier := self._earlier_result(session, job):
                job.status = "done"
                job.progress = 1.0
                job.result = earlier.result
                job.options_hash = earlier.options_hash
                job.version = earlier.version
            else:
                _check_room(session, job.atlas, job.queue)
                job.subject = new.subject
            session.add(job)
        if self._wake and job.status == "queued":
            self._wake(new.queue)
        return job.id

    def move(self, successors: Mapping[str, str]) -> None:
        """Pass unfinished jobs from each earlier key to its successor's, unless a worker still serves the earlier."""
        stranded = Job.status.in_(UNFINISHED), Job.atlas.not_in(select(Worker.atlas).where(self._alive))
        with self._sessions.begin() as session:
            for earlier in successors.keys() & set(session.scalars(select(Job.atlas).where(*stranded).distinct())):
                # Its digest describes the earlier atlas, so its result will not be reused.
                theirs = update(Job).where(*stranded, Job.atlas == earlier)
                moved = theirs.values(atlas=successors[earlier], digest=None)
                session.execute(moved, execution_options={"synchronize_session": False})

    def get(self, job_id: str, task: str | None = None) -> Job:
        """Without its arguments; and without its result, unless its `task` is named."""
        left_out = [defer(Job.arguments), *([] if task else [defer(Job.result)])]
        with self._sessions() as session:
            if (job := session.get(Job, _valid_id(job_id), options=left_out)) is None or task not in (None, job.task):
                raise NotFound("There is no such job.")
            return job

    def arguments(self, job_id: str) -> dict[str, Any]:
        with self.engine.connect() as connection:
            found: dict[str, Any] | None = connection.scalar(select(Job.arguments).filter_by(id=_valid_id(job_id)))
        if found is None:
            raise NotFound("There is no such job.")
        return found

    def is_pending(self, job_id: str) -> bool:
        with self.engine.connect() as connection:
            return connection.scalar(select(Job.status).filter_by(id=_valid_id(job_id))) in UNFINISHED

    def ahead_of(self, job: Job) -> int:
        """How many waiting jobs will start before this one."""
        before = or_(Job.queue.in_(more_urgent(job.queue)), (Job.queue == job.queue) & (Job.created < job.created))
        with self._sessions() as session:
            return session.scalars(
                select(func.count()).where(Job.status == "queued", Job.atlas == job.atlas, before)
            ).one()

    def workers(self, queue: Queue) -> dict[str, int]:
        """How many live ones take this queue's jobs, for each atlas."""
        live = select(Worker.atlas, func.count()).where(self._alive, Worker.queues.contains(queue))
        with self._sessions() as session:
            return dict(session.execute(live.group_by(Worker.atlas)).all())

    def counts(self) -> dict[tuple[str, str], int]:
        """By queue and status."""
        query = select(Job.queue, Job.status, func.count()).group_by(Job.queue, Job.status)
        with self._sessions() as session:
            return {(queue, status): count for queue, status, count in session.execute(query)}

    def ended(self, job_ids: Collection[str]) -> dict[str, str | None]:
        """Those of these jobs that have ended, each with the cause of its failure, or None if it is done."""
        query = select(Job.id, Job.status, Job.error).where(Job.id.in_(job_ids), ~Job.status.in_(UNFINISHED))
        with self._sessions() as session:
            rows = session.execute(query)
            return {name: "It was cancelled." if status == "cancelled" else error for name, status, error in rows}

    def results_on(self, atlases: Collection[str], subject: str) -> list[str]:
        """The newest results that are listed with a subject, as JSON."""
        query = select(Job.result).filter_by(subject=subject, status="done").where(Job.atlas.in_(atlases))
        with self._sessions() as session:
            return [
                result
                for result in session.scalars(query.order_by(Job.created.desc()).limit(_LISTED_RESULTS))
                if result
            ]

    def cancel(self, job_id: str) -> None:
        unfinished = Job.id == self.get(job_id).id, Job.status.in_(UNFINISHED)
        with self._sessions.begin() as session:
            session.execute(update(Job).where(*unfinished).values(status="cancelled", stage="", seconds_left=None))

    def restart(self, job: Job, atlas: str) -> None:
        """Put a cancelled or failed job at the back of its queue, on `atlas`. It keeps its id and its parent."""
        if job.status not in STOPPED:
            return
        # Labels or the atlas may have changed since its digest was taken, so its result will not be reused.
        fresh = {"status": "queued", "error": None, "progress": 0.0, "attempts": 0, "digest": None}
        stopped = update(Job).where(Job.id == job.id, Job.status.in_(STOPPED))
        with exclusive(self.engine) as session:
            _check_room(session, atlas, job.queue)
            session.execute(stopped.values(**fresh, atlas=atlas, created=self._now))
        if self._wake:
            self._wake(job.queue)

    def delete(self, job_ids: Collection[str]) -> None:
        """Delete these jobs and all their descendants. One that is running stops at its next report."""
        family = select(Job.id).where(Job.id.in_(job_ids)).cte(recursive=True, nesting=True)
        family = family.union(select(Job.id).where(Job.parent == family.c.id))
        with exclusive(self.engine) as session:
            gone = delete(Job).where(Job.id.in_(select(family.c.id)))
            session.execute(gone, execution_options={"synchronize_session": False})
        if self.engine.name == "sqlite":
            # SQLite's write-ahead log would otherwise still hold the deleted sequences.
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def open_jobs(settings: Settings) -> Jobs:
    engine = open_catalog(settings)
    broker = open_broker(settings)
    return Jobs(engine, broker.wake if broker else None, settings.lease_seconds)

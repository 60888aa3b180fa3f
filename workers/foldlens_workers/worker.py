"""Take jobs from the catalog and see each to its end. Embedded and Celery workers differ only in what wakes them."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from foldlens.catalog.database import UNAVAILABLE
from foldlens.catalog.tables import Job, Queue
from foldlens.download_progress import watching_downloads
from foldlens.errors import Refusal
from foldlens.jobs.build_unit import BUILD_TASK, BuildUnit
from foldlens.jobs.declaration import Report
from foldlens.jobs.kinds import KINDS
from foldlens.jobs.leases import Leases, Stopped
from foldlens.jobs.preparation import LOADING
from foldlens.logs import log, log_failure
from foldlens.records import Record
from foldlens_workers.builder import Builder
from foldlens_workers.heartbeat import Heartbeat

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

_STORING_SECONDS = 30


def _cause(job: Job, error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    log_failure("A job failed", error)
    if "MemoryError" in type(error).__name__ or "can't allocate memory" in str(error):
        return "The worker ran out of memory on this job. Try a shorter protein."
    if isinstance(error, OSError) and error.strerror:
        return f"The worker could not use its disk: {error.strerror}."
    if job.queue == "build":  # Only the operator sees a build's errors.
        return f"{type(error).__name__}: {error}"
    return f"The worker failed with {type(error).__name__}; the server's log has the details."


def _store_with_retries(store: Callable[[], bool]) -> bool | None:
    """Try `store` for long enough to outlast a restart of the catalog. Returns None if the catalog stayed down."""
    retrying = Retrying(
        retry=retry_if_exception_type(UNAVAILABLE),
        wait=wait_fixed(1),
        stop=stop_after_delay(_STORING_SECONDS),
        reraise=True,
    )
    try:
        return retrying(store)
    except UNAVAILABLE as error:
        log_failure("A job's end could not be stored", error)
        return None


class Worker:
    def __init__(
        self,
        leases: Leases,
        analyzers: Mapping[str, "Analyzer"],
        device: str = "auto",
        heartbeat: Heartbeat | None = None,
    ) -> None:
        """`analyzers` has one for each atlas, by its key. `device` is for builds, which load their own model."""
        self._leases = leases
        self._analyzers = analyzers
        self._heartbeat = heartbeat or Heartbeat(leases)
        self._builder = Builder(device)
        self._owner = ""

    def drain(self, before: Queue | None = None) -> None:
        """Work until no job is left, or none more urgent than `before`."""
        with suppress(*UNAVAILABLE):
            while job := self._leases.claim(before):
                with self._heartbeat.holding(job):
                    self._run(job)
        if not before:
            self._builder.release_if_ended()

    def _run_more_urgent(self, job: Job) -> None:
        # A new thread has none of torch's modes, such as no_grad, that the interrupted job has set.
        urgent = threading.Thread(target=self.drain, args=[job.queue])
        urgent.start()
        urgent.join()
        self._switch_owner(job.owner)

    def _switch_owner(self, owner: str) -> None:
        """A fold that is kept would tell the next client, by its speed, what the last one had submitted."""
        if owner != self._owner:
            for analyzer in self._analyzers.values():
                analyzer.forget()
        self._owner = owner

    def _reporter(self, job: Job) -> Report:
        starts: dict[str, float] = {}

        def report(stage: str, share: float) -> None:
            spent = time.monotonic() - starts.setdefault(stage, time.monotonic())
            seconds_left = spent * (1 - share) / share if share else None
            with suppress(*UNAVAILABLE):
                self._leases.report(job, stage, share, seconds_left)
            if job.queue != "submissions" and share < 1:
                self._run_more_urgent(job)
                starts[stage] = time.monotonic() - spent

        return report

    def _downloading(self, job: Job, size: int, share: float) -> None:
        """Unlike other reports, this runs no more urgent job, which might wait for this very download."""
        stage = f"Downloading the model, once ({size / 1e6:,.0f} MB)" if share < 1 else LOADING
        with suppress(*UNAVAILABLE, Stopped):
            self._leases.report(job, stage, share % 1)

    def _compute(self, job: Job, report: Report) -> str:
        """Returns the result, as JSON."""
        if job.task == BUILD_TASK:
            self._builder.run(BuildUnit.model_validate(job.arguments), report)
            return "{}"  # What a unit makes is a file in the atlas's folder.
        kind = KINDS[job.task]
        arguments = kind.arguments.model_validate(job.arguments)
        result: Record = kind.run(self._analyzers[job.atlas], arguments, report)
        return result.model_dump_json()

    def _run(self, job: Job) -> None:
        start = time.monotonic()
        status = "failed"
        report = self._reporter(job)
        self._switch_owner(job.owner)
        try:
            with watching_downloads(partial(self._downloading, job)):
                result = self._compute(job, report)
            stored = _store_with_retries(lambda: self._leases.finish(job, result))
            if stored is None:
                raise Refusal("The result could not be stored: the catalog was down, or its disk was full.")
            status = "done" if stored else "stopped"
        except Stopped:
            status = "stopped"
        except Exception as error:
            cause = _cause(job, error)
            _store_with_retries(lambda: self._leases.fail(job, cause))
        log.info("job", extra={"task": job.task, "status": status, "seconds": round(time.monotonic() - start, 3)})

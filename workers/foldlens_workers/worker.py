"""Take jobs from the catalog and see each to its end. Embedded and Celery workers differ only in what wakes them."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from foldlens.catalog.database import UNAVAILABLE
from foldlens.catalog.leases import Leases, Stopped
from foldlens.catalog.tables import Job, Queue
from foldlens.downloads import watching_downloads
from foldlens.errors import Refusal
from foldlens.facade import AtlasFacade
from foldlens.logs import log, log_failure
from foldlens_workers.building import Builder
from foldlens_workers.tasks import TASKS, Report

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


def _persist(store: Callable[[], bool]) -> bool | None:
    """Outlast a restart of the catalog. None if it stayed down."""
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
        atlases: Mapping[str, AtlasFacade],
        device: str = "auto",
        wake: Callable[[Queue], None] | None = None,
    ) -> None:
        self._leases = leases
        self._atlases = atlases
        self._wake = wake
        self._builder = Builder(device)
        self._owner = ""
        self._held: list[Job] = []

    def _wake_others(self) -> None:
        if self._wake:
            for queue in self._leases.waiting():
                self._wake(queue)

    def keep_alive(self, touched: str | None) -> None:
        """For a thread of its own. It also finds the jobs whose message was lost, or whose worker has died."""
        while True:
            with suppress(*UNAVAILABLE, OSError):
                for job in list(self._held):
                    self._leases.beat(job)
                self._leases.announce()
                if touched:
                    Path(touched).touch()
                if not self._held:
                    self._wake_others()
            time.sleep(self._leases.seconds / 5)

    def drain(self, before: Queue | None = None) -> None:
        """Work until no job is left, or none more urgent than `before`."""
        with suppress(*UNAVAILABLE):
            while job := self._leases.claim(before):
                self._held.append(job)
                try:
                    self._run(job)
                finally:
                    self._held.pop()
        if not before:
            self._builder.tidy()

    def _give_way(self, job: Job) -> None:
        # A new thread has none of torch's modes, such as no_grad, that the interrupted job has set.
        urgent = threading.Thread(target=self.drain, args=[job.queue])
        urgent.start()
        urgent.join()
        self._serve(job.owner)

    def _serve(self, owner: str) -> None:
        """A fold that is kept would tell the next client, by its speed, what the last one had submitted."""
        if owner != self._owner:
            for atlas in self._atlases.values():
                atlas.forget()
        self._owner = owner

    def _reporter(self, job: Job) -> Report:
        starts: dict[str, float] = {}

        def report(stage: str, share: float) -> None:
            spent = time.monotonic() - starts.setdefault(stage, time.monotonic())
            with suppress(*UNAVAILABLE):
                self._leases.report(job, stage, share, spent * (1 - share) / share if share else None)
            if job.queue != "submissions" and share < 1:
                self._give_way(job)
                starts[stage] = time.monotonic() - spent

        return report

    def _downloading(self, job: Job, size: int, share: float) -> None:
        """It gives way to no other job, which might wait for this very download."""
        stage = f"Downloading the model, once ({size / 1e6:,.0f} MB)" if share < 1 else "Loading the model"
        with suppress(*UNAVAILABLE, Stopped):
            self._leases.report(job, stage, share % 1)

    def _run(self, job: Job) -> None:
        start = time.monotonic()
        status = "failed"
        report = self._reporter(job)
        with suppress(*UNAVAILABLE):
            self._wake_others()
        self._serve(job.owner)
        try:
            with watching_downloads(partial(self._downloading, job)):
                if job.queue == "build":
                    result = self._builder.do(job.arguments, report)
                else:
                    result = TASKS[job.task](self._atlases[job.atlas], job.arguments, report).model_dump_json()
            if (stored := _persist(lambda: self._leases.finish(job, result))) is None:
                raise Refusal("The result could not be stored: the catalog was down, or its disk was full.")
            status = "done" if stored else "stopped"
        except Stopped:
            status = "stopped"
        except Exception as error:
            cause = _cause(job, error)
            _persist(lambda: self._leases.fail(job, cause))
        log.info("job", extra={"task": job.task, "status": status, "seconds": round(time.monotonic() - start, 3)})

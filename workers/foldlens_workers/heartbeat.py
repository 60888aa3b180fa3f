"""Tell the catalog that a worker is alive, and that it still holds its jobs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foldlens.catalog.database import UNAVAILABLE
from foldlens.catalog.tables import Job, Queue
from foldlens.jobs.leases import Leases


class Heartbeat:
    def __init__(self, leases: Leases, wake: Callable[[Queue], None] | None = None) -> None:
        self._leases = leases
        self._wake = wake
        self._held: list[Job] = []

    @contextmanager
    def holding(self, job: Job) -> Iterator[None]:
        """This worker is now busy, so it wakes the others for any job that is still waiting."""
        self._held.append(job)
        try:
            with suppress(*UNAVAILABLE):
                self._wake_workers()
            yield
        finally:
            self._held.pop()

    def _wake_workers(self) -> None:
        if self._wake:
            for queue in self._leases.waiting():
                self._wake(queue)

    def run_forever(self, alive_file: Path | None) -> None:
        """For a thread of its own. It also finds the jobs whose message was lost, or whose worker has died."""
        while True:
            with suppress(*UNAVAILABLE, OSError):
                for job in list(self._held):
                    self._leases.beat(job)
                self._leases.announce()
                if alive_file:
                    alive_file.touch()
                if not self._held:
                    self._wake_workers()
            time.sleep(self._leases.seconds / 5)

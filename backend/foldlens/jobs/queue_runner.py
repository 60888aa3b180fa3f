"""Run a build's stages on a lab's workers, as one job for each unit. The server never imports this: it needs torch."""

import time
from collections.abc import Mapping
from contextlib import suppress

from rich.console import Console

from foldlens.catalog.database import UNAVAILABLE
from foldlens.catalog.tables import ANY_BUILD
from foldlens.errors import Refusal
from foldlens.jobs.build_unit import BUILD_TASK, BuildUnit
from foldlens.jobs.queue import Jobs, NewJob
from foldlens.pipeline.context import BuildContext, write_context
from foldlens.pipeline.runners import OnAdvance, RunnerFactory, StageRunner
from foldlens.pipeline.stages import STAGES

_POLL_SECONDS = 0.1
_QUEUED_TOGETHER = 500


class QueueRunner:
    def __init__(self, context: BuildContext, jobs: Jobs) -> None:
        self._jobs = jobs
        self._context_file = write_context(context)
        self._queued: dict[str, int] = {}
        """The size of each unit that is in the queue, by its job's id."""

    def run(self, stage: str, units: Mapping[int, int], on_advance: OnAdvance) -> None:
        # Units are taken from the end, where the longest proteins are, so that the workers finish together.
        unqueued = list(units)
        while unqueued or self._queued:
            with suppress(*UNAVAILABLE):
                while unqueued and len(self._queued) < _QUEUED_TOGETHER:
                    number = unqueued[-1]
                    self._submit(stage, number, units[number])
                    unqueued.pop()  # Only now, so that it is tried again if the catalog was down.
                self._collect(stage, on_advance)
            time.sleep(_POLL_SECONDS)

    def _submit(self, stage: str, number: int, size: int) -> None:
        unit = BuildUnit(context_file=self._context_file, stage=stage, unit=number, size=size)
        job = self._jobs.submit(NewJob(BUILD_TASK, ANY_BUILD, unit, queue="build"))
        self._queued[job] = size

    def _collect(self, stage: str, on_advance: OnAdvance) -> None:
        ended = self._jobs.ended(self._queued)
        for cause in ended.values():
            if cause:
                raise Refusal(f"{STAGES[stage].title} failed on a worker. {cause} Repeat the command to resume.")
        if ended:
            self._jobs.delete(ended)
            on_advance(sum(self._queued.pop(job) for job in ended))

    def close(self) -> None:
        with suppress(*UNAVAILABLE):
            self._jobs.delete(self._queued)


def on_workers(jobs: Jobs, console: Console) -> RunnerFactory:
    def start(context: BuildContext, _seconds: float) -> StageRunner:
        if ANY_BUILD not in jobs.workers("build"):
            console.print("No worker is running. The build waits for `foldlens worker`.", markup=False)
        return QueueRunner(context, jobs)

    return start

"""Run a stage's units: here, in several processes, or on a lab's workers."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

import torch
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from foldlens.catalog.database import UNAVAILABLE
from foldlens.catalog.jobs import Jobs, Order
from foldlens.catalog.tables import ANY_BUILD
from foldlens.errors import Refusal
from foldlens.models.memory import available_bytes
from foldlens.models.model import FoldingModel
from foldlens.pipeline.context import BuildContext, open_context, write_orders
from foldlens.pipeline.plan import Plan
from foldlens.pipeline.stages import STAGES, do_unit

Hands = int | Jobs | None
"""Who does the work: so many processes, the workers behind a queue of jobs, or as many processes as will pay."""
Advance = Callable[[int], None]

_WORTH_STARTING = 180  # Seconds of work.
_PROCESS_BYTES = 5_000_000_000
_POLL_SECONDS = 0.1
_QUEUED_TOGETHER = 500

_workshop: BuildContext


class Crew:
    def __init__(self, plan: Plan, model: FoldingModel, progress: Progress) -> None:
        self.workshop = BuildContext(plan, model)
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def run(self, names: Iterable[str]) -> None:
        for name in names:
            stage = STAGES[name]
            sizes = stage.sizes(self.workshop)
            pending = {
                number: size
                for number, (unit, size) in enumerate(sizes.items())
                if not stage.product(self.workshop.plan, unit).exists()
            }
            total = sum(sizes.values())
            task = self._progress.add_task(stage.title, total=total, completed=total - sum(pending.values()))
            self._do(name, pending, partial(self._progress.advance, task))

    def _do(self, stage: str, sizes: Mapping[int, int], advance: Advance) -> None:
        for number in sizes:
            do_unit(self.workshop, stage, number, partial(advance, 1))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_process(orders: Path, device: str, threads: int) -> None:
    global _workshop
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    threadpool_limits(threads)
    torch.set_num_threads(threads)
    _workshop = open_context(orders, device)


def _do_in_process(stage: str, number: int) -> None:
    do_unit(_workshop, stage, number, lambda: None)


class _Processes(Crew):
    """A narrow model is too small for threads to share well."""

    def __init__(self, plan: Plan, model: FoldingModel, progress: Progress, size: int) -> None:
        super().__init__(plan, model, progress)
        arguments = write_orders(plan, model), str(model.device), max(1, torch.get_num_threads() // size)
        self._pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start_process, arguments)

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _do(self, stage: str, sizes: Mapping[int, int], advance: Advance) -> None:
        if len(sizes) == 1:
            return super()._do(stage, sizes, advance)
        try:
            futures = {self._pool.submit(_do_in_process, stage, number): size for number, size in sizes.items()}
            for future in as_completed(futures):
                future.result()
                advance(futures[future])
        except BrokenExecutor as error:
            raise Refusal("A build process died, perhaps for lack of memory. Resume with --processes 1.") from error


class _Workers(Crew):
    def __init__(self, plan: Plan, model: FoldingModel, progress: Progress, jobs: Jobs) -> None:
        super().__init__(plan, model, progress)
        self._jobs = jobs
        self._orders = str(write_orders(plan, model))
        self._queued: dict[str, int] = {}
        if ANY_BUILD not in jobs.workers("build"):
            progress.console.print("No worker is running. The build waits for `foldlens worker`.", markup=False)

    def __exit__(self, *_: object) -> None:
        with suppress(*UNAVAILABLE):
            self._jobs.delete(self._queued)

    def _do(self, stage: str, sizes: Mapping[int, int], advance: Advance) -> None:
        left = list(sizes)  # Taken from the end, where the longest proteins are, so that the workers finish together.
        while left or self._queued:
            with suppress(*UNAVAILABLE):
                while left and len(self._queued) < _QUEUED_TOGETHER:
                    arguments = {"orders": self._orders, "stage": stage, "unit": left[-1], "size": sizes[left[-1]]}
                    job = self._jobs.submit(Order("build", ANY_BUILD, arguments, "build"))
                    self._queued[job] = sizes[left.pop()]
                if ended := self._jobs.ended(self._queued):
                    if cause := next(filter(None, ended.values()), None):
                        raise Refusal(
                            f"{STAGES[stage].title} failed on a worker. {cause} Repeat the command to resume."
                        )
                    self._jobs.delete(ended)
                    advance(sum(map(self._queued.pop, ended)))
            time.sleep(_POLL_SECONDS)


def hire(plan: Plan, model: FoldingModel, progress: Progress, hands: Hands, seconds: float) -> Crew:
    if isinstance(hands, Jobs):
        return _Workers(plan, model, progress, hands)
    if not hands and model.device.type == "cpu" and model.info.architecture == "sapling" and seconds > _WORTH_STARTING:
        hands = min(torch.get_num_threads(), available_bytes(model.device) // _PROCESS_BYTES)
    return _Processes(plan, model, progress, hands) if hands and hands > 1 else Crew(plan, model, progress)

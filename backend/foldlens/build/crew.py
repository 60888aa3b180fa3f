"""Run a stage's units here, or in several processes. A narrow model is too small for threads to share well."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import torch
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from foldlens.build.plan import Plan
from foldlens.build.sampling import Advance
from foldlens.build.workshop import Workshop
from foldlens.errors import Refusal
from foldlens.models.loading import load_model
from foldlens.models.memory import available_bytes
from foldlens.models.model import FoldingModel

Unit = TypeVar("Unit")
Work = Callable[[Workshop, Unit, Advance], None]

_WORTH_STARTING = 180  # Seconds of work.
_PROCESS_BYTES = 5_000_000_000

_workshop: Workshop


def best_size(model: FoldingModel, seconds: float) -> int:
    if model.device.type != "cpu" or model.info.architecture != "sapling" or seconds < _WORTH_STARTING:
        return 1
    return max(1, min(torch.get_num_threads(), available_bytes(model.device) // _PROCESS_BYTES))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _open_workshop(plan: Plan, load: Callable[[], FoldingModel], threads: int) -> None:
    global _workshop
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    threadpool_limits(threads)
    torch.set_num_threads(threads)
    _workshop = Workshop(plan, load())


def _do(work: Work[Unit], unit: Unit) -> None:
    work(_workshop, unit, lambda: None)


class Crew:
    def __init__(self, plan: Plan, model: FoldingModel, size: int, progress: Progress) -> None:
        self.workshop, self._progress, self._pool = Workshop(plan, model), progress, None
        if size > 1:
            source, revision = model.info.source, model.info.revision
            load = partial(load_model, source, precision=model.precision, device=str(model.device), revision=revision)
            arguments = plan, load, max(1, torch.get_num_threads() // size)
            self._pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _open_workshop, arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def run(self, title: str, sizes: Mapping[Unit, int], product: Callable[[Unit], Path], work: Work[Unit]) -> None:
        """Do each unit whose product is not there yet."""
        pending = [unit for unit in sizes if not product(unit).exists()]
        total = sum(sizes.values())
        task = self._progress.add_task(title, total=total, completed=total - sum(sizes[unit] for unit in pending))
        if not self._pool:
            for unit in pending:
                work(self.workshop, unit, partial(self._progress.advance, task))
            return
        try:
            futures = {self._pool.submit(_do, work, unit): unit for unit in pending}
            for future in as_completed(futures):
                future.result()
                self._progress.advance(task, sizes[futures[future]])
        except BrokenExecutor as error:
            raise Refusal("A build process died, perhaps for lack of memory. Resume with --processes 1.") from error

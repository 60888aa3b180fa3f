"""Run a build's stages on this machine, in one process or in several. `jobs.queue_runner` uses a lab's workers."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Protocol

import torch
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from foldlens.errors import Refusal
from foldlens.models.memory import available_bytes
from foldlens.models.model import FoldingModel
from foldlens.pipeline.context import BuildContext, open_context, write_context
from foldlens.pipeline.stages import STAGES, do_unit

OnAdvance = Callable[[int], None]
"""Is told how many more steps of a stage are done."""

_SHORT_BUILD_SECONDS = 180  # A shorter build gains less from more processes than it takes to start them.
_PROCESS_BYTES = 5_000_000_000

_process_context: BuildContext
"""Set in each of a `ProcessRunner`'s processes as it starts."""


class StageRunner(Protocol):
    """Runs the unfinished units of one build stage."""

    def run(self, stage: str, units: Mapping[int, int], on_advance: OnAdvance) -> None:
        """`units` gives each unit's size in steps, by its number."""

    def close(self) -> None:
        """Abandon the units that have not started, and free what the runner holds."""


RunnerFactory = Callable[[BuildContext, float], StageRunner]
"""Starts the runner for a build that should take so many seconds."""


def run_stages(names: Iterable[str], context: BuildContext, runner: StageRunner, progress: Progress) -> None:
    for name in names:
        stage = STAGES[name]
        sizes = stage.sizes(context)
        unfinished = {
            number: size
            for number, (unit, size) in enumerate(sizes.items())
            if not stage.product(context.plan, unit).exists()
        }
        total = sum(sizes.values())
        bar = progress.add_task(stage.title, total=total, completed=total - sum(unfinished.values()))
        runner.run(name, unfinished, partial(progress.advance, bar))


class LocalRunner:
    def __init__(self, context: BuildContext) -> None:
        self._context = context

    def run(self, stage: str, units: Mapping[int, int], on_advance: OnAdvance) -> None:
        for number in units:
            do_unit(self._context, stage, number, partial(on_advance, 1))

    def close(self) -> None:
        pass


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_process(context_file: Path, device: str, threads: int) -> None:
    global _process_context
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    threadpool_limits(threads)
    torch.set_num_threads(threads)
    _process_context = open_context(context_file, device)


def _do_in_process(stage: str, number: int) -> None:
    do_unit(_process_context, stage, number, lambda: None)


class ProcessRunner:
    """Each process has its own model. That pays for a narrow one, whose operations are too small for many threads."""

    def __init__(self, context: BuildContext, processes: int) -> None:
        threads = max(1, torch.get_num_threads() // processes)
        self._local = LocalRunner(context)
        self._pool = ProcessPoolExecutor(
            processes,
            multiprocessing.get_context("spawn"),
            initializer=_start_process,
            initargs=(write_context(context), str(context.model.device), threads),
        )

    def run(self, stage: str, units: Mapping[int, int], on_advance: OnAdvance) -> None:
        if len(units) == 1:  # Here it has all the threads.
            self._local.run(stage, units, on_advance)
            return
        try:
            sizes = {self._pool.submit(_do_in_process, stage, number): size for number, size in units.items()}
            for future in as_completed(sizes):
                future.result()
                on_advance(sizes[future])
        except BrokenExecutor as error:
            raise Refusal("A build process died, perhaps for lack of memory. Resume with --processes 1.") from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _useful_processes(model: FoldingModel, seconds: float) -> int:
    if model.device.type == "cpu" and model.info.architecture == "sapling" and seconds > _SHORT_BUILD_SECONDS:
        return min(torch.get_num_threads(), available_bytes(model.device) // _PROCESS_BYTES)
    return 1


def on_this_machine(processes: int | None) -> RunnerFactory:
    """With None, as many processes as will speed the build up."""

    def start(context: BuildContext, seconds: float) -> StageRunner:
        count = processes or _useful_processes(context.model, seconds)
        return ProcessRunner(context, count) if count > 1 else LocalRunner(context)

    return start


IN_THIS_PROCESS = on_this_machine(1)

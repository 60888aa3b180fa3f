"""Processes that share out each step's crops.

A crop's operations are too small for two threads, which spend a quarter of their time waiting for each other.
"""

from collections.abc import Callable, Sequence
from multiprocessing.synchronize import Barrier
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, multiprocessing

Item = TypeVar("Item")


class WorkerGroup(NamedTuple):
    """The training processes, as seen by the one numbered `rank`. A lone process has no buffer and no barrier."""

    rank: int = 0
    size: int = 1
    buffer: Tensor | None = None
    """In shared memory, with a row for each process."""
    barrier: Barrier | None = None

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """The items that are this process's to work on."""
        return items[self.rank :: self.size]

    def wait(self) -> None:
        if self.barrier is not None:
            self.barrier.wait()

    def all_reduce(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor with its sum over all the processes."""
        if self.buffer is not None:
            sizes = [tensor.numel() for tensor in tensors]
            rows = self.buffer[:, : sum(sizes)]
            torch.cat([tensor.flatten() for tensor in tensors], out=rows[self.rank])
            self.wait()
            for tensor, total in zip(tensors, rows.sum(0).split(sizes), strict=True):
                tensor.copy_(total.view_as(tensor))
            self.wait()


def _run_worker(rank: int, work: Callable[[WorkerGroup], None], workers: WorkerGroup, threads: int) -> None:
    torch.set_num_threads(threads)
    work(workers._replace(rank=rank))


def run_workers(work: Callable[[WorkerGroup], None], size: int, values: int) -> None:
    """Call `work` in `size` processes, which may add up to `values` numbers at a time."""
    if size == 1:
        work(WorkerGroup())
        return

    buffer = torch.zeros(size, values).share_memory_()
    barrier = multiprocessing.get_context("spawn").Barrier(size)
    workers = WorkerGroup(0, size, buffer, barrier)
    threads = max(1, torch.get_num_threads() // size)
    multiprocessing.spawn(_run_worker, (work, workers, threads), size)  # type: ignore[attr-defined,no-untyped-call]

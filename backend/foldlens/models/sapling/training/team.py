"""Processes that share out each step's crops.

A crop's operations are too small for two threads, which spend a quarter of their time waiting for each other.
"""

from collections.abc import Callable, Sequence
from multiprocessing.synchronize import Barrier
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, multiprocessing

Item = TypeVar("Item")


class Team(NamedTuple):
    rank: int = 0
    size: int = 1
    shared: tuple[Tensor, Barrier] | None = None

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.size]

    def wait(self) -> None:
        if self.shared:
            self.shared[1].wait()

    def add_up(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor with its sum over the team."""
        if self.shared:
            sizes = [tensor.numel() for tensor in tensors]
            rows = self.shared[0][:, : sum(sizes)]
            torch.cat([tensor.flatten() for tensor in tensors], out=rows[self.rank])
            self.wait()
            for tensor, total in zip(tensors, rows.sum(0).split(sizes), strict=True):
                tensor.copy_(total.view_as(tensor))
            self.wait()


def _member(rank: int, work: Callable[[Team], None], team: Team, threads: int) -> None:
    torch.set_num_threads(threads)
    work(team._replace(rank=rank))


def run_team(work: Callable[[Team], None], size: int, values: int) -> None:
    """Call `work` in `size` processes, which may add up to `values` numbers at a time."""
    if size == 1:
        work(Team())
        return
    shared = torch.zeros(size, values).share_memory_(), multiprocessing.get_context("spawn").Barrier(size)
    threads = max(1, torch.get_num_threads() // size)
    multiprocessing.spawn(_member, (work, Team(0, size, shared), threads), size)  # type: ignore[attr-defined,no-untyped-call]

"""Timing contenders in turn, and printing Markdown tables."""

import time
from collections.abc import Callable, Mapping
from functools import cache

import torch

from foldlens.models.products import choose_device, choose_dtype, product

DEVICE = choose_device()
AUTO = choose_dtype("auto", DEVICE)
STRUCTURE_DRAWN = ".structure[aria-busy=false]"
"""The selector to wait for when timing a page that shows a structure."""


def elapsed_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    """The time that one call takes."""
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def best_seconds(contenders: Mapping[object, Callable[[], object]], rounds: int) -> dict[object, float]:
    """Each one's best time. They take turns, so that a slow spell of the machine falls on all."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            torch.get_device_module(DEVICE).synchronize()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def best_seconds_of(work: Callable[[], object], rounds: int) -> float:
    """The best time of one piece of work that has no contender."""
    return best_seconds({work: work}, rounds)[work]


@cache
def peak_rate(dtype: torch.dtype) -> float:
    """The best FLOP/s of a large matrix product, by either library."""
    size = 2048 if DEVICE.type == "cpu" else 8192
    matrix = torch.randn(size, size, device=DEVICE).to(dtype)
    times = best_seconds({"torch": lambda: matrix @ matrix, "ours": lambda: product(matrix, matrix)}, 6)
    return 2 * size**3 / min(times.values())


def describe_machine() -> None:
    rates = ", ".join(
        f"{dtype}: {peak_rate(dtype) / 1e9:.0f} GFLOP/s" for dtype in dict.fromkeys([torch.float32, AUTO])
    )
    print(f"{DEVICE}, {torch.get_num_threads()} threads, torch {torch.__version__}; {rates}\n")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))

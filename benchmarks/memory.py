"""Peak memory above the weights, for one block at ESMFold's widths and 512 residues, its input included."""

import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch

from benchmarks.timing import AUTO, DEVICE, header, row
from benchmarks.trunk import our_block, states, their_block

LENGTH = 512


def status_bytes(field: str, process: int | str = "self") -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1])


@torch.no_grad()
def peak_bytes(dtype: torch.dtype | None) -> int:
    """The peak memory of our block in `dtype` or, given None, of `transformers`' block."""
    theirs = their_block()
    if dtype is None:
        block = theirs
        mask = [torch.ones(1, LENGTH, device=DEVICE)]
    else:
        block = our_block(theirs, dtype)
        mask = []

    if DEVICE.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        block(*states(LENGTH), *mask)
        return torch.cuda.max_memory_allocated() - before
    Path("/proc/self/clear_refs").write_text("5")  # Restarts this process's high-water mark.
    before = status_bytes("VmRSS")
    block(*states(LENGTH), *mask)
    return status_bytes("VmHWM") - before


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        peaks = list(pool.map(peak_bytes, [None, torch.float32, AUTO]))
    header("block", "peak (MB)", "share of theirs")
    for name, peak in zip(["`transformers`, default", "ours, fp32", "ours, auto"], peaks, strict=True):
        row(name, f"{peak / 1e6:.0f}", f"{peak / peaks[0]:.2f}")

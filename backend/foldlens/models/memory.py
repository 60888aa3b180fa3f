"""Refuse work that will not fit, before it starts."""

from pathlib import Path

import psutil
import torch

from foldlens.errors import Refusal

_CGROUP = Path("/sys/fs/cgroup")


def available_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + cached
    available: int = psutil.virtual_memory().available
    # In a container or a cluster job the limit can be far below the machine's free memory.
    limit_file = _CGROUP / "memory.max"
    if limit_file.exists() and (limit := limit_file.read_text().strip()) != "max":
        usage = dict(line.split() for line in (_CGROUP / "memory.stat").read_text().splitlines())
        return min(available, int(limit) - int(usage["anon"]))
    return available


def require_memory(needed: int, device: torch.device, task: str) -> None:
    if needed > (available := available_bytes(device)):
        kind = "GPU memory" if device.type == "cuda" else "memory"
        raise Refusal(f"{task} needs {needed / 1e9:.1f} GB of {kind}, and {available / 1e9:.1f} GB is free.")

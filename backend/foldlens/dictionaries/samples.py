"""States to train on: in memory, or in 16-bit shards that are mapped and read a buffer at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from jaxtyping import Float
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from foldlens.errors import Refusal
from foldlens.files import atomic

BUFFER_VALUES = 1 << 25
"""Values shuffled together: 128 MB in fp32."""
_ROWS_PER_READ = 256  # A shard's rows are stored shuffled, so any run of them is a fair sample of it.


def write_shard(path: Path, states: Mapping[str, Float[Tensor, "rows width"]], generator: torch.Generator) -> None:
    """Each channel is centred and scaled first: raw trunk states can overflow 16 bits, or lose their detail there."""
    tensors: dict[str, Tensor] = {}
    for tap, rows in states.items():
        if not rows.isfinite().all():
            raise Refusal(f"The model's states at {tap} are not finite. Try --precision float32.")
        scale, mean = torch.std_mean(rows, dim=0, correction=0)
        scale = scale.clamp_min(1e-12)
        order = torch.randperm(len(rows), generator=generator)
        tensors[tap] = rows[order].sub_(mean).div_(scale).half()
        tensors[f"{tap}.mean"] = mean
        tensors[f"{tap}.scale"] = scale
        tensors[f"{tap}.order"] = order.int()
    with atomic(path) as partial:
        save_file(tensors, partial)


def read_shard(path: Path, tap: str) -> Float[Tensor, "rows width"]:
    """The states as they were given to `write_shard`, and in that order."""
    with safe_open(path, "pt") as shard:
        rows, mean, scale, order = (shard.get_tensor(tap + suffix) for suffix in ("", ".mean", ".scale", ".order"))
    return torch.addcmul(mean, rows[order.argsort()], scale)


@dataclass(frozen=True)
class Samples:
    """Rows of states, which are handed out centred, and scaled so that the channels' mean variance is one."""

    rows: int
    mean: Float[Tensor, " width"]
    scale: float
    buffers: Callable[[torch.Generator], Iterable[Tensor]]
    """Every row once, in pieces that are each a fair sample of the whole."""

    @classmethod
    def in_memory(cls, states: Float[Tensor, "*sites width"]) -> "Samples":
        states = torch.as_tensor(states).detach()
        if states.ndim < 2 or not states.numel():
            raise Refusal(f"States must have a shape of (rows, width), not {tuple(states.shape)}.")
        rows = states.flatten(0, -2)
        chunks = rows.split(max(1, BUFFER_VALUES // 64 // rows.shape[1]))
        mean = torch.stack([chunk.float().sum(0) for chunk in chunks]).sum(0) / len(rows)
        variance = sum(float((chunk - mean).square_().sum()) for chunk in chunks) / rows.numel()
        if not math.isfinite(variance):
            raise Refusal("The states hold NaN or infinite values.")
        return cls(len(rows), mean, math.sqrt(variance) or 1.0, lambda _: [rows])

    @classmethod
    def mapped(cls, shards: Sequence[Path], tap: str) -> "Samples":
        parts = []
        for path in shards:
            with safe_open(path, "pt") as shard:
                parts.append([shard.get_tensor(tap + suffix) for suffix in ("", ".mean", ".scale")])
        stored, means, scales = zip(*parts, strict=True)
        counts = torch.tensor([len(rows) for rows in stored])
        shares = counts / counts.sum()
        mean = shares @ torch.stack(means)
        variance = shares @ (torch.stack(scales) ** 2 + (torch.stack(means) - mean) ** 2)
        runs = [(part, start) for part, rows in enumerate(stored) for start in range(0, len(rows), _ROWS_PER_READ)]

        def read(part: int, start: int) -> Tensor:
            return torch.addcmul(means[part], stored[part][start : start + _ROWS_PER_READ], scales[part])

        def buffers(generator: torch.Generator) -> Iterator[Tensor]:
            order = torch.randperm(len(runs), generator=generator)
            for chosen in order.tensor_split(math.ceil(len(runs) * _ROWS_PER_READ * len(mean) / BUFFER_VALUES)):
                if len(chosen):
                    yield torch.cat([read(*runs[index]) for index in chosen.tolist()])

        return cls(int(counts.sum()), mean, float(variance.mean().sqrt()), buffers)

    def batches(self, size: int, generator: torch.Generator) -> Iterator[Float[Tensor, "size width"]]:
        """Full batches without end, epoch after epoch."""
        batch = self.mean.new_empty(0, len(self.mean))
        while True:
            for buffer in self.buffers(generator):
                order = torch.randperm(len(buffer), generator=generator).to(buffer.device)
                for chosen in order.tensor_split(list(range(size - len(batch), len(order), size))):
                    rows = buffer.index_select(0, chosen).float().sub_(self.mean).div_(self.scale)
                    batch = torch.cat([batch, rows]) if len(batch) else rows
                    if len(batch) == size:
                        yield batch
                        batch = batch[:0]

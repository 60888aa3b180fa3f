"""The commands of docs/esmfold.md at true size, on random weights. It needs 19 GB of memory and 10 GB of disk."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import torch
from transformers.models.esm.configuration_esm import EsmFoldConfig

from benchmarks.memory import status_bytes
from benchmarks.timing import header, row
from foldlens.models import esmfold
from tests import commands
from tests.manual import ROOT, cache_as, examples, write_inputs
from tests.samples import UBIQUITIN, random_esmfold, small_esmfold_config

LAYERS = 36
BLOCKS = 48
PROTEINS = 3
SHORTER = {"build": "--min-steps 20 --edge-minutes 0.2"}


def save_random_esmfold(folder: Path) -> None:
    """Laid out as the published one: a pickle with a 16-bit language model. One layer and one block are repeated."""
    config = small_esmfold_config()
    config.update({"hidden_size": 2560, "intermediate_size": 10240, "num_attention_heads": 40, "num_hidden_layers": 1})
    config.esmfold_config = EsmFoldConfig(fp16_esm=False, trunk={"num_blocks": 1, "chunk_size": None})
    tensors = {"esm_s_combine": torch.randn(LAYERS + 1)}
    for name, tensor in random_esmfold(config).state_dict().items():
        stored = tensor.half() if name.startswith("esm.") else tensor
        for copy in range(LAYERS if "encoder.layer.0." in name else BLOCKS if "trunk.blocks.0." in name else 1):
            renamed = re.sub(r"(encoder\.layer|trunk\.blocks)\.0\.", rf"\1.{copy}.", name)
            tensors.setdefault(renamed, stored.roll(copy, 0) if copy else stored)
    config.num_hidden_layers = LAYERS
    config.esmfold_config.trunk.num_blocks = BLOCKS
    config.save_pretrained(folder)
    torch.save(tensors, folder / "pytorch_model.bin")


def report(step: str, start: float, peak: int) -> None:
    row(step, f"{time.perf_counter() - start:.1f}", f"{peak / 1e9:.1f}")


def time_serving(arguments: list[str]) -> None:
    start = time.perf_counter()
    with commands.serving(*arguments) as (server, client):
        assert client.get("/api/features").json()["total"]
        report("`serve`, to its first listing", start, status_bytes("VmHWM", server.pid))
        for step, sequence in (("first submission: ubiquitin, loading included", UBIQUITIN), ("second", UBIQUITIN[1:])):
            start = time.perf_counter()
            job = commands.finished(client, sequence)
            assert job["status"] == "done", job["error"]
            report(step, start, status_bytes("VmHWM", psutil.Process(server.pid).children()[0].pid))


def main(folder: Path) -> None:
    save_random_esmfold(folder / "random")
    print(f"The checkpoint is {(folder / 'random/pytorch_model.bin').stat().st_size / 1e9:.2f} GB.\n")
    cache_as(folder / "hub", esmfold.REPOSITORY, esmfold.REVISION, folder / "random")
    os.environ |= {"FOLDLENS_HOME": str(folder), "HF_HUB_CACHE": str(folder / "hub"), "HF_HUB_OFFLINE": "1"}
    os.chdir(folder)
    write_inputs(folder, PROTEINS)
    header("step", "seconds", "peak resident memory (GB)")
    for command, *arguments in examples(ROOT / "docs/esmfold.md"):
        if command == "serve":
            time_serving(arguments)
            continue
        start = time.perf_counter()
        words = [command, *arguments, *SHORTER.get(command, "").split()]
        _, status, usage = os.wait4(subprocess.Popen([*commands.COMMAND, *words], stdout=2).pid, 0)
        assert status == 0
        report(f"`{command}`", start, 1024 * usage.ru_maxrss)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

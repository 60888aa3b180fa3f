"""Whole training runs at the paper's two sizes, set-up included, on random states."""

from functools import partial

import torch

from benchmarks import peers
from benchmarks.timing import AUTO, DEVICE, best_seconds, describe_machine, header, peak_rate, row

STEPS = 20 if DEVICE.type == "cpu" else 500
SIZES = {"single": (1024, 8192, 2048), "pair": (128, 4096, 8192)}

if __name__ == "__main__":
    describe_machine()
    header(
        *("size", "sparsify (ms a step)", "sae-lens", "ours, fp32", "ours, auto"),
        *("fp32 against the faster", "auto against the faster", "over the floor: fp32, auto"),
    )
    for name, (width, features, batch) in SIZES.items():
        job = peers.Job(torch.randn(10 * batch, width, device=DEVICE), features, 16, batch, STEPS)
        trainers = [peers.sparsify, peers.sae_lens, peers.ours, partial(peers.ours, precision="auto")]
        times = best_seconds({trainer: partial(trainer, job) for trainer in trainers}, 2)
        *theirs, fp32, auto = (seconds / STEPS for seconds in times.values())
        flops = 2 * batch * width * features
        row(
            f"{name}: {width} to {features}, batch {batch}",
            *(f"{1000 * seconds:.1f}" for seconds in (*theirs, fp32, auto)),
            *(f"{min(theirs) / seconds:.2f}x" for seconds in (fp32, auto)),
            f"{fp32 * peak_rate(torch.float32) / flops:.2f}x, {auto * peak_rate(AUTO) / flops:.2f}x",
        )

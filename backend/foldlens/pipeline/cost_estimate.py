"""Time and disk for a whole build, scaled up from a few seconds of the real work on this machine."""

import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch

from foldlens.circuits.edge_estimates import FEWEST_PROTEINS
from foldlens.dictionaries.activations import PAIR_SITES
from foldlens.dictionaries.training import train_dictionary
from foldlens.models.model import FoldingModel
from foldlens.models.trunk import State, run_blocks
from foldlens.pipeline.plan import Plan

_PROBE_LENGTH = 128  # On a much shorter protein, a narrow block's time is mostly overhead.
_PROBE_STEPS = 4
_STORED_PER_RESIDUE = 70  # Bytes of coordinates, contacts and findings.
_EVIDENCE_BYTES = 500
_LABEL_SECONDS = 0.025  # For one feature and its share of the detectors, on a thousand proteins or more.


class Estimate(NamedTuple):
    seconds: float
    atlas_bytes: int
    work_bytes: int
    """Temporary files, which are needed until the build ends."""


def _warm_seconds(work: Callable[[], object], device: torch.device) -> float:
    """The time that a second run of `work` takes. The first run prepares kernels."""
    for _ in range(2):
        start = time.perf_counter()
        work()
        torch.get_device_module(device).synchronize()
    return time.perf_counter() - start


def _folding_seconds(plan: Plan, model: FoldingModel) -> float:
    widths = model.widths
    sequence = ("ACDEFGHIKLMNPQRSTVWY" * _PROBE_LENGTH)[:_PROBE_LENGTH]
    state = State(
        torch.randn(1, _PROBE_LENGTH, widths.single, device=model.device),
        torch.randn(1, _PROBE_LENGTH, _PROBE_LENGTH, widths.pair, device=model.device),
    )
    with torch.no_grad():
        block = _warm_seconds(lambda: run_blocks(model.blocks, state, range(1)), model.device)
    language = _warm_seconds(lambda: model.language.states([sequence]), model.device)

    def block_seconds(length: int) -> float:
        return block * widths.flops(length) / widths.flops(_PROBE_LENGTH)

    def fold_seconds(length: int) -> float:
        if plan.folded_in:
            return language * length / _PROBE_LENGTH
        # Reading out, encoding and reducing cost about as much as eight more blocks.
        return language * length / _PROBE_LENGTH + ((plan.recycles + 1) * len(model.blocks) + 8) * block_seconds(length)

    sampled = [one.protein for one in plan.sampled]
    return sum(fold_seconds(len(protein.sequence)) for shard in [sampled, *plan.shards] for protein in shard)


def estimate(plan: Plan, model: FoldingModel) -> Estimate:
    @cache
    def step_seconds(width: int, features: int, k: int, batch: int) -> float:
        states = torch.randn(batch, width, device=model.device)
        probe = _warm_seconds(
            lambda: train_dictionary(states, features, k, batch, _PROBE_STEPS, model.precision), model.device
        )
        return probe / (_PROBE_STEPS + 1)

    seconds = _folding_seconds(plan, model)
    if len(plan.traced) >= FEWEST_PROTEINS:
        seconds += 60 * plan.options.edge_minutes

    atlas_bytes = _STORED_PER_RESIDUE * sum(len(protein.sequence) for shard in plan.shards for protein in shard)
    work_bytes = 0
    for tap, size in plan.dictionaries.items():
        width = model.width(tap)
        if size.steps:
            seconds += size.steps * step_seconds(width, size.features, size.k, min(size.batch_size, size.rows))
        seconds += _LABEL_SECONDS * size.features * min(1, len(plan.sampled) / 1000) ** 0.5

        example_bytes = size.features * plan.options.examples * (4 * PAIR_SITES if tap.track == "pair" else 80)
        atlas_bytes += (8 * width + _EVIDENCE_BYTES) * size.features + example_bytes
        work_bytes += 2 * width * sum(one.rows(tap) for one in plan.sampled)
        work_bytes += example_bytes * (1 + len(plan.shards).bit_length()) + 300 * size.features * len(plan.shards)
    return Estimate(seconds, atlas_bytes, work_bytes)

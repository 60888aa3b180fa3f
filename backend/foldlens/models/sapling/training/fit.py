"""Sapling's training loop. Every step's randomness comes from its number, so a resumed run repeats an unbroken one."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import track
from torch import Tensor
from torch.utils._pytree import tree_leaves

from foldlens.files import atomic
from foldlens.models.block import Block
from foldlens.models.products import choose_dtype
from foldlens.models.sapling.network import Network
from foldlens.models.sapling.training.crops import Crop, Cropper, load_crop
from foldlens.models.sapling.training.losses import LOSS_WEIGHTS, losses
from foldlens.models.sapling.training.processes import WorkerGroup
from foldlens.proteins.chain_table import Chain

_CHECKPOINT_EVERY = 100
_VALIDATE_EVERY = 1000
_VALIDATION_CHAINS = 40


@dataclass(frozen=True)
class Recipe:
    steps: int = 1900
    pairs: int = 12_000
    """The fewest residue pairs in a step."""
    crops: tuple[tuple[float, int], ...] = ((0, 64), (0.35, 80), (0.6, 96), (0.78, 128), (0.92, 192))
    """The longest crop, after the share of the steps at which it comes in."""
    learning_rate: float = 3e-3
    fall: float = 0.6
    """The share of the steps over which the rate falls to zero."""
    weight_decay: float = 0.05
    seed: int = 0

    def rate(self, step: int) -> float:
        """A short warm-up, a plateau, then a straight fall."""
        return self.learning_rate * min((step + 1) / 100, 1, (1 - step / self.steps) / self.fall)

    def draw(self, step: int, cropper: Cropper) -> list[tuple[int, np.ndarray]]:
        longest = max(size for share, size in self.crops if step >= share * self.steps)
        return cropper.draw(longest, self.pairs, np.random.default_rng([self.seed, step]))


FURTHER = Recipe(steps=1900, crops=((0, 96), (0.45, 128), (0.8, 192)), learning_rate=1.6e-3, fall=0.9, seed=1)
"""For a network that has been trained once."""


def _validation_chains(chains: Sequence[Chain]) -> list[int]:
    held_out = [index for index, chain in enumerate(chains) if chain.held_out and chain.unbroken]
    return held_out[:: len(held_out) // _VALIDATION_CHAINS + 1]


def chains_used(chains: Sequence[Chain], recipe: Recipe) -> list[int]:
    """Every chain that a run will read, shortest first."""
    cropper = Cropper(chains)
    drawn = {index for step in range(recipe.steps) for index, _ in recipe.draw(step, cropper)}
    return sorted(drawn.union(_validation_chains(chains)), key=lambda index: (len(chains[index].sequence), index))


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    matrices = {weight for weight in network.blocks.parameters() if weight.ndim == 2 and min(weight.shape) > 8}
    for_muon = [weight for weight in network.parameters() if weight in matrices]
    for_adam = [weight for weight in network.parameters() if weight not in matrices]
    return [
        torch.optim.Muon(for_muon, weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(for_adam, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled once for every length. Compiling a block's function, not the network, lets all the blocks share it."""
    compiled = torch.compile(function)

    def call(module: torch.nn.Module, *inputs: Any) -> Any:
        for tensor in tree_leaves(inputs):
            torch._dynamo.maybe_mark_dynamic(tensor, [1, 2] if _is_pairwise(tensor) else [1])
        return compiled(module, *inputs)

    return call


def _is_pairwise(tensor: Tensor) -> bool:
    return tensor.ndim == 4 and tensor.shape[1] == tensor.shape[2]


def _loss_function(network: Network, device: torch.device, compiled: bool) -> Callable[[Crop], Tensor]:
    """A function that runs the network on a crop, and returns one value for each of `LOSS_WEIGHTS`."""
    functions: list[Callable[..., Any]] = [Network.embed, Block.forward, losses]
    embed, block_forward, score = map(_compiled, functions) if compiled else functions
    bf16 = choose_dtype("auto", device) == torch.bfloat16

    def crop_losses(crop: Crop) -> Tensor:
        crop = Crop(*(part.to(device) for part in crop))
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            single, pair = embed(network, crop.residues, crop.positions, crop.hidden, crop.maps)
            for block in network.blocks:
                single, pair = block_forward(block, single, pair)
            values: Tensor = score(network, single, pair, crop)
        return values

    return crop_losses


def _validate(network: Network, device: torch.device, folder: Path, chains: Sequence[Chain]) -> list[float]:
    """Mean losses over whole held-out chains."""
    crop_losses = _loss_function(network.eval(), device, compiled=False)
    values = [
        crop_losses(load_crop(folder, index, chains[index], np.arange(len(chains[index].sequence)))).tolist()
        for index in _validation_chains(chains)
    ]
    network.train()
    return np.mean(values, axis=0).tolist() if values else []


def fit(
    folder: Path, chains: Sequence[Chain], network: Network, recipe: Recipe, compiled: bool, workers: WorkerGroup
) -> None:
    """Train on the cache in `folder`, from its checkpoint if it has one. Losses go to its `log.jsonl`."""
    device = network.residue.weight.device
    optimisers = _optimisers(network, recipe)
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    path = folder / "checkpoint.pt"
    start = 0
    if path.exists():
        start, *states = torch.load(path, device, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    cropper = Cropper(chains)
    crop_losses = _loss_function(network, device, compiled)
    weights = torch.tensor(list(LOSS_WEIGHTS.values()), device=device)
    recent = []
    clock = time.monotonic()
    steps = range(start, recipe.steps)
    for step in track(steps, "Training", completed=start, total=recipe.steps, disable=workers.rank > 0):
        crops = recipe.draw(step, cropper)
        residues = sum(len(kept) for _, kept in crops)
        network.zero_grad()
        mean = torch.zeros_like(weights)
        for place, (index, kept) in workers.share(list(enumerate(crops))):
            torch.manual_seed(np.random.default_rng([recipe.seed, step, place]).integers(2**62))
            values = crop_losses(load_crop(folder, index, chains[index], kept)) * (len(kept) / residues)
            (values @ weights).backward()
            mean += values.detach()

        workers.all_reduce([mean, *(weight.grad for weight in network.parameters() if weight.grad is not None)])
        recent.append(mean.tolist())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate(step)
            optimiser.step()

        done = step + 1
        if workers.rank == 0 and (done % _CHECKPOINT_EVERY == 0 or done == recipe.steps):
            entry = {"step": done, "seconds": time.monotonic() - clock, "losses": np.mean(recent, axis=0).tolist()}
            if done % _VALIDATE_EVERY == 0 or done == recipe.steps:
                entry["held_out"] = _validate(network, device, folder, chains)
            with atomic(path) as partial:
                torch.save([done, *(part.state_dict() for part in parts)], partial)
            with (folder / "log.jsonl").open("a") as log:
                print(json.dumps(entry), file=log)
            recent = []
            clock = time.monotonic()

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
from foldlens.models.sapling.network import Network, Shape
from foldlens.models.sapling.training.chains import Chain
from foldlens.models.sapling.training.crops import Crop, Cropper, load_crop
from foldlens.models.sapling.training.losses import LOSS_WEIGHTS, losses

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
    weight_decay: float = 0.05
    seed: int = 0

    def rate(self, step: int) -> float:
        """A short warm-up, a plateau, then a straight fall over the last 60% of the steps."""
        return self.learning_rate * min((step + 1) / 100, 1, (1 - step / self.steps) / 0.6)


def _optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    matrices = {weight for weight in network.blocks.parameters() if weight.ndim == 2 and min(weight.shape) > 8}
    groups = [[weight for weight in network.parameters() if (weight in matrices) == muon] for muon in (True, False)]
    return [
        torch.optim.Muon(groups[0], weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups[1], betas=(0.9, 0.98), weight_decay=0.01, fused=True),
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


def _measure(network: Network, device: torch.device, compiled: bool) -> Callable[[Crop], Tensor]:
    functions: list[Callable[..., Any]] = [Network.embed, Block.forward, losses]
    embed, block_forward, score = map(_compiled, functions) if compiled else functions
    bf16 = choose_dtype("auto", device) == torch.bfloat16

    def measure(crop: Crop) -> Tensor:
        crop = Crop(*(part.to(device) for part in crop))
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            single, pair = embed(network, crop.residues, crop.positions, crop.hidden, crop.maps)
            for block in network.blocks:
                single, pair = block_forward(block, single, pair)
            values: Tensor = score(network, single, pair, crop)
        return values

    return measure


def _validate(network: Network, device: torch.device, folder: Path, chains: Sequence[Chain]) -> list[float]:
    """Mean losses over whole held-out chains."""
    held_out = [(index, chain) for index, chain in enumerate(chains) if chain.held_out and chain.unbroken]
    measure = _measure(network.eval(), device, compiled=False)
    values = [
        measure(load_crop(folder, index, chain, np.arange(len(chain.sequence)))).tolist()
        for index, chain in held_out[:: len(held_out) // _VALIDATION_CHAINS + 1]
    ]
    network.train()
    return np.mean(values, axis=0).tolist() if values else []


def fit(
    folder: Path, chains: Sequence[Chain], shape: Shape, recipe: Recipe, device: torch.device, compiled: bool
) -> Network:
    """Train on the cache in `folder`, from its checkpoint if it has one. Losses go to its `log.jsonl`."""
    torch.manual_seed(recipe.seed)
    network = Network(shape).to(device)
    optimisers = _optimisers(network, recipe)
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    path, start = folder / "checkpoint.pt", 0
    if path.exists():
        start, *states = torch.load(path, device, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    cropper = Cropper(folder, chains)
    measure = _measure(network, device, compiled)
    weights = torch.tensor(list(LOSS_WEIGHTS.values()), device=device)
    recent, clock = [], time.monotonic()
    for step in track(range(start, recipe.steps), "Training", completed=start, total=recipe.steps):
        random = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(random.integers(2**62))
        longest = max(size for share, size in recipe.crops if step >= share * recipe.steps)
        crops = cropper.draw(longest, recipe.pairs, random)
        network.zero_grad()
        for crop in crops:
            values = measure(crop)
            share = crop.length / sum(other.length for other in crops)
            (values @ weights * share).backward()
            recent.append(values.tolist())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate(step)
            optimiser.step()

        done = step + 1
        if done % _CHECKPOINT_EVERY == 0 or done == recipe.steps:
            entry = {"step": done, "seconds": time.monotonic() - clock, "losses": np.mean(recent, axis=0).tolist()}
            if done % _VALIDATE_EVERY == 0 or done == recipe.steps:
                entry["held_out"] = _validate(network, device, folder, chains)
            with atomic(path) as partial:
                torch.save([done, *(part.state_dict() for part in parts)], partial)
            with (folder / "log.jsonl").open("a") as log:
                print(json.dumps(entry), file=log)
            recent, clock = [], time.monotonic()
    return network.eval()

"""Train Sapling from a table of chains to a model folder."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

from foldlens.errors import Refusal
from foldlens.files import checksum, claim_folder, require_empty
from foldlens.models.language import LanguageModel
from foldlens.models.products import choose_device, choose_dtype
from foldlens.models.sapling import weights
from foldlens.models.sapling.network import Network, Shape
from foldlens.models.sapling.training.cache import fill_cache, load_or_fit_projection
from foldlens.models.sapling.training.fit import Recipe, chains_used, fit
from foldlens.models.sapling.training.losses import LOSS_WEIGHTS
from foldlens.models.sapling.training.processes import WorkerGroup, run_workers
from foldlens.proteins.chain_table import Chain, read_chains


def _train(
    workers: WorkerGroup,
    *,
    chains: list[Chain],
    config: weights.Config,
    recipe: Recipe,
    start: Path | None,
    output: Path,
    work: Path,
    device: torch.device,
    compiled: bool,
) -> None:
    torch.manual_seed(recipe.seed)
    projection = None
    if start:
        _, projection, network = weights.load(start)
    else:
        network = Network(config.shape)

    dtype = choose_dtype("auto", device)
    language = LanguageModel.load(config.language_model, config.language_model_revision, device, dtype)
    if projection is None:
        projection = load_or_fit_projection(work, language, chains, config.shape.channels, recipe.seed, workers)
    fill_cache(work, language, projection.to(device), chains, chains_used(chains, recipe), workers)
    del language

    fit(work, chains, network.to(device).requires_grad_().train(), recipe, compiled, workers)
    if workers.rank == 0:
        weights.save(output, config, projection, network)


def train(
    table: Path,
    output: Path,
    start: Shape | Path,
    recipe: Recipe,
    *,
    device: str = "auto",
    compiled: bool = True,
    processes: int | None = None,
) -> None:
    """Train a new network of a given shape, or go on from the model in a folder.

    Run again after an interruption, it continues from the cache and checkpoint in `output`.
    """
    chains = read_chains(table)
    lengths = [len(chain.sequence) for chain in chains if not chain.held_out]
    if not lengths:
        raise Refusal(f"{table} has no chain to train on.")
    chains_used(chains, recipe)  # Called so that unusable chains are refused here, not in a worker process.

    training = {"data": checksum(table), "chains": len(lengths), **asdict(recipe)}
    if isinstance(start, Path):
        config = weights.load(start)[0]
        training["after"] = {"weights": checksum(start / weights.TENSORS), **config.training}
        lengths += config.trained_lengths
    else:
        config = weights.Config(shape=start, trained_lengths=(0, 0))
    config = config.model_copy(update={"trained_lengths": (min(lengths), max(lengths)), "training": training})

    work = output / "work"
    where = choose_device(device)
    if not work.exists():
        require_empty(output)
    claim_folder(work, training | asdict(config.shape))

    train_in_worker = partial(
        _train,
        chains=chains,
        config=config,
        recipe=recipe,
        start=start if isinstance(start, Path) else None,
        output=output,
        work=work,
        device=where,
        compiled=compiled,
    )
    values = len(LOSS_WEIGHTS) + sum(weight.numel() for weight in Network(config.shape).parameters())
    default_processes = min(2, torch.get_num_threads()) if where.type == "cpu" else 1
    run_workers(train_in_worker, processes or default_processes, values)

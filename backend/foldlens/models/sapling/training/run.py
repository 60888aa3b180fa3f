"""Train Sapling from a table of chains to a model folder."""

from dataclasses import asdict
from pathlib import Path

from foldlens.errors import Refusal
from foldlens.files import checksum, claim_folder, require_empty
from foldlens.models.language import LanguageModel
from foldlens.models.products import choose_device, choose_dtype
from foldlens.models.sapling import weights
from foldlens.models.sapling.network import Shape
from foldlens.models.sapling.training.cache import fill_cache
from foldlens.models.sapling.training.chains import read_chains
from foldlens.models.sapling.training.fit import Recipe, fit


def train(
    table: Path, output: Path, work: Path, shape: Shape, recipe: Recipe, *, device: str = "auto", compiled: bool = True
) -> None:
    """Run again after an interruption, it continues from the cache and checkpoint in `work`."""
    chains = read_chains(table)
    lengths = [len(chain.sequence) for chain in chains if not chain.held_out]
    if not lengths:
        raise Refusal(f"{table} has no chain to train on.")
    training = {"data": checksum(table), "chains": len(lengths), **asdict(recipe)}
    config = weights.Config(shape=shape, trained_lengths=(min(lengths), max(lengths)), training=training)
    if not work.exists():
        require_empty(output)
    claim_folder(work, training | asdict(shape))
    where = choose_device(device)
    language = LanguageModel.load(
        config.language_model, config.language_model_revision, where, choose_dtype("auto", where)
    )
    projection = fill_cache(work, language, chains, shape.channels, recipe.seed)
    del language
    weights.save(output, config, projection, fit(work, chains, shape, recipe, where, compiled))

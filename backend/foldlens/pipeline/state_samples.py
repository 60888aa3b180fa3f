"""The first pass: fold some proteins, store a bounded sample of their states, and train a dictionary at each tap."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.saelens import save_dictionary
from foldlens.dictionaries.samples import Samples, write_shard
from foldlens.dictionaries.training import measure, train_dictionary
from foldlens.features.residue_properties import Residues, measure_residues
from foldlens.files import write_arrays
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel
from foldlens.pipeline.plan import Plan
from foldlens.proteins.sequences import Protein
from foldlens.storage.layout import dictionary_folder
from foldlens.taps import Tap

Advance = Callable[[], None]
"""Is called each time that a unit finishes one of its steps."""
ShardFolder = Callable[[Sequence[Protein]], Iterable[tuple[int, Fold]]]
"""Gives each protein's index and fold, in any order."""
Part = TypeVar("Part")

_SEPARATION_STRATA = torch.tensor([2, 5, 11, 23])
_DISTANCE_STRATA = (8.0, 15.0)


def sample_path(plan: Plan, name: str) -> Path:
    return plan.work / "samples" / f"{name}.safetensors"


def sites_path(plan: Plan, name: str) -> Path:
    return sample_path(plan, name).with_suffix(".npz")


def sample_pairs(fold: Fold, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Flat indices of `count` pairs, and how many pairs each stands for.

    Strata of separation and predicted distance get even shares, so that far pairs do not dominate the dictionary.
    """
    index = torch.arange(len(fold.sequence))
    stratum_of = torch.bucketize((index - index[:, None]).abs(), _SEPARATION_STRATA) * (len(_DISTANCE_STRATA) + 1)
    cumulative = fold.distogram.cumulative()
    for distance in _DISTANCE_STRATA:
        stratum_of += fold.distogram.below(distance, cumulative).cpu() > 0.5
    strata = sorted(
        (np.flatnonzero(stratum_of.numpy() == stratum) for stratum in stratum_of.unique().tolist()), key=len
    )

    chosen = []
    weights = []
    for done, stratum in enumerate(strata):
        taken = min(len(stratum), count // (len(strata) - done))
        chosen.append(random.choice(stratum, taken, replace=False))
        weights.append(np.full(taken, len(stratum) / taken, np.float32))
        count -= taken
    return np.concatenate(chosen), np.concatenate(weights)


def sample_shard(plan: Plan, fold_shard: ShardFolder, name: str, advance: Advance) -> None:
    """Store the states, and beside them what is true of each site, so that labels need no second fold."""
    shard = plan.samples[name]
    seed = zlib.crc32(f"{plan.options.seed} {name}".encode())
    random = np.random.default_rng(seed)
    rows: dict[str, dict[int, Tensor]] = {tap: {} for tap in plan.taps}
    first_rows = np.cumsum([0, *(len(one.protein.sequence) for one in shard)])

    residues = {}
    ends = {}
    weights = {}
    for index, fold in fold_shard([one.protein for one in shard]):
        pairs, weights[index] = sample_pairs(fold, shard[index].pairs, random)
        residue_pairs = np.stack(np.divmod(pairs, len(fold.sequence)))
        ends[index] = (first_rows[index] + residue_pairs).astype(np.int32).T
        residues[index] = measure_residues(shard[index].protein, fold.atoms[:, :5].numpy())
        for tap in plan.dictionaries:
            state = fold.states[str(tap)]
            rows[str(tap)][index] = (state.flatten(0, 1)[pairs] if tap.track == "pair" else state).cpu()
        advance()

    def in_order(parts: dict[int, Part]) -> list[Part]:
        """The parts in the shard's order. They are taken out of `parts`, to free their memory sooner."""
        return [parts.pop(index) for index in range(len(shard))]

    sampled = {"ends": np.concatenate(in_order(ends)), "weights": np.concatenate(in_order(weights))}
    write_arrays(sites_path(plan, name), sampled | vars(Residues.joined(in_order(residues))))
    states = {tap: torch.cat(in_order(rows[tap])) for tap in plan.taps}
    write_shard(sample_path(plan, name), states, torch.Generator().manual_seed(seed))


def _sample_paths(plan: Plan, side: str) -> list[Path]:
    return [sample_path(plan, name) for name in plan.samples if name.startswith(side)]


def train_tap_dictionary(plan: Plan, model: FoldingModel, tap: Tap, advance: Advance) -> None:
    """Train the dictionary for one tap on the stored sample, and save it in the atlas."""
    dictionary = train_dictionary(
        Samples.mapped(_sample_paths(plan, "train"), str(tap)),
        **plan.dictionaries[tap].training_settings,
        precision=model.precision,
        device=str(model.device),
        on_step=advance,
    )
    store_dictionary(plan, model, tap, dictionary)


def store_dictionary(plan: Plan, model: FoldingModel, tap: Tap, dictionary: Dictionary) -> None:
    """Save a dictionary in the atlas, with its explained variance on the held-out sample."""
    held = [] if dictionary.standardised else _sample_paths(plan, "held")
    variance = measure(dictionary, Samples.mapped(held, str(tap))).explained_variance if held else None
    metadata = {
        "model_name": model.info.name,
        "model_revision": model.info.revision,
        "hook_name": str(tap),
        "foldlens": plan.dictionaries[tap].describe(dictionary, variance).model_dump(),
    }
    save_dictionary(replace(dictionary, metadata=metadata), dictionary_folder(plan.folder, tap))

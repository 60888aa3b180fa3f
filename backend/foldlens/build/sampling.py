"""The first pass: fold some proteins, store a bounded sample of their states, and train a dictionary at each tap."""

import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import Tensor

from foldlens.atlas.layout import dictionary_folder
from foldlens.atlas.manifest import DictionaryInfo
from foldlens.build.plan import Plan, sampled_rows
from foldlens.dictionaries.saelens import save_dictionary
from foldlens.dictionaries.samples import Samples, write_shard
from foldlens.dictionaries.training import measure, train_dictionary
from foldlens.models.fold import Fold
from foldlens.models.model import FoldingModel
from foldlens.results.taps import Tap

Advance = Callable[[], None]

_SEPARATION_STRATA = torch.tensor([2, 5, 11, 23])
_DISTANCE_STRATA = (8.0, 15.0)


def sample_path(plan: Plan, name: str) -> Path:
    return plan.work / "samples" / f"{name}.safetensors"


def pair_odds(fold: Fold) -> Tensor:
    """Odds that even out strata of separation and predicted distance, so that far pairs do not take the dictionary."""
    index = torch.arange(len(fold.sequence))
    strata = torch.bucketize((index - index[:, None]).abs(), _SEPARATION_STRATA) * (len(_DISTANCE_STRATA) + 1)
    cumulative = fold.distogram.cumulative()
    for distance in _DISTANCE_STRATA:
        strata += fold.distogram.below(distance, cumulative).cpu() > 0.5
    return 1 / strata.flatten().bincount()[strata.flatten()]


def sample_shard(plan: Plan, model: FoldingModel, name: str, advance: Advance) -> None:
    proteins = plan.samples[name]
    generator = torch.Generator().manual_seed(zlib.crc32(f"{plan.options.seed} {name}".encode()))
    rows: dict[str, list[Tensor]] = {tap: [] for tap in plan.taps}
    for index, fold in model.fold_many([protein.sequence for protein in proteins], plan.recycles, plan.taps):
        pairs, residues = pair_odds(fold), torch.ones(len(fold.sequence))
        for tap in plan.dictionaries:
            odds = pairs if tap.track == "pair" else residues
            chosen = odds.multinomial(sampled_rows(tap, proteins[index]), generator=generator)
            rows[str(tap)].append(fold.states[str(tap)].flatten(0, -2)[chosen].cpu())
        advance()
    write_shard(sample_path(plan, name), {tap: torch.cat(rows.pop(tap)) for tap in plan.taps}, generator)


def train_at(plan: Plan, model: FoldingModel, tap: Tap, advance: Advance) -> None:
    train, held = (
        [sample_path(plan, name) for name in plan.samples if name.startswith(side)] for side in ("train", "held")
    )
    wanted = plan.dictionaries[tap]
    settings = {name: value for name, value in asdict(wanted).items() if name != "rows"}
    dictionary = train_dictionary(
        Samples.mapped(train, str(tap)),
        **settings,
        precision=model.precision,
        device=str(model.device),
        on_step=advance,
    )
    variance, live = measure(dictionary, Samples.mapped(held, str(tap))) if held else (None, None)
    info = DictionaryInfo(
        width=dictionary.width,
        features=dictionary.features,
        k=dictionary.k,
        training_rows=wanted.rows,
        steps=wanted.steps,
        seed=wanted.seed,
        explained_variance=variance,
        live_share=live,
    )
    metadata = {
        "model_name": model.info.name,
        "model_revision": model.info.revision,
        "hook_name": str(tap),
        "foldlens": info.model_dump(),
    }
    save_dictionary(replace(dictionary, metadata=metadata), dictionary_folder(plan.folder, tap))

"""Run the language model over the training chains once.

1. Sample pairs from some chains, with all their attention maps.
2. Fit a linear map to a few channels, through a throw-away network that predicts each pair's geometry.
3. Store the channels and last hidden state of each chain that the run will draw, in 16 bits.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from foldlens.files import atomic
from foldlens.models.language import LanguageModel
from foldlens.models.sapling.inputs import MapProjection, compress
from foldlens.models.sapling.training.processes import WorkerGroup
from foldlens.proteins.chain_table import Chain
from foldlens.proteins.geometry import CA, LDDT_RADIUS, beta_carbons, distances, frames

_FIT_CHAINS = 500
_FIT_PAIRS = 1600
_FIT_EPOCHS = 8
_FIT_BATCH = 1024


def _sample_pairs(language: LanguageModel, chain: Chain, random: np.random.Generator) -> tuple[Tensor, ...]:
    """Both directions' maps for some of a chain's pairs, with their separation, distance and local offsets."""
    ca = chain.backbone[:, CA]
    axes = frames(chain.backbone)
    distance = distances(beta_carbons(chain.backbone, chain.sequence))
    i, j = np.triu_indices(len(ca), 1)
    odds = np.where(distance[i, j] < 12, 4.0, 1.0)
    chosen = random.choice(len(i), min(_FIT_PAIRS, len(i)), replace=False, p=odds / odds.sum())
    ends = np.stack([i[chosen], j[chosen]], axis=1)
    others = ends[:, ::-1].copy()

    maps: list[Tensor] = []
    language.states(
        [chain.sequence],
        lambda _, layer: maps.append(compress(layer[0][:, ends, others]).half().cpu()),
        torch.from_numpy(chain.positions)[None],
    )

    offsets = np.einsum("pexy,pex->pey", axes[ends], ca[others] - ca[ends])
    return (
        torch.cat(maps).permute(1, 2, 0),
        torch.from_numpy(np.diff(chain.positions[ends])[:, 0]).clamp(max=32),
        torch.from_numpy(distance[i[chosen], j[chosen]]).float(),
        torch.from_numpy(offsets).float().flatten(1),
    )


def fit_projection(language: LanguageModel, chains: Sequence[Chain], channels: int, seed: int) -> MapProjection:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    chosen = random.permutation(len(chains))[:_FIT_CHAINS]
    samples = [_sample_pairs(language, chains[index], random) for index in track(chosen, "Sampling attention")]
    maps, separation, distance, offsets = map(torch.cat, zip(*samples, strict=True))
    del samples

    subsample = maps[:: len(maps) // 50_000 + 1].flatten(0, 1).float()
    mean = subsample.mean(0)
    deviation = subsample.std(0) + 0.05

    linear = nn.Linear(len(mean), channels - 1, bias=False)
    position = nn.Embedding(33, 32)
    head = nn.Sequential(
        nn.Linear(2 * channels + 30, 256), nn.GELU(), nn.Linear(256, 256), nn.GELU(), nn.Linear(256, 38)
    )
    optimiser = torch.optim.AdamW(nn.ModuleList([linear, position, head]).parameters(), weight_decay=0.05, fused=True)
    batches = [batch for _ in range(_FIT_EPOCHS) for batch in torch.randperm(len(maps)).split(_FIT_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=len(batches) + 1, pct_start=0.1)

    for batch in track(batches, "Fitting the projection"):
        projected = linear((maps[batch].float() - mean) / deviation).flatten(1)
        logits, offset = head(torch.cat([projected, position(separation[batch])], dim=1)).split([32, 6], dim=1)
        bins = ((distance[batch] - 3) / 0.75).long().clamp(0, 31)
        near = distance[batch, None] < LDDT_RADIUS
        loss = functional.cross_entropy(logits, bins) + ((offset - offsets[batch] / 5).abs() * near).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    # Whitening makes every channel worth its 16 bits, and equally easy for the trunk to learn from.
    weight = linear.weight.detach() / deviation
    values, vectors = torch.linalg.eigh(torch.cov(weight @ subsample.T))
    projection = MapProjection(len(mean), channels)
    projection.weight.copy_((vectors / (values + 1e-4 * values.max()).sqrt()).T @ weight)
    projection.bias.copy_(-projection.weight @ mean)
    return projection


def cached_path(folder: Path, index: int) -> Path:
    return folder / "chains" / f"{index}.safetensors"


def load_or_fit_projection(
    folder: Path, language: LanguageModel, chains: Sequence[Chain], channels: int, seed: int, workers: WorkerGroup
) -> MapProjection:
    """The projection in `folder`, which is fitted if there is none."""
    path = folder / "projection.safetensors"
    if workers.rank == 0 and not path.exists():
        fitted = fit_projection(language, [chain for chain in chains if not chain.held_out], channels, seed)
        with atomic(path) as partial:
            save_file(fitted.state_dict(), partial)
    workers.wait()
    projection = MapProjection(language.layers * language.heads, channels)
    projection.load_state_dict(load_file(path))
    return projection


def fill_cache(
    folder: Path,
    language: LanguageModel,
    projection: MapProjection,
    chains: Sequence[Chain],
    wanted: Sequence[int],
    workers: WorkerGroup,
) -> None:
    """Store the language model's output for this worker's share of the `wanted` chains, and wait for the others."""
    for index in track(workers.share(wanted), "Caching the language model", disable=workers.rank > 0):
        if not cached_path(folder, index).exists():
            chain = chains[index]
            states, maps = projection.read(language, [chain.sequence], torch.from_numpy(chain.positions)[None])
            with atomic(cached_path(folder, index)) as partial:
                save_file({"hidden": states[-1][0].half(), "maps": maps[0].half()}, partial)
    workers.wait()

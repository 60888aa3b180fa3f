"""Train a TopK dictionary.

1. Start each feature as a sampled state, with the encoder tied to the decoder.
2. Minimise squared error with Adam, keeping decoder rows at unit norm.
3. Every so often, restart the features that have stopped firing toward the worst-reconstructed states.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.gradients import Step, Weights
from foldlens.dictionaries.samples import Samples
from foldlens.errors import Refusal
from foldlens.models.products import choose_device, choose_dtype
from foldlens.models.tiles import tiles_of
from foldlens.taps import ACTIVE

_ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0.0,
    "amsgrad": False,
    "maximize": False,
}
_WARM_UP = 0.05
_COOL_DOWN = 0.2
_LAST_RESTART = 0.7
_FIRINGS_BEFORE_DEAD = 200  # A feature is dead if it stays silent while the average one fires this often.


class Quality(NamedTuple):
    explained_variance: float
    live_share: float
    """The share of features that fire at least once."""


def _initial_weights(batches: Iterator[Tensor], features: int, k: int, generator: torch.Generator) -> Weights:
    seen = [next(batches)]
    while sum(map(len, seen)) < features:
        seen.append(next(batches))
    rows = functional.normalize(torch.cat(seen)[:features])
    # Adding a little of another state, with its channels rotated, separates identical rows more cheaply than noise.
    others = rows[torch.randperm(features, generator=generator)].roll(1, dims=1)
    decoder = functional.normalize(rows.add_(others, alpha=0.3).add_(1e-6))
    # Sampled states resemble each other, so k of them overshoot: shrink the encoder to the best common gain.
    batch = next(batches)[:128]
    bias = decoder.new_zeros(features)
    rebuilt = Step(Weights(decoder, bias, decoder), decoder, batch, k).error + batch
    gain = (rebuilt * batch).sum() / rebuilt.square().sum().clamp_min(1e-12)
    return Weights(decoder * gain, bias, decoder)


class _TiledAdam:
    """Adam, a tile of features at a time: each gradient is made, used and dropped while it is in the cache."""

    def __init__(self, weights: Weights, dtype: torch.dtype) -> None:
        self.weights = weights
        self.encoder = weights.encoder.to(dtype)
        self._means = Weights(*map(torch.zeros_like, weights))
        self._squares = Weights(*map(torch.zeros_like, weights))
        tiles = tiles_of(len(weights.W_dec), weights.W_dec, scale=2)
        self._tiles = [(tile, [weights.b_enc.new_zeros(()) for _ in weights]) for tile in tiles]

    def update(self, step: Step, rate: float) -> None:
        for tile, counts in self._tiles:
            weights = self.weights.tile(tile)
            means = list(self._means.tile(tile))
            squares = list(self._squares.tile(tile))
            adam(list(weights), list(step.gradients(tile)), means, squares, [], counts, fused=True, lr=rate, **_ADAM)
            weights.W_dec.div_(weights.W_dec.norm(dim=1, keepdim=True).clamp_min_(1e-12))
            self.encoder[tile] = weights.encoder

    def restart(self, dead: Tensor, step: Step) -> None:
        """Aim each dead feature between one state and its residual, just strongly enough to enter that state's code.

        Any stronger, and it pushes live features out of other states' codes, which then die in their turn.
        """
        error_norm, worst = step.error.norm(dim=1).topk(min(len(dead), len(step.error) // 4))
        states = step.batch[worst]
        directions = functional.normalize(functional.normalize(states) - functional.normalize(step.error[worst]))
        projection = (directions * states).sum(1)
        gain = 1.1 * step.code.values[worst].amin(1).maximum(0.05 * error_norm) / projection
        usable = (error_norm > 0) & (projection > 0.01 * error_norm)
        dead = dead[: len(worst)][usable]
        self.weights.W_dec[dead] = directions[usable]
        self.weights.b_enc[dead] = 0
        self.weights.encoder[dead] = (gain[:, None] * directions)[usable]
        self.encoder.copy_(self.weights.encoder)
        for means in self._means:
            means[dead] = 0


def learning_rate_for(features: int) -> float:
    """The paper's rate at the paper's sizes, and a higher one for a smaller dictionary."""
    return float(4e-4 * min(4, max(1, 4096 / features) ** 0.5))


def count_steps(rows: int, batch_size: int, epochs: float) -> int:
    return math.ceil(epochs * rows / min(batch_size, rows))


@torch.no_grad()
def train_dictionary(
    states: Tensor | Samples,
    features: int = 8192,
    k: int = 16,
    batch_size: int = 2048,
    epochs: float = 10,
    precision: str = "auto",
    *,
    learning_rate: float = 4e-4,
    seed: int = 0,
    device: str | None = None,
    on_step: Callable[[], None] | None = None,
) -> Dictionary:
    """Fit a dictionary to `states`, whose last axis is the width. It trains where they are, unless given a `device`."""
    if not (0 < k <= features and batch_size > 0 and epochs > 0):
        raise Refusal(
            "A dictionary needs k between 1 and its feature count, and a positive batch size and epoch count."
        )
    samples = states if isinstance(states, Samples) else Samples.in_memory(states)
    where = choose_device(device) if device else samples.mean.device
    dtype = choose_dtype(precision, where)
    generator = torch.Generator().manual_seed(seed)
    steps = count_steps(samples.rows, batch_size, epochs)
    batch_size = min(batch_size, samples.rows)
    batches = (batch.to(where) for batch in samples.batches(batch_size, generator))

    weights = _initial_weights(batches, features, k, generator)
    optimiser = _TiledAdam(weights, dtype)
    fired = torch.zeros_like(weights.b_enc)
    window = max(10, math.ceil(_FIRINGS_BEFORE_DEAD * features / (batch_size * k)))
    for index in range(steps):
        step = Step(weights, optimiser.encoder, next(batches), k)
        schedule = min((index + 1) / (_WARM_UP * steps), 1, (steps - index) / (_COOL_DOWN * steps))
        optimiser.update(step, learning_rate * schedule)

        fired.index_add_(0, step.code.indices.flatten(), step.code.values.flatten())
        if (index + 1) % window == 0 and index < _LAST_RESTART * steps:
            optimiser.restart((fired == 0).nonzero()[:, 0], step)
            fired.zero_()
        if on_step:
            on_step()
    return Dictionary(weights.encoder, weights.b_enc * samples.scale, weights.W_dec, samples.mean.to(where), k)


def measure(dictionary: Dictionary, samples: Samples) -> Quality:
    """Variance is taken about the mean of `samples`."""
    error = 0.0
    live = torch.zeros_like(dictionary.b_enc, dtype=torch.bool)
    for buffer in samples.buffers(torch.Generator()):
        for rows in buffer.split(8192):
            code = dictionary.encode(rows)
            error += float((dictionary.decode(code) - rows.to(dictionary.mean)).square().sum())
            live[code.indices[code.values > ACTIVE]] = True
    return Quality(1 - error / (samples.rows * dictionary.width * samples.scale**2), float(live.float().mean()))

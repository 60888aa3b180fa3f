"""Train a TopK dictionary.

1. Start each feature as a sampled state, with the encoder tied to the decoder.
2. Minimise squared error with Adam, keeping decoder rows at unit norm.
3. Every so often, restart the features that have stopped firing toward the worst-reconstructed states.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.samples import Samples
from foldlens.dictionaries.step import Step, Weights, take_step
from foldlens.errors import Refusal
from foldlens.models.products import choose_device, choose_dtype
from foldlens.results.features import ACTIVE

_WARM_UP = 0.05
_COOL_DOWN = 0.2
_LAST_RESTART = 0.7
_FAIR_FIRINGS = 200  # A feature is dead if it stays silent while the average one fires this often.


class Quality(NamedTuple):
    explained_variance: float
    live_share: float
    """Of features that fire at least once."""


def _initial(
    batches: Iterator[Tensor], features: int, k: int, dtype: torch.dtype, generator: torch.Generator
) -> Weights:
    seen = [next(batches)]
    while sum(map(len, seen)) < features:
        seen.append(next(batches))
    rows = torch.cat(seen)[:features]
    # Noise parts identical rows, and keeps a small sample from being learned by heart.
    noise = torch.randn(rows.shape, generator=generator).to(rows)
    decoder = functional.normalize(functional.normalize(rows) + 0.3 * functional.normalize(noise))
    # Sampled states resemble each other, so k of them overshoot: shrink the encoder to the best common gain.
    batch = next(batches)[:512]
    bias = decoder.new_zeros(features)
    rebuilt = take_step(Weights(decoder, bias, decoder), batch, k, dtype).error + batch
    return Weights(decoder * ((rebuilt * batch).sum() / rebuilt.square().sum().clamp_min(1e-12)), bias, decoder)


def _restart(weights: Weights, optimiser: torch.optim.Optimizer, dead: Tensor, step: Step) -> None:
    """Aim each dead feature at one state's residual, just strongly enough to enter that state's code."""
    size, worst = step.error.norm(dim=1).topk(min(len(dead), len(step.error) // 4))
    dead = dead[: len(worst)]
    weights.W_dec[dead] = functional.normalize(-step.error[worst])
    weights.encoder[dead] = 0.5 * weights.W_dec[dead]
    weights.b_enc[dead] = (step.code.values[worst].amin(1) - 0.25 * size).clamp_min(0)
    for parameter in weights:
        optimiser.state[parameter]["exp_avg"][dead] = 0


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
    samples = states if isinstance(states, Samples) else Samples.of(states)
    where = choose_device(device) if device else samples.mean.device
    dtype = choose_dtype(precision, where)
    generator = torch.Generator().manual_seed(seed)
    steps, batch_size = count_steps(samples.rows, batch_size, epochs), min(batch_size, samples.rows)
    batches = (batch.to(where) for batch in samples.batches(batch_size, generator))

    weights = _initial(batches, features, k, dtype, generator)
    optimiser = torch.optim.Adam(weights, fused=True)
    fired = torch.zeros_like(weights.b_enc)
    window = max(10, math.ceil(_FAIR_FIRINGS * features / (batch_size * k)))
    for index in range(steps):
        step = take_step(weights, next(batches), k, dtype)
        for parameter, gradient in zip(weights, step.gradients, strict=True):
            parameter.grad = gradient
        ramp = min((index + 1) / (_WARM_UP * steps), 1, (steps - index) / (_COOL_DOWN * steps))
        optimiser.param_groups[0]["lr"] = learning_rate * ramp
        optimiser.step()
        weights.W_dec.div_(weights.W_dec.norm(dim=1, keepdim=True).clamp_min_(1e-12))

        fired.index_add_(0, step.code.indices.flatten(), step.code.values.flatten())
        if (index + 1) % window == 0 and index < _LAST_RESTART * steps:
            _restart(weights, optimiser, (fired == 0).nonzero()[:, 0], step)
            fired.zero_()
        if on_step:
            on_step()
    optimiser.zero_grad()
    return Dictionary(weights.encoder, weights.b_enc * samples.scale, weights.W_dec, samples.mean.to(where), k)


def measure(dictionary: Dictionary, samples: Samples) -> Quality:
    """Variance is taken about the mean of `samples`."""
    error, live = 0.0, torch.zeros_like(dictionary.b_enc, dtype=torch.bool)
    for buffer in samples.buffers(torch.Generator()):
        for rows in buffer.split(8192):
            code = dictionary.encode(rows)
            error += float((dictionary.decode(code) - rows.to(dictionary.mean)).square().sum())
            live[code.indices[code.values > ACTIVE]] = True
    return Quality(1 - error / (samples.rows * dictionary.width * samples.scale**2), float(live.float().mean()))

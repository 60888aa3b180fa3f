"""A head: one hidden layer on a residue's dense state, with a logit for each thing that it may be."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.files import atomic
from foldlens.models.products import product

_BATCH = 512
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.05
_INPUT_DROPOUT = 0.4
_FEWEST_STEPS = 300
_PREDICTED_TOGETHER = 8192

Examples = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""For some rows: the truth of each output, and its weight in the loss, which is 0 where the truth is unknown."""


class Head(NamedTuple):
    hidden_weight: Float[Tensor, "hidden width"]
    hidden_bias: Float[Tensor, " hidden"]
    output_weight: Float[Tensor, "outputs hidden"]
    output_bias: Float[Tensor, " outputs"]

    def logits(self, states: Float[Tensor, "rows width"]) -> Float[np.ndarray, "rows outputs"]:
        parts = []
        for rows in states.split(_PREDICTED_TOGETHER):
            hidden = product(rows.float().cpu(), self.hidden_weight, self.hidden_bias, "relu")
            parts.append(product(hidden, self.output_weight, self.output_bias))
        return torch.cat(parts).numpy()

    def attribute(
        self, output: int, states: Float[Tensor, "rows width"], code: Code, dictionary: Dictionary
    ) -> tuple[dict[int, float], float]:
        """What each feature adds to an output's mean logit over some residues, and what the features leave.

        These are integrated gradients from the dictionary's mean state, which one ReLU layer gives in closed form.
        The remainder is the part of the state that the code does not hold.
        """
        states = states.float().cpu()
        mean = dictionary.mean.cpu()
        start = functional.linear(mean, self.hidden_weight, self.hidden_bias)
        end = functional.linear(states, self.hidden_weight, self.hidden_bias)
        rise = end.relu() - start.relu()
        slopes = torch.where(end == start, (start > 0).float(), rise / (end - start))
        gradients = (slopes * self.output_weight[output]) @ self.hidden_weight

        indices, values = (part.cpu() for part in code)
        directions = dictionary.W_dec[code.indices].cpu()
        shares = values * (directions @ gradients[..., None])[..., 0] / len(states)
        by_feature = indices.flatten().bincount(shares.flatten())
        total = float((rise @ self.output_weight[output]).mean())
        features = {index: float(by_feature[index]) for index in indices.unique().tolist()}
        return features, total - float(shares.sum())


def _starting_head(width: int, hidden: int, truth: np.ndarray, weights: np.ndarray, generator: torch.Generator) -> Head:
    """Each output starts at its own rate, or the first steps would all go to learning that most are rare."""
    rates = ((truth * weights).sum(0) + 0.1) / (weights.sum(0) + 1)
    return Head(
        torch.randn(hidden, width, generator=generator) / width**0.5,
        torch.zeros(hidden),
        torch.zeros(len(rates), hidden),
        torch.from_numpy(rates).float().logit(),
    )


@torch.enable_grad()
def fit_head(
    states: Float[Tensor, "all width"], rows: np.ndarray, examples: Examples, hidden: int, epochs: float, seed: int
) -> Head:
    """Fit on some `rows` of the states. The head that is returned takes states as they are, not standardised."""
    random = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(seed)
    some = random.permutation(rows)[:20_000]
    scale, mean = torch.std_mean(states[some].float(), dim=0, correction=0)
    scale = scale.clamp_min(1e-6)
    head = Head(*(part.requires_grad_() for part in _starting_head(len(mean), hidden, *examples(some), generator)))

    steps = max(_FEWEST_STEPS, round(epochs * len(rows) / _BATCH))
    weights_and_biases = [
        {"params": [head.hidden_weight, head.output_weight], "weight_decay": _WEIGHT_DECAY},
        {"params": [head.hidden_bias, head.output_bias], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(weights_and_biases, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, steps, pct_start=0.1)
    order = np.concatenate([random.permutation(rows) for _ in range(-(-steps * _BATCH // len(rows)))])
    # Drawing a new mask costs as much as the products do, so a few are drawn once and shared out.
    masks = (torch.rand(16 * _BATCH, len(mean), generator=generator) > _INPUT_DROPOUT) / (scale * (1 - _INPUT_DROPOUT))
    for batch in order[: steps * _BATCH].reshape(steps, _BATCH):
        first = random.integers(len(masks) - _BATCH)
        inputs = (states[batch] - mean) * masks[first : first + _BATCH]
        activations = functional.linear(inputs, head.hidden_weight, head.hidden_bias).relu()
        logits = functional.linear(activations, head.output_weight, head.output_bias)
        truth, weights = map(torch.from_numpy, examples(batch))
        optimiser.zero_grad()
        # This is the gradient of the weighted cross-entropy, whose own value nothing needs.
        logits.backward((logits.detach().sigmoid() - truth) * weights / _BATCH)
        optimiser.step()
        schedule.step()

    fitted = Head(*(part.detach() for part in head))
    weight = fitted.hidden_weight / scale
    return fitted._replace(hidden_weight=weight, hidden_bias=fitted.hidden_bias - weight @ mean)


def save_heads(heads: Mapping[str, Head], path: Path) -> None:
    tensors = {f"{name}.{part}": tensor for name, head in heads.items() for part, tensor in head._asdict().items()}
    with atomic(path) as partial:
        save_file(tensors, partial)


def load_head(path: Path, name: str) -> Head:
    tensors = load_file(path)
    return Head(*(tensors[f"{name}.{part}"] for part in Head._fields))

"""The peers' dictionaries, trained as their own trainers do it, on given states. Each returns a function from states
to their reconstruction and the features that fired.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from sae_lens import TopKTrainingSAE, TopKTrainingSAEConfig
from sae_lens.config import LoggingConfig, SAETrainerConfig
from sae_lens.training.sae_trainer import SAETrainer
from sparsify import SparseCoder, SparseCoderConfig
from torch import Tensor

import foldlens
from foldlens.taps import ACTIVE

Trained = Callable[[Tensor], tuple[Tensor, Tensor]]


class Job(NamedTuple):
    states: Tensor
    features: int
    k: int
    batch_size: int
    steps: int
    learning_rate: float = 4e-4

    def batches(self):
        while True:
            for rows in torch.randperm(len(self.states)).split(self.batch_size):
                if len(rows) == self.batch_size:
                    yield self.states[rows]


def ours(job: Job, precision: str = "float32") -> Trained:
    epochs = job.steps * job.batch_size / len(job.states)
    dictionary = foldlens.train_dictionary(*job[:4], epochs, precision, learning_rate=job.learning_rate)

    def apply(states):
        code = dictionary.encode(states)
        return dictionary.decode(code), code.indices[code.values > ACTIVE].unique()

    return apply


def sparsify(job: Job) -> Trained:
    """Its trainer runs a language model itself, so this is that trainer's step, with its Adam option."""
    coder = SparseCoder(job.states.shape[1], SparseCoderConfig(num_latents=job.features, k=job.k), job.states.device)
    coder.b_dec.data = job.states.mean(0)
    optimiser = torch.optim.Adam(coder.parameters(), job.learning_rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * job.steps), (1 - step / job.steps) / 0.95)
    )
    for _, batch in zip(range(job.steps), job.batches(), strict=False):
        coder.set_decoder_norm_to_unit_norm()
        coder(batch).fvu.backward()
        coder.remove_gradient_parallel_to_decoder_directions()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()

    def apply(states):
        out = coder(states)
        return out.sae_out, out.latent_indices[out.latent_acts > ACTIVE].unique()

    return apply


def sae_lens(job: Job) -> Trained:
    device = str(job.states.device)
    sae = TopKTrainingSAE(TopKTrainingSAEConfig(job.states.shape[1], job.features, device=device, k=job.k))
    sae.b_dec.data = job.states.mean(0)
    config = SAETrainerConfig(
        total_training_samples=job.steps * job.batch_size,
        train_batch_size_samples=job.batch_size,
        lr=job.learning_rate,
        lr_end=job.learning_rate / 10,
        lr_warm_up_steps=job.steps // 20,
        lr_decay_steps=job.steps // 5,
        dead_feature_window=max(job.steps // 10, 50),
        device=device,
        logger=LoggingConfig(log_to_wandb=False),
    )
    SAETrainer(config, sae, job.batches()).fit()
    return lambda states: (sae(states), (sae.encode(states) > ACTIVE).any(0).nonzero())

"""Dictionaries trained on the same real states of Sapling, for the same steps, and scored on unrelated proteins."""

from functools import partial

import numpy as np
import torch

import foldlens
from benchmarks import peers
from benchmarks.timing import header, row
from foldlens.pipeline.state_samples import sample_pairs
from foldlens.proteins.homology import clusters, hold_out
from foldlens.proteins.input_files import read_input
from tests.manual import ROOT

# Features, k and batch size.
SIZES = {"single.4": (512, 16, 2048), "pair.7": (1024, 8, 2048)}
STEPS = 1000
RATE = 1e-3
PAIRS_PER_PROTEIN = 4000


def sample_states() -> dict[str, list[torch.Tensor]]:
    """For each tap, the training rows and the held-out ones."""
    proteins = read_input(ROOT / "corpus/fitted.fasta").within("", 300).proteins
    sequences = [protein.sequence for protein in proteins]
    random = np.random.default_rng(0)
    held = hold_out(clusters(sequences), 0.25, random)
    rows = {tap: ([], []) for tap in SIZES}
    for index, fold in foldlens.load_model("sapling").fold_many(sequences, taps=SIZES):
        pairs, _ = sample_pairs(fold, min(PAIRS_PER_PROTEIN, len(fold.sequence) ** 2), random)
        for tap, state in fold.states.items():
            rows[tap][int(held[index])].append(state.flatten(0, 1)[pairs] if state.ndim == 3 else state)
    return {tap: [torch.cat(side) for side in sides] for tap, sides in rows.items()}


if __name__ == "__main__":
    torch.manual_seed(0)
    samples = sample_states()
    header("tap", "trainer", "held-out explained variance", "features that fire there")
    trainers = {"sparsify": peers.sparsify, "sae-lens": peers.sae_lens, "ours, fp32": peers.ours}
    for tap, (train, test) in samples.items():
        for name, trainer in (trainers | {"ours, auto": partial(peers.ours, precision="auto")}).items():
            trained = trainer(peers.Job(train, *SIZES[tap], STEPS, RATE))
            with torch.no_grad():
                rebuilt, live = trained(test)
            explained = 1 - (rebuilt - test).square().sum() / (test - test.mean(0)).square().sum()
            row(tap, name, f"{explained:.4f}", f"{len(live) / SIZES[tap][0]:.1%}")

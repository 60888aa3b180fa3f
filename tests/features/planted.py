"""A population of random proteins on ideal backbones, in which effects can be planted."""

from dataclasses import replace

import numpy as np

from foldlens.features.population import Population
from foldlens.features.residue_properties import EXPERIMENT, OWN_FOLD, Residues, measure_residues
from foldlens.proteins.geometry import IDEAL
from foldlens.proteins.known_sites import Known
from foldlens.proteins.sequences import Protein

LENGTH = 60


def population(count=150, known=lambda sequence, random: Known()):
    """Every third protein is held out, every other has an experimental structure, and shapes are drawn by chance."""
    random = np.random.default_rng(0)
    proteins = []
    parts = []
    backbone = np.full((LENGTH, 5, 3), np.nan)
    backbone[:, :3] = IDEAL[:3] + np.arange(LENGTH)[:, None, None] * np.array([3.5, 0, 0])
    for number in range(count):
        sequence = "".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), LENGTH))
        proteins.append(Protein(f"p{number}", sequence, known=known(sequence, random), origin="ab"[number % 2]))
        drawn = {
            "shape": random.integers(3, size=LENGTH // 6).repeat(6),
            "exposure": random.random(LENGTH),
            "source": np.full(LENGTH, EXPERIMENT if number % 2 else OWN_FOLD),
        }
        parts.append(replace(measure_residues(proteins[-1], backbone), **drawn))
    return Population(proteins, np.arange(count), np.arange(count) % 3 == 0, Residues.joined(parts))

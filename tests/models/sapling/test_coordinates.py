"""Geometry that is exactly right must give back its structure."""

import numpy as np
import pytest
import torch
from torch.nn.functional import one_hot

from foldlens.models.fold import Distogram
from foldlens.models.sapling.coordinates import expected_lddt
from foldlens.models.sapling.model import structure_from
from foldlens.models.sapling.network import BINS, EDGES, Geometry, distance_bins
from foldlens.proteins.geometry import CA, frames, lddt, tm_score
from tests.samples import UBIQUITIN


def perfect_geometry(backbone):
    atoms = torch.from_numpy(backbone[:, :3])
    axes = torch.from_numpy(frames(backbone))
    ca = atoms[:, CA]
    offsets = (atoms - ca[:, None]).repeat(len(ca), 1, 1, 1)
    offsets[:, :, CA] = ca - ca[:, None]
    logits = 30.0 * one_hot(distance_bins(torch.cdist(ca, ca)), BINS)
    return Geometry(logits, logits, offsets @ axes[:, None], torch.full((len(ca), len(ca), 2), -1.0))


@pytest.fixture(scope="module")
def backbone(sapling):
    return sapling.fold(UBIQUITIN).atoms[:, :5].numpy()


@pytest.mark.parametrize("hand", [1, -1])
def test_either_mirror_image_is_told_from_the_other(backbone, hand):
    built = structure_from(UBIQUITIN, perfect_geometry(hand * backbone))
    assert tm_score(built.atoms[:, CA].numpy(), hand * backbone[:, CA]) > 0.99
    assert built.plddt.mean() > 90


def test_confidence_is_the_lddt_against_a_distogram_that_is_sure(backbone):
    moved = backbone[:, CA] + np.random.default_rng(0).normal(0, 1, (76, 3)).astype(np.float32)
    expected = expected_lddt(Distogram(perfect_geometry(backbone).ca_logits, EDGES), torch.from_numpy(moved))
    np.testing.assert_allclose(expected, lddt(moved, backbone[:, CA]), atol=0.06)  # Bins are 0.75 Å wide.

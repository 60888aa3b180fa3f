import biotite.structure as biotite
import numpy as np
import pytest
import tmtools
from scipy.spatial.transform import Rotation

from foldlens.proteins.geometry import contact_precision, distances, lddt, tm_score


def chain_and_copy(seed, noise, length=90):
    """A compact chain, and a copy that is disturbed, hinged, turned and moved."""
    random = np.random.default_rng(seed)
    points = [np.zeros(3)]
    for step in random.normal(size=(length - 1, 3)):
        step -= 0.05 * points[-1]
        points.append(points[-1] + 3.8 * step / np.linalg.norm(step))
    model = np.array(points) + random.normal(0, noise, (length, 3))
    model[65:] = Rotation.from_rotvec([0, noise, 0]).apply(model[65:])
    return Rotation.random(rng=random).apply(model) + 9, np.array(points)


@pytest.mark.parametrize("noise", [0, 0.5, 1, 2])
def test_tm_score_equals_tm_aligns(noise):
    model, reference = chain_and_copy(1, noise)
    same = "A" * len(model)
    expected = tmtools.tm_align(model, reference, same, same, alignment=[same, same]).tm_norm_chain2
    assert tm_score(model, reference) == pytest.approx(expected, abs=0.01)


def test_a_mirror_image_keeps_its_lddt_but_not_its_tm_score():
    _, reference = chain_and_copy(2, 0)
    assert lddt(-reference, reference).min() == 1
    assert tm_score(-reference, reference) < 0.6


def test_lddt_equals_biotites():
    model, reference = chain_and_copy(5, 1)
    atoms = biotite.AtomArray(len(reference))
    atoms.coord = reference
    atoms.res_id = np.arange(len(reference))
    np.testing.assert_allclose(lddt(model, reference), biotite.lddt(atoms, model, aggregation="residue"), atol=1e-6)


def test_contact_precision_counts_only_distant_pairs():
    _, points = chain_and_copy(4, 0)
    apart = distances(points)
    contacts = np.triu(apart < 8, 24).sum()
    assert contacts > 0
    assert contact_precision(-apart, points) == min(contacts, len(points)) / len(points)
    assert contact_precision(apart, points) == 0

import numpy as np

from foldlens.proteins.homology import clusters, hold_out

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")


def families(count=20, members=3, identity=0.75):
    random = np.random.default_rng(0)
    ancestors = [random.choice(LETTERS, random.integers(80, 200)) for _ in range(count)]
    return [
        "".join(np.where(random.random(len(ancestor)) < identity, ancestor, random.choice(LETTERS, len(ancestor))))
        for ancestor in ancestors
        for _ in range(members)
    ]


def test_planted_families_are_found_and_unrelated_sequences_stay_apart():
    assert clusters(families()).tolist() == np.repeat(range(20), 3).tolist()
    assert len(set(clusters(families(identity=0)))) == 60


def test_a_family_is_held_out_whole():
    held = hold_out(clusters(families()), 0.2, np.random.default_rng(0)).reshape(20, 3)
    assert held.sum() == 12
    assert (held.all(1) == held.any(1)).all()


def test_nothing_is_held_out_of_one_family():
    assert not hold_out(clusters(families(count=1)), 0.5, np.random.default_rng(0)).any()

import numpy as np
import pytest
import torch

from foldlens.circuits.biochemistry import EdgeEnd, judge_edge
from foldlens.circuits.edge_ablation import control_ratios, matched_direction
from foldlens.circuits.edge_estimates import choose_proteins, estimate_edges
from foldlens.circuits.records import Ablation


def test_a_real_edge_stands_clear_with_a_true_error_and_noise_rarely_does():
    random = np.random.default_rng(0)
    activations = random.uniform(1, 3, 100)
    traced = choose_proteins(activations, np.ones(100), 16)
    slopes = np.repeat([2.0, 0.0], 2000)
    weights, errors, clear = estimate_edges(
        activations[traced, None] * slopes + random.normal(size=(16, 4000)), traced, activations
    )
    assert weights[:2000].mean() == pytest.approx(2 * activations.mean(), rel=0.01)
    assert errors.mean() == pytest.approx(weights[2000:].std(), rel=0.1)
    assert clear[:2000].all()
    assert clear[2000:].mean() < 0.08


def test_an_edge_whose_size_is_in_doubt_is_kept_only_if_its_sign_is_not():
    attributions = np.array([[100, 1, 1, 1, 1, 1, 1], [100, -1, 1, -1, 1, -1, 1], [100, 0, 0, 0, 0, 0, 0]]).T
    assert estimate_edges(attributions, np.arange(7), np.ones(7)).clear.tolist() == [True, False, False]


def test_the_cheapest_proteins_are_chosen_and_none_is_silent():
    activations, lengths = np.array([0, 2.0, 0, 1, 3]), np.array([40, 40, 40, 40, 80])
    assert [choose_proteins(activations, lengths, most).tolist() for most in (2, 8)] == [[1, 3], [1, 3, 4]]


def test_the_matched_control_keeps_the_norm_and_the_cosine_and_nothing_else():
    write, reader, random = torch.nn.functional.normalize(
        torch.randn(3, 64, generator=torch.Generator().manual_seed(0))
    )
    matched = matched_direction(write, 3 * reader, random)
    assert (float(matched.norm()), float(matched @ reader)) == pytest.approx((1, float(write @ reader)), abs=1e-5)
    assert abs(matched @ write) < 0.4


def test_a_planted_ratio_is_inside_its_interval():
    random = np.random.default_rng(0)
    cases = [
        Ablation(effect=3 * a, random=b, matched=None, shift=abs(c), random_shift=abs(d), matched_shift=None)
        for a, b, c, d in random.normal(size=(400, 4))
    ]
    ratios = control_ratios([f"pair.1.{index // 4}" for index in range(400)], cases)
    assert list(ratios) == ["random", "random_shift"]
    assert 2 < ratios["random"].low < 3 < ratios["random"].high < 4
    assert ratios["random_shift"].low < 1 < ratios["random_shift"].high


def residue(letter):
    return EdgeEnd("single", "Any", "chemical", "identity", letter)


def concept(track, label, category):
    return EdgeEnd(track, label, category, "concept", "A")


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        (residue("G"), residue("G"), "supported"),
        (residue("G"), residue("W"), "unsupported"),
        (residue("G"), concept("pair", "Pairs, 2 apart in sequence", "local/turn"), "supported"),
        (residue("D"), concept("pair", "Antiparallel strand partners", "beta-sheet pairing"), "unsupported"),
        (residue("V"), concept("single", "Buried residue", "burial"), "supported"),
        (residue("V"), concept("single", "Residue with no long-range contact", "contact"), "unsupported"),
        (residue("V"), concept("pair", "Pairs between buried residues", "mixed/other"), "no claim"),
        (concept("single", "In a disulfide", "disulfide"), concept("pair", "", "long-range tertiary"), "supported"),
        (
            concept("single", "In a loop", "secondary structure"),
            concept("pair", "", "long-range tertiary"),
            "unsupported",
        ),
        (concept("single", "Buried", "burial"), concept("single", "Packed", "contact"), "supported"),
        (concept("pair", "", "helix packing"), concept("pair", "", "beta-sheet pairing"), "unsupported"),
        (EdgeEnd("single", "unexplained", None, None, "G"), residue("G"), "no claim"),
    ],
)
def test_a_verdict_is_the_same_in_both_directions(one, other, verdict):
    assert judge_edge(one, other) == judge_edge(other, one)
    assert judge_edge(one, other)[0] == verdict

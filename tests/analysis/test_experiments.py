"""What steering and explanations say of their own results, on the bundled atlas."""

import pytest

import foldlens
from tests.samples import UBIQUITIN


@pytest.fixture(scope="module")
def atlas(sapling):
    return foldlens.open_atlas(precision="float32", device="cpu")


@pytest.fixture(scope="module")
def strongest(atlas):
    """Ubiquitin's strongest feature at each tap."""
    return {feature.tap: feature for feature in reversed(atlas.annotate(UBIQUITIN).proteins[0].features)}


def test_scaling_where_a_feature_is_silent_says_so(atlas, strongest):
    change = atlas.steer(UBIQUITIN, [foldlens.Scaling(feature="pair.4.486", scale=5, sites=[(5, 9)])])
    assert change.notes == ["pair.4.486 does not fire at 5, 9, so scaling it there changes nothing."]
    assert max(change.shift) == 0

    feature = strongest["single.4"]
    change = atlas.steer(UBIQUITIN, [foldlens.Scaling(feature=feature.id, scale=5, sites=[feature.activations.i[:1]])])
    assert change.notes == []
    assert max(change.shift) > 0


def test_scaling_a_tap_that_cannot_reach_the_fold_says_so(atlas, strongest):
    change = atlas.steer(UBIQUITIN, {strongest["single.7"].id: 10})
    assert max(change.shift) == 0
    assert "reads its fold from the pair track alone" in change.notes[0]


def test_a_change_to_the_pair_track_alone_is_a_disruption(atlas, strongest):
    change = atlas.steer(UBIQUITIN, {strongest["pair.7"].id: 0})
    by_track = change.disruption_by_track
    assert (by_track["single"], by_track["lm"]) == (0, 0)
    assert change.disruption == by_track["pair"] / 2 > 0


def test_causes_that_add_up_to_more_than_the_activation_are_an_excess_and_not_a_negative_share(atlas):
    why = atlas.explain(UBIQUITIN, "pair.7.68")
    assert why.unexplained == 0
    assert why.excess == pytest.approx(sum(leg.attributed for leg in why.legs) / why.activation - 1)
    assert why.excess > 0.1

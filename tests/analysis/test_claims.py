"""What results say of themselves, on the bundled atlas."""

import csv
import io

import numpy as np
import pytest

import foldlens
from foldlens.atlas.export import export_table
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


def test_a_features_maximum_in_the_atlas_is_its_first_examples(atlas):
    for listed in atlas.features(limit=10_000).items[::100]:
        examples = atlas.feature(listed.id).examples
        assert listed.example_max == (examples[0].max if examples else None)
    rare = atlas.feature("lm.30.1307")
    assert (rare.max, rare.example_max) == pytest.approx((4.2, 0.87), abs=0.05)


def test_a_feature_with_no_label_has_no_score(atlas):
    unnamed = [feature for feature in atlas.features(limit=10_000).items if feature.label == "unexplained"]
    assert {feature.label_score for feature in unnamed} == {None}
    measured = [atlas.feature(feature.id).labels[0] for feature in unnamed[::50]]
    assert {(label.score, label.measurement) for label in measured} == {(None, None)}
    rows = csv.DictReader(io.StringIO(export_table(atlas.stores, "features", "csv").decode()))
    assert {row["fit"] for row in rows if row["measured_label"] == "unexplained"} == {""}


@pytest.mark.parametrize(("verdict", "least"), [("supported", 0), (None, 100), ("supported", 100)])
def test_the_routes_shares_are_of_the_edges_that_pass_the_filters(atlas, verdict, least):
    passing = [
        row for row in atlas.stores.circuits.rows() if abs(row["weight"]) >= least and verdict in (None, row["verdict"])
    ]
    routes = np.array([f"{row['source'].split('.')[0]} to {row['target'].split('.')[0]}" for row in passing])
    weights = np.abs([row["weight"] for row in passing])
    flow = atlas.flow("pair to pair", verdict, least)
    into_pair = weights[np.char.endswith(routes, "pair")].sum()
    assert flow.shares["single to pair"] == pytest.approx(weights[routes == "single to pair"].sum() / into_pair)
    assert dict(flow.filters) == {"route": "pair to pair", "verdict": verdict, "min_weight": least}

"""The numbers that the bundled atlas shows agree with one another."""

import csv
import io

import numpy as np
import pytest

import foldlens
from foldlens.atlas.table_export import export_table


@pytest.fixture(scope="module")
def atlas():
    return foldlens.open_atlas()


def test_a_features_maximum_in_the_atlas_is_its_first_examples(atlas):
    for listed in atlas.features(limit=20_000).items[::100]:
        examples = atlas.feature(listed.id).examples
        assert listed.example_max == (examples[0].max if examples else None)
    # A feature's maximum is over the reference too, whose proteins the atlas does not hold.
    listed = [one for one in atlas.features(track="lm", limit=20_000).items if one.example_max]
    assert all(one.example_max <= one.max for one in listed)
    assert any(one.max > 2 * one.example_max for one in listed)


def test_a_feature_with_no_label_has_no_score(atlas):
    unnamed = [feature for feature in atlas.features(limit=20_000).items if feature.label == "unexplained"]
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

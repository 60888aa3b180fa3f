"""Experiments, through HTTP and Python, held to plain splices in the model's own fold."""

import io
import json

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch

import foldlens
from tests.samples import PEPTIDES
from tests.servers import Reply

NAME = "P01501"
SEQUENCE = PEPTIDES[NAME][1]


def strongest(atlas, tap):
    return next(feature for feature in atlas.annotate(SEQUENCE).proteins[0].features if feature.tap == tap)


def parts(atlas, feature):
    tap, _, index = feature.rpartition(".")
    return tap, foldlens.load_dictionary(atlas.folder / "dictionaries" / tap), int(index)


@pytest.mark.parametrize("tap", ["single.3", "pair.3"])
def test_an_explanation_adds_up_at_all_sites_and_at_one(outcome, small_atlas, tap):
    feature = strongest(small_atlas, tap)
    whole = outcome("explanations", protein=NAME, feature=feature.id)["result"]
    assert whole == small_atlas.explain(NAME, feature.id).model_dump(mode="json")
    site = [end[0] for end in (feature.activations.i, feature.activations.j) if end]
    peak = outcome("explanations", input=SEQUENCE, feature=feature.id, site=site)["result"]
    assert (peak["sites"], peak["activation"]) == (1, pytest.approx(feature.max, rel=1e-4))
    for result in (whole, peak):
        assert [leg["tap"] for leg in result["legs"]] == ["single.2", "pair.2"]
        errors = [abs(sum(cause["weight"] for cause in leg["causes"]) - leg["change"]) for leg in result["legs"]]
        assert sum(errors) <= 0.02 * sum(abs(leg["change"]) for leg in result["legs"])
        accounted = sum(leg["attributed"] for leg in result["legs"])
        assert accounted == pytest.approx((1 - result["unexplained"] + result["excess"]) * result["activation"])


def test_an_ablation_equals_a_splice_and_only_a_public_one_is_listed_with_its_edge(
    outcome, client, small_atlas, esmfold
):
    edge = max(
        (row for row in small_atlas.stores.circuits.rows() if row["source"][0] == row["target"][0]),
        key=lambda row: abs(row["weight"]),
    )
    ends = {"source": edge["source"], "target": edge["target"]}
    test = outcome("ablations", **ends)["result"]
    case = test["cases"][0]
    sequence = PEPTIDES[edge["example"]][1]
    assert (case["protein"], np.sign(case["effect"])) == (edge["example"], np.sign(edge["weight"]))

    (first, early, source), (last, late, target) = (parts(small_atlas, name) for name in ends.values())
    real = esmfold.fold(sequence, 0, [last])
    without = esmfold.fold(
        sequence, 0, [last], {first: lambda x: x - early.encode(x).of(source)[..., None] * early.W_dec[source]}
    )
    sites = late.encode(real.states[last]).of(target) > 0.01
    lost = (real.states[last] - without.states[last])[sites].sum(0) @ late.encoder[target]
    shift = (real.distogram.logits.softmax(-1) - without.distogram.logits.softmax(-1)).abs().sum(-1).mean()
    assert (case["effect"], case["shift"]) == pytest.approx((float(lost), float(shift)), rel=1e-3)

    assert outcome("ablations", input=sequence, **ends)["status"] == "done"
    assert client.get(f"/api/edges/{edge['source']}/{edge['target']}").json()["tests"] == [test]


def test_scaling_by_one_returns_the_original_exactly(outcome, small_atlas):
    scalings = [{"feature": strongest(small_atlas, tap).id, "scale": 1} for tap in ("single.0", "pair.2")]
    result = outcome("steerings", protein=NAME, scalings=scalings)["result"]
    assert result["changed"] == result["original"]
    assert (result["tm_score"], max(result["shift"]), result["gained"], result["lost"]) == (1, 0, [], [])


def test_steering_at_one_site_equals_a_splice_there(small_atlas, esmfold):
    feature = strongest(small_atlas, "single.2")
    position = feature.activations.i[0]
    tap, dictionary, index = parts(small_atlas, feature.id)
    change = small_atlas.steer(NAME, [foldlens.Scaling(feature=feature.id, scale=4, sites=[(position,)])])
    write = torch.eye(len(SEQUENCE))[position - 1, :, None] * 3 * feature.max * dictionary.W_dec[index]
    expected = esmfold.fold(SEQUENCE, 0, splices={tap: lambda state: state + write}).ca
    found = torch.tensor(change.changed.ca)
    torch.testing.assert_close(torch.pdist(found), torch.pdist(expected), atol=0.02, rtol=0)
    np.testing.assert_allclose((found - torch.tensor(change.original.ca)).norm(dim=1), change.shift, atol=0.01)
    assert change.tm_score < 1
    assert (
        {one.after > one.before for one in change.gained} == {one.after < one.before for one in change.lost} == {True}
    )
    assert min(int(one.id.split(".")[1]) for one in change.gained + change.lost) > 2


@pytest.mark.parametrize("route", ["inspections", "explanations", "steerings", "ablations"])
def test_an_accession_is_looked_up_by_the_worker_and_gives_what_python_does(
    outcome, client, server, small_atlas, route
):
    feature = strongest(small_atlas, "single.3").id
    question = {
        "inspections": {"features": [feature]},
        "explanations": {"feature": feature},
        "steerings": {"scalings": [{"feature": feature}]},
        "ablations": {"source": strongest(small_atlas, "single.2").id, "target": feature},
    }[route]
    assert client.post(f"/api/{route}", json={"input": "P12345", **question}).status_code == 202
    assert not server.seen
    assert "no entry" in outcome(route, input="P12345", **question)["error"]

    entry = {"primaryAccession": "P12345", "sequence": {"value": SEQUENCE}}
    server.routes["/uniprotkb/P12345.json"] = Reply(json.dumps(entry))
    python = {
        "inspections": lambda: small_atlas.inspect("P12345", [feature]),
        "explanations": lambda: small_atlas.explain("P12345", feature),
        "steerings": lambda: small_atlas.steer("P12345", {feature: 0}),
        "ablations": lambda: small_atlas.ablate(question["source"], feature, "P12345"),
    }[route]
    for _ in range(2):  # An entry can change, so the repeat is queued too, which `outcome` asserts.
        assert outcome(route, input="P12345", **question)["result"] == python().model_dump(mode="json")


def test_the_flow_sums_the_exported_edges(client):
    edges = pq.read_table(io.BytesIO(client.get("/api/export/edges.parquet").content)).to_pylist()
    forward = sum(abs(row["weight"]) for row in edges if (row["source"][0], row["target"][0]) == ("s", "p"))
    flow = client.get("/api/flow", params={"route": "single to pair"}).json()
    assert sum(link["weight"] for link in flow["links"]) == pytest.approx(forward)
    link = flow["links"][0]
    ends = {end: "{track}.{block}:{concept}".format(**link[end]) for end in ("source", "target")}
    behind = client.get("/api/edges", params=ends | {"limit": 1000}).json()["items"]
    assert sum(edge["weight"] for edge in behind) == pytest.approx(link["signed"])
    into_pair = sum(abs(row["weight"]) for row in edges if row["target"][0] == "p")
    assert flow["shares"]["single to pair"] == pytest.approx(forward / into_pair)
    least = float(np.median([abs(row["weight"]) for row in edges]))
    heavy = client.get("/api/flow", params={"min_weight": least, "verdict": "no claim"}).json()["links"]
    passing = [row for row in edges if abs(row["weight"]) >= least and row["verdict"] == "no claim"]
    assert sum(link["edges"] for link in heavy) == len(passing) > 0
    assert len(client.get("/api/export/flow.csv").text.splitlines()) == 1 + len(client.get("/api/flow").json()["links"])


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("explanations", {"protein": NAME, "feature": "pair.0.1"}, "first tapped block"),
        ("explanations", {"protein": NAME, "feature": "pair.3.1", "site": [4]}, "2 position(s)"),
        ("explanations", {"feature": "pair.3.1"}, "either protein or input"),
        ("explanations", {"input": ">a\nM\n>b\nM", "feature": "pair.3.1"}, "takes one"),
        ("explanations", {"input": "P12345 P01501", "feature": "pair.3.1"}, "list of 2 identifiers"),
        ("ablations", {"source": "pair.3.1", "target": "pair.0.1"}, "later block"),
        ("steerings", {"protein": NAME, "scalings": [{"feature": "lm.1.1"}]}, "no feature"),
        ("steerings", {"protein": NAME, "scalings": [{"feature": "pair.0.16"}]}, "no feature"),
        ("steerings", {"protein": NAME, "scalings": [{"feature": "single.0.1", "sites": [[0]]}]}, "from 1 to 26"),
        ("steerings", {"protein": NAME, "scalings": []}, "at least one"),
    ],
)
def test_an_impossible_experiment_is_refused_before_it_is_queued(client, route, body, cause):
    reply = client.post(f"/api/{route}", json=body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]

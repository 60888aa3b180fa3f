"""The circuit's routes on the bundled atlas, held to its table of edges; and saved views."""

import io

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import func, select, update

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.tables import Job, View
from foldlens.circuits.records import Case, EdgeTest
from foldlens.jobs.queue import Jobs
from foldlens.server.app import create_app
from foldlens.settings import Settings


@pytest.fixture(scope="module")
def atlas():
    return Atlas()


@pytest.fixture(scope="module")
def edges(atlas):
    return pq.read_table(atlas.files.edge_file(), columns=["source", "target", "weight"]).to_pylist()


@pytest.fixture
def catalog_settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def client(atlas, catalog):
    return TestClient(create_app([atlas], Jobs(catalog), Settings(), "127.0.0.1"), base_url="http://localhost")


def tap_of(feature):
    return feature.rpartition(".")[0]


def key_of(node):
    return "{track}.{block}:{concept}".format(**node)


def test_edges_into_different_taps_are_ranked_by_their_share_of_the_tap(client, atlas, edges):
    totals = {}
    for edge in edges:
        totals[tap_of(edge["target"])] = totals.get(tap_of(edge["target"]), 0) + abs(edge["weight"])
    feature = client.get("/api/features", params={"track": "single", "block": 4, "sort": "edges"}).json()["items"][0]
    own = [edge for edge in edges if feature["id"] in (edge["source"], edge["target"])]
    shares = sorted((abs(edge["weight"]) / totals[tap_of(edge["target"])] for edge in own), reverse=True)
    listed = client.get(f"/api/features/{feature['id']}/edges", params={"limit": 50}).json()["items"]
    assert [edge["share"] for edge in listed] == pytest.approx(shares[:50], rel=1e-4)
    sizes = [abs(edge["weight"]) for edge in listed]
    assert sizes != sorted(sizes, reverse=True)

    nodes = [edge[end] for edge in listed for end in ("source", "target")]
    whole = sorted((edge.share for edge in atlas.circuits.graph(nodes).edges), reverse=True)
    assert [edge.share for edge in atlas.circuits.graph(nodes, limit=10).edges] == whole[:10]


def test_every_edge_of_a_link_can_be_reached_and_their_shares_add_up_to_the_links(client):
    flow = client.get("/api/flow").json()
    shares = [link["share"] for link in flow["links"]]
    assert shares == sorted(shares, reverse=True)
    link = next(link for link in flow["links"] if 500 < link["edges"] <= 1000)
    ends = {end: key_of(link[end]) for end in ("source", "target")}
    pages = [client.get("/api/edges", params=ends | {"offset": at, "limit": 500}).json()["items"] for at in (0, 500)]
    assert len({(edge["source"], edge["target"]) for page in pages for edge in page}) == link["edges"]
    assert sum(edge["share"] for page in pages for edge in page) == pytest.approx(link["share"])
    assert client.get("/api/flow", params={"route": "pair to single"}).json()["story"] == flow["story"]


@pytest.mark.parametrize("concept", ["Helices", "unexplained"])
def test_a_concept_opens_as_a_graph_of_all_its_features_with_edges_on_both_sides(client, atlas, concept):
    found = client.get("/api/flow/concept", params={"node": f"single.4:{concept}"}).json()
    own = [feature["id"] for feature in found["features"]]
    assert len(own) == found["total"] == atlas.features.concept_keys().count(("single", 4, concept)) > 6
    graph = client.get("/api/graph", params={"nodes": ",".join(own + found["partners"])}).json()
    assert {edge["source"] for edge in graph["edges"] if edge["target"] in own} | {
        edge["target"] for edge in graph["edges"] if edge["source"] in own
    } == set(found["partners"])
    assert {partner.split(".")[1] for partner in found["partners"]} == {"2", "6"}
    assert client.get("/api/flow/concept", params={"node": "single.4:Nothing"}).status_code == 404


def test_the_table_of_edges_has_concepts_and_users_ablations(client, atlas, catalog):
    edge = client.get("/api/highlights").json()["edges"][0]
    ends = {end: edge[end] for end in ("source", "target")}

    def finish(effects, **request):
        controls = {"random": -1, "matched": None, "shift": 0, "random_shift": 0, "matched_shift": None}
        cases = [Case(protein=name, effect=effect, **controls) for name, effect in effects.items()]
        result = EdgeTest(provenance=atlas.manifest.provenance, cases=cases, **ends).model_dump_json()
        job = client.post("/api/ablations", json=ends | request).json()["id"]
        with catalog.begin() as connection:
            connection.execute(update(Job).filter_by(id=job).values(status="done", result=result))

    finish({"A": 2, "B": 4})
    finish({"private": 100}, input="GSAWKELVTDPYRF")
    table = pq.read_table(io.BytesIO(client.get("/api/export/edges.parquet").content))
    (row,) = table.filter(pc.is_valid(table["user_effect"])).to_pylist()
    assert (row["user_proteins"], row["user_effect"], row["user_random"]) == ("A B", 3, 1)
    for end, feature in ends.items():
        assert (row[end], row[f"{end}_concept"]) == (feature, client.get(f"/api/features/{feature}").json()["concept"])


@pytest.mark.parametrize("name", ["", " \n "])
def test_a_view_needs_a_name(client, name):
    reply = client.post("/api/views", json={"name": name, "arrangement": {"nodes": [], "pinned": [], "groups": []}})
    assert (reply.status_code, reply.json()["detail"]) == (422, "A view needs a name.")


def test_a_submissions_view_is_listed_only_with_its_id_and_goes_with_it(client, catalog):
    submission = client.post("/api/submissions", json={"input": "GSAWKELVTDPYRF"}).json()["id"]

    def save(name, **why):
        nodes = ["residue.3", "head.29.6", "pair.4.1", "pair.4.remainder"]
        arrangement = {"nodes": nodes, "pinned": nodes[:1], "groups": [], "why": {"contact": "3-11", **why}}
        return client.post("/api/views", json={"name": name, "arrangement": arrangement}).status_code

    def names(**query):
        return [view["name"] for view in client.get("/api/views", params=query).json()["items"]]

    assert (save("public", protein="P01542"), save("mine", protein="protein", submission=submission)) == (201, 201)
    assert (names(), names(submission=submission)) == (["public"], ["mine"])
    client.delete(f"/api/jobs/{submission}")
    assert names(submission=submission) == []
    assert (save("late", protein="protein", submission=submission), save("next", protein="P01542")) == (404, 201)
    with catalog.connect() as connection:
        assert connection.scalar(select(func.count()).select_from(View)) == 2

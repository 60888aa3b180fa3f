"""What the pages read, held to the atlas's own files."""

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch

import foldlens
from tests.samples import PEPTIDES

BUNDLED = {"atlas": "atlas"}


def test_facets_and_orders_equal_plain_filters_and_sorts(client, atlases):
    rows = [row for row in atlases[1].features.rows() if row["track"] == "pair" and row["block"] == 7]
    facets = BUNDLED | {
        "track": "pair",
        "block": 7,
        "min_score": 0.75,
        "min_frequency": 1 / 512,
        "max_frequency": 1 / 64,
    }
    wanted = [row for row in rows if (row["label_score"] or 0) >= 0.75 and 1 / 512 <= row["frequency"] < 1 / 64]
    found = client.get("/api/features", params=facets | {"sort": "max", "limit": 1000}).json()["items"]
    assert [one["id"] for one in found] == [row["id"] for row in sorted(wanted, key=lambda row: -row["max"])] != []
    assert set(client.get("/api/map", params=facets).json()["ids"]) == {row["id"] for row in wanted}


def test_similar_features_are_the_nearest_decoders_and_lie_near_on_the_map(client, atlases):
    listed = client.get("/api/map", params=BUNDLED | {"track": "single"}).json()
    places = dict(zip(listed["ids"], np.array([listed["x"], listed["y"]]).T, strict=True))
    folder = atlases[1].folder / "dictionaries"
    decoders = {block: foldlens.load_dictionary(folder / f"single.{block}").W_dec for block in "02467"}
    rows = torch.stack([decoders[name.split(".")[1]][int(name.split(".")[2])] for name in places])
    near = []
    for at in range(0, len(places), 250):
        name = listed["ids"][at]
        cosines = torch.cosine_similarity(rows, rows[at][None])
        nearest = client.get(f"/api/features/{name}", params=BUNDLED).json()["similar"]
        assert nearest[0]["cosine"] == pytest.approx(float(cosines.topk(2).values[1]), abs=0.006)
        assert {one["id"].split(".")[1] for one in nearest} == set(decoders)
        near.append(np.linalg.norm(places[name] - places[nearest[0]["id"]]))
    assert np.median(near) < 0.03


def test_examples_are_aligned_at_their_peaks(client):
    for track in ("single", "pair"):
        name = client.get("/api/features", params=BUNDLED | {"track": track}).json()["items"][0]["id"]
        stretches = client.get(f"/api/features/{name}", params=BUNDLED).json()["stretches"]
        assert {one["weak"] for one in stretches} == {False, True}
        for stretch in stretches:
            sequence = client.get(f"/api/proteins/{stretch['protein']}", params=BUNDLED).json()["sequence"]
            assert len(stretch["windows"]) == (2 if track == "pair" else 1)
            for window in stretch["windows"]:
                middle = len(window["letters"]) // 2
                assert window["letters"].strip() in sequence
                assert (window["letters"][middle], window["values"][middle]) == (
                    sequence[window["position"] - 1],
                    stretch["value"],
                )


def test_one_search_finds_features_and_proteins(client):
    found = client.get("/api/search", params={"q": "p01542"}).json()
    assert ([one["id"] for one in found["proteins"]["items"]], found["features"]["total"]) == (["P01542"], 0)
    listed = client.get("/api/proteins").json()["items"]
    assert {one["id"]: one["length"] for one in listed} == {name: len(one[1]) for name, one in PEPTIDES.items()}
    shown = client.get("/api/highlights", params=BUNDLED).json()
    assert len({one["category"] for one in shown["features"]}) == len(shown["features"]) > 5
    assert len({(edge["source"][0], edge["target"][0]) for edge in shown["edges"]}) == 4


def test_a_proteins_stored_features_are_what_folding_it_gives(client, outcome):
    stored = client.get("/api/proteins/P01542/features").json()["items"]
    chosen = [next(one for one in stored if one["track"] == track) for track in ("single", "pair")]
    result = outcome("inspections", protein="P01542", features=[one["id"] for one in chosen])["result"]
    for kept, computed in zip(chosen, result["features"], strict=True):
        assert (kept["max"], kept["prevalence"]) == pytest.approx((computed["max"], computed["prevalence"]), rel=1e-2)
    assert len(result["features"][1]["activations"]["values"]) == round(result["features"][1]["prevalence"] * 46**2)


def test_an_inspection_reads_the_code_at_a_pair_and_ends_at_the_folds_contacts(outcome, small_atlas, esmfold):
    result = outcome("inspections", protein="P01542", site=[3, 40], depth=True)["result"]
    fold = esmfold.fold(PEPTIDES["P01542"][1], 0, ["pair.3"])
    code = foldlens.load_dictionary(small_atlas.folder / "dictionaries/pair.3").encode(fold.states["pair.3"][2, 39])
    expected = {
        f"pair.3.{index}": value for index, value in zip(*(part.tolist() for part in code), strict=True) if value > 0.01
    }
    assert expected
    assert {one["id"]: one["value"] for one in result["site"] if one["id"].startswith("pair.3.")} == pytest.approx(
        expected, rel=1e-4
    )
    assert [one["block"] for one in result["depth"]] == [0, 2, 3, 4, 5]
    assert result["depth"][-1]["contacts"] == small_atlas.annotate(fold.sequence).proteins[0].contacts.model_dump()
    assert result["depth"][0]["contacts"] != result["depth"][-1]["contacts"]


def test_a_graph_holds_the_edges_among_its_nodes_and_a_view_of_it_is_kept(client, small_atlas):
    edges = pq.read_table(small_atlas.folder / "edges/0.parquet").to_pylist()
    nodes = list(dict.fromkeys(edge[end] for edge in edges[::40] for end in ("source", "target")))
    graph = client.get("/api/graph", params={"nodes": ",".join(nodes)}).json()
    among = {(edge["source"], edge["target"]) for edge in edges if {edge["source"], edge["target"]} <= set(nodes)}
    assert {(edge["source"], edge["target"]) for edge in graph["edges"]} == among

    arrangement = {"nodes": nodes, "pinned": nodes[:1], "groups": [{"name": "<b>Å\0", "members": nodes[:2]}]}
    saved = client.post("/api/views", json={"name": "core", "arrangement": arrangement}).json()
    assert [view["arrangement"] for view in client.get("/api/views").json()["items"]] == [arrangement]
    assert client.get("/api/views", params=BUNDLED).json()["total"] == 0
    assert [client.delete(f"/api/views/{saved['id']}").status_code for _ in range(2)] == [204, 404]

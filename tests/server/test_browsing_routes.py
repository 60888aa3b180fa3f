"""Searching and browsing the bundled atlas, through the API."""

import sqlite3
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
from fastapi.testclient import TestClient

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.database import open_catalog
from foldlens.catalog.edits import Edits
from foldlens.jobs.queue import Jobs
from foldlens.server.app import create_app
from foldlens.settings import Settings
from foldlens.storage import layout


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"))
    catalog = open_catalog(settings)
    app = create_app([Atlas(None, Edits(catalog))], Jobs(catalog), settings, "127.0.0.1")
    client = TestClient(app, base_url="http://localhost/api")

    def get(path, **params):
        return client.get(path, params=params).raise_for_status().json()

    def ids(path, **params):
        return [one["id"] for one in get(path, **params)["items"]]

    yield SimpleNamespace(get=get, ids=ids, post=client.post)
    catalog.dispose()


def test_opening_and_listing_build_no_index(monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: pytest.fail("An index was built."))
    atlas = Atlas()
    assert atlas.proteins.search().total == atlas.manifest.corpus.proteins


@pytest.mark.parametrize(
    ("query", "accession", "within"),
    [
        ("Ras", "P01112", 3),
        ("H-Ras", "P01112", 1),
        ("TP53", "P04637", 1),
        ("human hemoglobin alpha", "P69905", 1),
        ("beta haemoglobin human", "P68871", 1),
        ("E. coli thioredoxin 1", "P0AA25", 1),
        ("p01112", "P01112", 1),
    ],
)
def test_the_search_and_the_listing_find_the_same_protein_first(api, query, accession, within):
    listed = api.get("proteins", q=query, limit=8)
    assert accession in [one["id"] for one in listed["items"][:within]]
    assert api.get("search", q=query)["proteins"] == {"items": listed["items"], "total": listed["total"]}


def test_an_organisms_proteins_come_most_confident_first(api):
    found = api.get("proteins", q="E. coli")["items"]
    assert all("Escherichia coli" in one["name"] for one in found)
    assert [one["confidence"] for one in found] == sorted((one["confidence"] for one in found), reverse=True) != []


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("parallel", " parallel"),
        ("anti-parallel", "antiparallel"),
        ("β-sheet", "strand"),
        ("disulphide", "disulfide"),
        ("P-loop", "binding"),
    ],
)
def test_the_search_the_listing_and_the_map_find_the_same_features(api, query, wanted):
    listed = api.get("features", q=query, limit=5)
    assert {wanted in f" {one['label'].lower()}" for one in listed["items"]} == {True}
    assert api.get("search", q=query, limit=5)["features"] == {"items": listed["items"], "total": listed["total"]}
    assert len(api.get("map", q=query)["ids"]) == listed["total"]


def test_a_tap_finds_its_features(api):
    assert api.ids("features", q="pair.4.", sort="id") == api.ids("features", track="pair", block=4, sort="id")


def test_the_list_starts_with_varied_domains_and_sites_and_goes_on_to_structure(api):
    first = api.get("features", limit=20)["items"]
    assert {one["category"] for one in first} <= {"domain or motif", "functional site", "disulfide"}
    assert len({one["label"] for one in first}) == len(first)
    assert all(one["label_score"] >= 0.7 and one["proteins"] > 0 for one in first)
    pairs = api.get("features", track="pair", limit=20)["items"]
    assert {one["category"] for one in pairs} <= {"disulfide", "beta-sheet pairing", "helix packing"}


def test_an_edit_is_found_at_once_stays_in_the_score_filter_and_is_not_reverted_by_a_blank(api):
    filters = {"min_score": 0.9, "sort": "score", "category": "burial"}
    before = api.ids("features", **filters)
    feature = before[0]
    edits = f"features/{feature}/edits"
    assert api.ids("features", q="greek key") == []
    api.post(edits, json={"label": "Greek-key β-barrels"})
    assert api.ids("features", q="greek key beta barrel") == [feature]
    assert api.ids("features", **filters) == before

    for blank in ("", " \n"):
        refusal = api.post(edits, json={"label": blank})
        assert (refusal.status_code, "cannot be blank" in refusal.text) == (422, True)
    assert api.get(f"features/{feature}")["label_origin"] == "edited"
    api.post(edits, json={"label": None})
    assert api.ids("features", q="greek key") == []


@pytest.mark.parametrize("route", ["", "/features", "/similar", "/findings"])
def test_an_accession_is_found_in_any_case(api, route):
    assert api.get(f"proteins/p01112{route}") == api.get(f"proteins/P01112{route}")


def test_a_protein_lists_every_feature_that_it_is_an_example_of(api):
    rows = pq.read_table(layout.BUNDLED / layout.EXAMPLES, columns=["feature", "protein"])
    protein = max(rows["protein"].value_counts().to_pylist(), key=lambda one: one["counts"])["values"]
    stored = {row["feature"] for row in rows.to_pylist() if row["protein"] == protein}
    stored &= set(pq.read_table(layout.BUNDLED / layout.FEATURES, columns=["id"])["id"].to_pylist())
    pages = [api.get(f"proteins/{protein}/features", offset=at, limit=100) for at in range(0, len(stored), 100)]
    listed = [one for page in pages for one in page["items"]]
    assert sorted(one["id"] for one in listed) == sorted(stored)
    assert {page["total"] for page in pages} == {len(stored)}
    taps = {one["tap"] for one in listed}
    assert {one["tap"] for one in listed[: len(taps)]} == taps


def test_a_trace_is_its_fold_turned_and_never_mirrored_with_the_site_in_front(api):
    for feature in api.ids("features", limit=3):
        examples = api.get(f"features/{feature}")["examples"]
        for example, trace in zip(examples, api.get(f"features/{feature}/traces")["items"], strict=True):
            ca = np.array(api.get(f"proteins/{example['protein']}")["ca"])
            turn, *_ = np.linalg.lstsq(ca - ca.mean(0), trace["ca"])
            np.testing.assert_allclose(turn @ turn.T, np.eye(3), atol=0.02)
            assert np.linalg.det(turn) > 0
            assert trace["ca"][example["activations"]["i"][0] - 1][2] >= 0

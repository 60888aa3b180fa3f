import csv
import io
import json
import resource
import shutil

import pyarrow.parquet as pq
import pytest
import torch
from fastapi.testclient import TestClient

from foldlens.atlas.atlas import Atlas
from foldlens.jobs.leases import Leases
from foldlens.jobs.queue import Jobs, open_jobs
from foldlens.server import app
from foldlens.server.guards import MAX_BODY
from foldlens.settings import Settings
from foldlens.storage.manifest import read_manifest


def test_pages_of_a_filtered_listing_hold_each_feature_once(client):
    def listing(**params):
        return client.get("/api/features", params={"track": "pair", "block": 0, **params}).json()

    whole = listing(limit=1000)
    paged = [item for offset in range(0, whole["total"], 7) for item in listing(offset=offset, limit=7)["items"]]
    assert paged == whole["items"]
    assert {item["id"].rpartition(".")[0] for item in paged} == {"pair.0"}


def test_search_matches_words_and_puts_an_exact_id_first(client):
    def search(text):
        return client.get("/api/features", params={"q": text, "atlas": "atlas"}).json()["items"]

    assert search(" PAIR.0.1 ")[0]["id"] == "pair.0.1"
    assert {"antiparallel" in f"{item['label']} {item['concept']}".lower() for item in search("Antiparallel pair")} == {
        True
    }
    assert {item["category"] for item in search("local/turn")} == {"local/turn"}
    assert search("%") == search("' OR 1=1 --") == []


def test_a_concept_lists_as_many_features_as_it_counts(client):
    concepts = client.get("/api/concepts?atlas=atlas").json()["items"]
    assert {concept["track"] for concept in concepts} == {"single", "pair", "lm"}
    for concept in concepts[::10]:
        params = {"atlas": "atlas", "track": concept["track"], "concept": concept["name"]}
        assert client.get("/api/features", params=params).json()["total"] == concept["features"]


def test_an_edit_is_shown_searched_and_exported_and_can_be_undone(client):
    feature = "/api/features/pair.0.1"
    text = '=HYPERLINK("x"), <b>Å'
    original = client.get(feature).json()
    assert client.post(f"{feature}/edits", json={"label": f" {text}\n", "author": "lab"}).status_code == 201
    edited = client.get(feature).json()
    assert (edited["label"], edited["label_origin"], edited["label_score"]) == (text, "edited", None)
    assert edited["labels"] == original["labels"]
    assert [item["id"] for item in client.get("/api/features?q=hyperlink").json()["items"]] == ["pair.0.1"]
    assert client.get(f"{feature}?atlas=atlas").json()["label_origin"] == "measured"

    rows = csv.DictReader(io.StringIO(client.get("/api/export/features.csv").content.decode("utf-8-sig")))
    exported = {row["id"]: row for row in rows}
    assert len(exported) == client.get("/api/features").json()["total"]
    assert (exported["pair.0.1"]["label"], exported["pair.0.1"]["measured_label"]) == (f"'{text}", original["label"])
    assert text in pq.read_table(io.BytesIO(client.get("/api/export/features.parquet").content))["label"].to_pylist()

    history = client.post(f"{feature}/edits", json={"label": None}).json()["items"]
    assert [(edit["label"], edit["author"]) for edit in history] == [(None, ""), (text, "lab")]
    assert client.get(feature).json() == original


@pytest.mark.parametrize(
    ("feature", "label", "status"), [("x", "a", 404), ("pair.0.1", "a" * 201, 422), ("pair.0.1", "\0", 422)]
)
def test_a_bad_edit_is_refused(client, feature, label, status):
    assert client.post(f"/api/features/{feature}/edits", json={"label": label}).status_code == status


def test_an_edge_is_listed_from_both_of_its_ends(client):
    feature = client.get("/api/features", params={"block": 3}).json()["items"][0]
    edges = client.get(f"/api/features/{feature['id']}/edges").json()
    assert edges["total"] == feature["edges"] > 0
    edge = edges["items"][0]
    assert edge in client.get(f"/api/features/{edge['source']}/edges?direction=out").json()["items"]
    assert edge in client.get(f"/api/features/{edge['target']}/edges?direction=in").json()["items"]


def test_each_reply_names_the_model_of_the_atlas_that_was_picked(client):
    assert client.get("/api/health").json()["model"] == "folder:random"
    for entry in client.get("/api/atlases").json()["items"]:
        for choice in (entry["name"], entry["key"]):
            reply = client.get("/api/features", params={"atlas": choice}).json()
            assert reply["model"] == entry["manifest"]["provenance"]["model"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("features/pair.0.9999", 404),
        ("features/x/edges", 404),
        ("proteins/x", 404),
        ("submissions/x", 404),
        ("features?atlas=x", 404),
        ("nothing", 404),
        ("features?limit=1001", 422),
        ("features?offset=-1", 422),
        ("features?track=double", 422),
    ],
)
def test_a_bad_request_gets_a_sentence(client, path, status):
    reply = client.get(f"/api/{path}")
    assert (reply.status_code, type(reply.json()["detail"])) == (status, str)


def test_a_submission_gives_what_python_gives(outcome, small_atlas):
    text = ">a\ngsawkelv*\n>b\nM7K\n>c\n" + "M" * 1025
    done = outcome("submissions", input=text)
    assert (done["status"], len(done["result"]["refused"])) == ("done", 2)
    assert done["result"] == small_atlas.annotate(text).model_dump(mode="json")


def test_running_out_of_memory_fails_one_job(outcome, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("foldlens.analysis.analyzer.Analyzer.annotate", lambda *_: torch.empty(2**60, dtype=torch.uint8))
        assert "ran out of memory" in outcome("submissions", input="MKV")["error"]
    assert outcome("submissions", input="MKV")["status"] == "done"


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), ("M" * 1025, "limit"), (">p\nM\n" * 51, "limit is 50")])
def test_unusable_input_is_refused_before_it_is_queued(client, text, cause):
    reply = client.post("/api/submissions", json={"input": text})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


def test_a_path_is_never_opened(client, tmp_path):
    (tmp_path / "p.fasta").write_text(">p\nMKV")
    assert client.post("/api/submissions", json={"input": str(tmp_path / "p.fasta")}).status_code == 422


def test_a_large_body_is_refused_with_its_limit_whether_or_not_it_states_its_length(client):
    body = json.dumps({"input": "M" * MAX_BODY}).encode()
    for content in (body, iter([body])):
        reply = client.post("/api/submissions", content=content, headers={"Content-Type": "application/json"})
        assert (reply.status_code, reply.json()) == (413, {"detail": "A request may hold up to 20 MB."})


@pytest.mark.parametrize("built", [True, False])
def test_every_error_is_a_sentence_in_json(client_of, tmp_path, monkeypatch, built):
    monkeypatch.setattr(app, "PAGES", tmp_path)
    if built:
        (tmp_path / "assets").mkdir()
        (tmp_path / "index.html").write_text("<html>")
    client = client_of()
    replies = [client.put("/api/views"), client.get("/assets/none.js"), client.get("/", headers={"Range": "bytes=99-"})]
    assert [reply.status_code for reply in replies] == [405, 404, 416 if built else 404]
    assert {type(reply.json()["detail"]) for reply in replies} == {str}


def test_no_reply_holds_a_path_of_the_server(small_atlas, language_folder, catalog, outcome, tmp_path_factory):
    folder = shutil.copytree(small_atlas.folder, tmp_path_factory.mktemp("a private place") / "my atlas")
    small_atlas.manifest.model_copy(update={"scorer": str(language_folder)}).write(folder)
    manifest = read_manifest(folder)
    assert (manifest.scorer, manifest.provenance.model) == (str(language_folder), small_atlas.model)
    client = TestClient(app.create_app([Atlas(folder)], Jobs(catalog), Settings()), base_url="http://localhost")
    job = outcome("submissions", input="GSAWK")["id"]
    replies = [client.get(f"/api/submissions/{job}{rest}") for rest in ("", "/files/protein.cif")]
    replies += [client.get(path) for path in client.app.openapi()["paths"] if "{" not in path]
    replies += [client.post("/api/mutations", json={"input": "M" * length}) for length in (5, 1023)]
    (folder / "evidence.parquet").write_bytes(b"damaged")
    replies.append(damaged := client.get("/api/features/pair.0.1"))
    assert "cannot read my atlas/evidence.parquet" in damaged.json()["detail"]
    assert [reply.url for reply in replies if tmp_path_factory.getbasetemp().name in reply.text] == []
    assert client.get("/api/features").json()["model"]["source"] == "folder:random"


def test_a_full_queue_is_refused(client, monkeypatch):
    monkeypatch.setattr("foldlens.jobs.queue.MAX_WAITING", 1)
    assert [client.post("/api/submissions", json={"input": text}).status_code for text in ("M", "MK")] == [202, 429]


def test_a_server_is_ready_only_with_a_worker_on_each_queue(client, catalog, atlases):
    keys = [atlas.manifest.key for atlas in atlases]
    Leases(catalog, keys, ["batches"]).announce()
    assert "No worker is running for the submissions" in client.get("/api/ready").json()["detail"]
    job = client.post("/api/submissions", json={"input": "MKV"}).json()["id"]
    assert client.get(f"/api/jobs/{job}").json()["workers"] == 0
    Leases(catalog, keys, ["submissions"]).announce()
    assert list(client.get("/api/ready").json()["workers"].values()) == [1, 1]


def test_a_server_whose_home_is_full_is_not_ready(atlases, tmp_path):
    """A limit on the size of files stands in for the end of the disk."""
    settings = Settings(home=tmp_path)
    jobs = open_jobs(settings)
    client = TestClient(app.create_app(atlases[:1], jobs, settings), base_url="http://localhost")
    Leases(jobs.engine, [atlases[0].manifest.key]).announce()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        full = client.get("/api/ready")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (full.status_code, client.get("/api/ready").status_code) == (503, 200)
    assert full.json()["detail"] == "The server cannot write to its home folder: File too large."

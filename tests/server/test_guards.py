"""Who may write, and what one client can learn of another."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from foldlens import Refusal
from foldlens.settings import Settings

TOKEN = "a token that is long enough"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
VIEW = {"name": "v", "arrangement": {"nodes": ["pair.0.1"], "pinned": [], "groups": []}}
WRITES = {"submissions": {"input": "MKV"}, "features/pair.0.1/edits": {"label": "x"}, "views": VIEW}


def statuses(client, headers=None):
    return [client.post(f"/api/{route}", json=body, headers=headers).status_code for route, body in WRITES.items()]


def test_another_site_cannot_use_a_local_server(client):
    assert client.get("/api/health", headers={"Host": "elsewhere.example"}).status_code == 400
    for origin in ("http://elsewhere.example", "http://localhost:1", "null"):
        assert statuses(client, {"Origin": origin}) == [403] * 3
    assert statuses(client, {"Origin": "http://localhost"}) == [202, 201, 201]
    as_a_form_would = {"Content-Type": "text/plain"}
    assert client.post("/api/submissions", content='{"input": "M"}', headers=as_a_form_would).status_code == 422
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


def test_beyond_this_machine_writing_needs_the_token(client_of):
    assert statuses(client_of("0.0.0.0"), BEARER) == statuses(client_of(hosts="lab.example")) == [403] * 3
    guarded = client_of("0.0.0.0", token=TOKEN, hosts="Lab.example, other.example")
    assert guarded.get("/api/features", headers={"Host": "lab.example:8000"}).status_code == 200
    assert statuses(guarded) == statuses(guarded, {"Authorization": "Bearer wrong"}) == [401] * 3
    assert statuses(guarded, BEARER) == [202, 201, 201]
    assert statuses(client_of("0.0.0.0", token=TOKEN, public_submissions=True)) == [202, 401, 401]


def test_every_write_but_a_jobs_own_is_guarded(client_of):
    guarded = client_of("0.0.0.0", token=TOKEN)
    open_to_all = {
        path
        for path, methods in guarded.app.openapi()["paths"].items()
        for method in methods.keys() - {"get"}
        if guarded.request(method, path).status_code != 401
    }
    assert open_to_all == {"/api/jobs/{job}", "/api/jobs/{job}/cancel"}


def test_writes_past_the_rate_are_refused_and_reads_are_not(client_of):
    client = client_of(writes_a_minute=2)
    assert statuses(client) == [202, 201, 429]
    assert client.get("/api/features").status_code == 200


def test_no_cache_tells_one_client_what_another_submitted(client_of, worker, small_atlas, monkeypatch):
    mine = client_of("0.0.0.0", public_submissions=True)
    theirs = TestClient(mine.app, base_url=mine.base_url)
    prepare = small_atlas.analyzer.encoder.model.prepare
    folded = []
    monkeypatch.setattr(
        small_atlas.analyzer.encoder.model, "prepare", lambda *given: folded.extend(given[0]) or prepare(*given)
    )

    def submit(client):
        job = client.post("/api/submissions", json={"input": "GSAWKW"}).json()["id"]
        status = client.get(f"/api/jobs/{job}").json()["status"]
        worker.drain()
        return status

    assert [submit(mine), submit(mine), submit(theirs)] == ["queued", "done", "queued"]
    assert folded == ["GSAWKW"] * 2


def test_deleting_a_submission_deletes_its_experiments(client):
    job, other = (client.post("/api/submissions", json={"input": text}).json()["id"] for text in ("GSAWK", "MKV"))
    child = client.post(f"/api/mutations?parent={job}", json={"input": "GSAWK"}).json()["id"]
    grandchild = client.post(f"/api/mutations?parent={child}", json={"input": "GSAWK"}).json()["id"]
    assert client.delete(f"/api/jobs/{job}").status_code == 204
    assert [client.get(f"/api/jobs/{one}").status_code for one in (job, child, grandchild, other)] == [
        404,
        404,
        404,
        200,
    ]
    late = client.post(f"/api/mutations?parent={job}", json={"input": "GSAWK"})
    assert (late.status_code, "has been deleted" in late.json()["detail"]) == (404, True)


def test_requests_that_are_repeated_at_once_store_one_thing(client):
    with ThreadPoolExecutor(6) as pool:
        for route, body in WRITES.items():
            replies = [pool.submit(client.post, f"/api/{route}", json=body) for _ in range(6)]
            assert len({reply.result().raise_for_status().text for reply in replies}) == 1
    assert [client.get(f"/api/{route}").json()["total"] for route in ("views", "features/pair.0.1/edits")] == [1, 1]
    assert client.app.state.jobs.counts() == {("submissions", "queued"): 1}
    client.post("/api/views", json=VIEW | {"arrangement": VIEW["arrangement"] | {"pinned": ["pair.0.1"]}})
    for label in ("y", "x"):
        client.post("/api/features/pair.0.1/edits", json={"label": label})
    assert [client.get(f"/api/{route}").json()["total"] for route in ("views", "features/pair.0.1/edits")] == [2, 3]


def test_two_clients_never_share_a_job_even_on_an_atlas_protein(client_of):
    mine = client_of("0.0.0.0", public_submissions=True)
    theirs = TestClient(mine.app, base_url=mine.base_url)
    assert "foldlens_owner" in mine.get("/api/atlases").cookies
    first, again, other = (
        client.post("/api/inspections", json={"protein": "P01542", "depth": True}).json()["id"]
        for client in (mine, mine, theirs)
    )
    assert first == again != other


def test_logs_and_metrics_hold_neither_a_submission_nor_its_id(outcome, client, caplog, monkeypatch):
    def crash(_, reading, __):
        raise KeyError(reading.proteins[0].sequence)

    monkeypatch.setattr("foldlens.analysis.analyzer.Analyzer.annotate", crash)
    with caplog.at_level(logging.INFO, "foldlens"):
        failed = outcome("submissions", input="WKWKWK")
    assert (failed["status"], "KeyError" in failed["error"]) == ("failed", True)
    told = str([vars(record) for record in caplog.records if record.name == "foldlens"])
    for text in (told, metrics := client.get("/api/metrics").text):
        assert ("/api/submissions/{job}" in text, failed["id"] in text) == (True, False)
    assert "WKWKWK" not in told + failed["error"]
    assert 'foldlens_jobs{queue="submissions",status="failed"} 1.0' in metrics


@pytest.mark.parametrize("name", ["TOKEN", "WRITES_A_MINUTE"])
def test_a_bad_setting_is_refused_by_name_and_not_repeated(monkeypatch, name):
    monkeypatch.setenv(f"FOLDLENS_{name}", "hunter2")
    with pytest.raises(Refusal, match=f"FOLDLENS_{name}") as refusal:
        Settings()
    assert "hunter2" not in str(refusal.value)

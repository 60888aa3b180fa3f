import base64
import gzip
import json
import threading

import pytest

from tests.servers import Reply


def test_a_files_own_bytes_and_an_accession_give_what_its_text_does(outcome, server):
    expected = outcome("submissions", input=">P12345\nGSAWK")["result"]["proteins"][0]["ca"]
    packed = base64.b64encode(gzip.compress(">P12345\r\ngsawk".encode("utf-16"))).decode()
    assert outcome("submissions", input=packed, encoding="base64")["result"]["proteins"][0]["ca"] == expected
    assert "no entry" in outcome("submissions", input="P12345")["error"]
    entry = {"primaryAccession": "P12345", "sequence": {"value": "GSAWK"}}
    server.routes["/uniprotkb/P12345.json"] = Reply(json.dumps(entry))
    assert outcome("submissions", input="P12345")["result"]["proteins"][0]["ca"] == expected


def test_a_repeat_is_done_at_once_until_a_label_is_edited(outcome, client):
    def repeat():
        return client.get(
            "/api/submissions/" + client.post("/api/submissions", json={"input": "GSAWK"}).json()["id"]
        ).json()

    first = outcome("submissions", input="GSAWK")
    assert repeat()["result"] == first["result"]
    assert (
        client.get(f"/api/submissions/{first['id']}/files/protein.cif").text == first["result"]["proteins"][0]["mmcif"]
    )
    assert client.get(f"/api/submissions/{first['id']}/files/protein.exe").status_code == 404
    client.post("/api/features/pair.0.1/edits", json={"label": "new"})
    assert repeat()["status"] == "queued"


def test_mutations_and_variants_give_what_python_does(outcome, small_atlas):
    assert outcome("mutations", input="GSAWK")["result"] == small_atlas.mutations("GSAWK").model_dump(mode="json")
    compared = outcome("variants", input="GSAWK", variants=["W4A"])["result"]
    assert compared == small_atlas.variants("GSAWK", "W4A").model_dump(mode="json")


def test_a_landscape_gives_an_estimate_and_stops_when_it_is_cancelled(client, leases, worker, monkeypatch):
    job = client.post("/api/mutations", json={"input": "GSAWK" * 40}).json()["id"]
    report = leases.report
    seen = []

    def cancel_midway(held, stage, share, seconds):
        report(held, stage, share, seconds)
        if share:
            seen.append(client.get(f"/api/mutations/{job}").json())
            assert client.post(f"/api/jobs/{job}/cancel").status_code == 204

    monkeypatch.setattr(leases, "report", cancel_midway)
    worker.drain()
    assert [(state["status"], state["seconds_left"] > 0) for state in seen] == [("running", True)]
    assert client.get(f"/api/mutations/{job}").json()["status"] == "cancelled"


@pytest.mark.parametrize(
    ("route", "rest"),
    [("submissions", {}), ("mutations", {}), ("variants", {"variants": ["G1A"]}), ("inspections", {})],
)
def test_cancelling_a_job_whose_download_hangs_frees_the_worker(client, worker, server, route, rest):
    asked = threading.Event()
    answer = threading.Event()
    server.routes["/download/1ABC.cif"] = lambda _: (asked.set(), answer.wait(), Reply(status=404))[-1]
    job = client.post(f"/api/{route}", json={"input": "1ABC", **rest}).json()["id"]
    (working := threading.Thread(target=worker.drain)).start()
    try:
        assert asked.wait(30)
        client.post(f"/api/jobs/{job}/cancel")
        working.join(5)
        assert not working.is_alive()
    finally:
        answer.set()
    assert client.get(f"/api/jobs/{job}").json()["status"] == "cancelled"


def test_a_reply_can_be_held_until_its_job_ends(client, worker):
    address = "/api/submissions/" + client.post("/api/submissions", json={"input": "GSAWK"}).json()["id"]
    queued = client.get(address, params={"wait": 0.05}).json()
    assert (queued["status"], queued["ahead"], queued["workers"]) == ("queued", 0, 1)
    (working := threading.Timer(0.1, worker.drain)).start()
    assert client.get(address, params={"wait": 30}).json()["status"] == "done"
    working.join()


def test_a_submission_does_not_wait_for_a_batch_that_is_under_way(client, leases, worker, monkeypatch):
    batch = client.post("/api/submissions", json={"input": ">a\nGSAW\n>b\nGSAWK\n>c\nGSAWKE"}).json()["id"]
    report = leases.report
    sent = []
    statuses = []

    def submit_midway(held, stage, share, seconds):
        if held.id == batch and share:
            sent.append(client.post("/api/submissions", json={"input": "MKV" * (1 + len(sent))}).json()["id"])
            statuses.append(client.get(f"/api/jobs/{sent[0]}").json()["status"])
        report(held, stage, share, seconds)

    monkeypatch.setattr(leases, "report", submit_midway)
    worker.drain()
    assert statuses == ["queued", "done", "done"]
    assert len(client.get(f"/api/submissions/{batch}").json()["result"]["proteins"]) == 3


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("submissions", {"input": "é", "encoding": "base64"}, "not base64"),
        ("mutations", {"input": "M" * 1023}, "1,022"),
        ("variants", {"input": "GSAWK", "variants": ["A1G"]}, "position 1 is G"),
    ],
)
def test_a_bad_request_is_refused_before_it_is_queued(client, route, body, cause):
    reply = client.post(f"/api/{route}", json=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)

import base64
import gzip
import json
import threading

import pytest

from foldlens.jobs import queue
from foldlens.proteins.inputs import read_contents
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


def test_a_cancelled_or_failed_job_runs_again_under_its_own_id(client, outcome, worker, server):
    job = client.post("/api/variants", json={"input": "GSAWK", "variants": ["A3del"]}).json()["id"]
    client.post(f"/api/jobs/{job}/cancel")
    assert client.post(f"/api/jobs/{job}/restart").status_code == 204
    assert client.get(f"/api/jobs/{job}").json()["status"] == "queued"
    worker.drain()
    client.post(f"/api/jobs/{job}/restart")
    done = client.get(f"/api/variants/{job}").json()
    assert done["status"] == "done"
    assert done["result"]["variants"][0]["pairs"] == [[1, 1], [2, 2], [4, 3], [5, 4]]

    failed = outcome("submissions", input="P12345")["id"]
    entry = {"primaryAccession": "P12345", "sequence": {"value": "GSAWK"}}
    server.routes["/uniprotkb/P12345.json"] = Reply(json.dumps(entry))
    client.post(f"/api/jobs/{failed}/restart")
    worker.drain()
    again = client.get(f"/api/submissions/{failed}").json()
    assert again["error"] is None
    assert again["result"]["proteins"][0]["sequence"] == "GSAWK"


def test_running_a_job_again_needs_the_token_and_room_in_the_queue(client, client_of, monkeypatch):
    job = client.post("/api/submissions", json={"input": "GSAWK"}).json()["id"]
    client.post(f"/api/jobs/{job}/cancel")
    assert client_of(token="a-token-of-some-length").post(f"/api/jobs/{job}/restart").status_code == 401
    client.post("/api/submissions", json={"input": "GSAWKE"})
    monkeypatch.setattr(queue, "MAX_WAITING", 1)
    assert client.post(f"/api/jobs/{job}/restart").status_code == 429
    assert client.get(f"/api/jobs/{job}").json()["status"] == "cancelled"


def test_only_a_submission_that_stopped_gives_back_its_input(client):
    sent = {"input": "GSAWK", "encoding": "text", "chain": None, "force_protein": True, "file_name": None}
    job = client.post("/api/submissions", json=sent).json()["id"]
    assert client.get(f"/api/submissions/{job}/input").status_code == 404
    client.post(f"/api/jobs/{job}/cancel")
    assert client.get(f"/api/submissions/{job}/input").json() == sent


def test_a_proteins_json_holds_nothing_of_the_rest_of_its_batch(client, outcome):
    job = outcome("submissions", input=">a\nGSAW\n>b\nGSAWK\n>c\nGS7")
    alone = client.get(f"/api/submissions/{job['id']}/files/b.json").json()
    assert len(job["result"]["refused"]) == 1
    assert alone == job["result"] | {"proteins": [job["result"]["proteins"][1]], "refused": []}


def test_a_structures_chain_is_named_after_its_file(outcome):
    structure = outcome("submissions", input="GSAWK")["result"]["proteins"][0]["mmcif"]
    for file_name, name in [("1A8O.cif.gz", "1A8O_A"), ('../my "best".cif', "structure_A"), ("a b.cif", "a_b_A")]:
        assert outcome("submissions", input=structure, file_name=file_name)["result"]["proteins"][0]["id"] == name


@pytest.mark.parametrize("letters", ["ACGT" * 10, "CC(=O)Oc1ccccc1C(=O)O"])
def test_a_refusal_names_the_forms_checkbox_over_http_and_the_flag_elsewhere(client, outcome, letters):
    record = f">odd\n{letters}"
    causes = outcome("submissions", input=f"{record}\n>fine\nGSAWK")["result"]["refused"]
    for route, body in {
        "submissions": {"input": record},
        "mutations": {"input": record},
        "inspections": {"input": record},
        "comparisons": {"a": {"input": "GSAWK"}, "b": {"input": record}},
    }.items():
        causes.append(client.post(f"/api/{route}", json=body).json()["detail"])
    assert len(causes) == 5
    assert [cause for cause in causes if '"It is a protein"' not in cause or "force-protein" in cause] == []
    assert "--force-protein" in read_contents(record).refused[0]

"""Attribution graphs, patches, doses and comparisons: a job and a command each give what Python gives."""

import json

import pytest
from typer.testing import CliRunner

import foldlens
from foldlens.cli.main import app
from foldlens.jobs.kinds import KINDS
from foldlens.settings import Settings

OWN = "GSAWKELVTDPYRF"
CASES = {
    "attributions": (
        {"input": OWN, "contact": [3, 11], "nodes": 15},
        f"why {OWN} --contact 3 11 --nodes 15",
        lambda atlas: atlas.why(OWN, contact=(3, 11), nodes=15),
    ),
    "patches": (
        {"input": OWN, "donor": {"input": "W4del"}, "tap": "pair.2", "sites": [2, 3, [5, 9]]},
        f"patch {OWN} W4del --tap pair.2 --site 2-3 --site 5,9",
        lambda atlas: atlas.patch(OWN, "W4del", "pair.2", [2, 3, (5, 9)]),
    ),
    "patch-sweeps": (
        {"input": OWN, "donor": {"input": OWN[2:]}, "taps": ["lm.2"], "alignment": "auto"},
        f"patch {OWN} {OWN[2:]} --sweep --tap lm.2 --align",
        lambda atlas: atlas.patch_sweep(OWN, OWN[2:], ["lm.2"], alignment="auto"),
    ),
    "dose-responses": (
        {"input": OWN, "feature": "single.2.3", "strengths": [1, 4], "mode": "clamp", "contact": [3, 11]},
        f"steer {OWN} --feature single.2.3 --clamp 1 --clamp 4 --contact 3 11",
        lambda atlas: atlas.dose_response(OWN, "single.2.3", [1, 4], "clamp", contact=(3, 11)),
    ),
    "steerings": (
        {"input": OWN, "scalings": [{"feature": "lm.2.3", "add": 4, "sites": [[2]]}]},
        f"steer {OWN} --feature lm.2.3 --add 4 --site 2",
        lambda atlas: atlas.steer(OWN, [foldlens.Addition(feature="lm.2.3", add=4, sites=[(2,)])]),
    ),
    "comparisons": (
        {"a": {"input": OWN}, "b": {"input": "p.Trp4del"}},
        f"compare {OWN} p.Trp4del",
        lambda atlas: atlas.compare(OWN, "p.Trp4del"),
    ),
}


@pytest.fixture
def catalog_settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.mark.parametrize("route", CASES)
def test_a_job_and_a_command_give_what_python_gives(route, small_atlas, outcome, tmp_path):
    body, command, method = CASES[route]
    expected = json.loads(method(small_atlas).model_dump_json())
    assert outcome(route, **body)["result"] == expected
    options = [
        "--atlas",
        str(small_atlas.folder),
        "--precision",
        "float32",
        "--device",
        "cpu",
        "-o",
        str(tmp_path / "out"),
    ]
    run = CliRunner().invoke(app, [*command.split(), *options], catch_exceptions=False)
    (written,) = (tmp_path / "out").glob("*.json")
    assert json.loads(written.read_text()) == expected
    assert written.with_suffix(".txt").read_text() == run.stdout


@pytest.mark.parametrize("route", [route for route in CASES if route != "steerings"])
def test_a_job_reports_its_progress_and_stops_when_a_report_raises(route, small_atlas):
    (kind,) = (kind for kind in KINDS.values() if kind.route == route)
    arguments = kind.check(small_atlas.stores, kind.request(**CASES[route][0])).arguments

    def report(_stage, share):
        if 0 < share < 1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        kind.run(small_atlas.analyzer, arguments, report)


@pytest.mark.parametrize(
    ("route", "change", "cause"),
    [
        ("attributions", {"contact": [3, 3]}, "two different"),
        ("patches", {"donor": {"input": OWN[2:]}}, "needs an alignment"),
        ("patch-sweeps", {"taps": ["pair.9"]}, "no tap"),
        ("dose-responses", {"sites": [[40]]}, "from 1 to 14"),
        ("comparisons", {"b": {"input": "A4del"}}, "position 4 is W"),
    ],
)
def test_a_bad_request_is_refused_and_not_queued(route, change, cause, client, worker):
    reply = client.post(f"/api/{route}", json=CASES[route][0] | change)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]

import json
import pickle

import pytest
from typer.testing import CliRunner

from foldlens import Refusal
from foldlens.analysis.biohub_client import DESCRIBED
from foldlens.cli.main import app
from tests.servers import Reply

OTHER = "esmc-600m-2024-12-sae-layer27-k64-codebook16384"


@pytest.fixture
def run(server, monkeypatch):
    """The special tokens' rows hold the strongest feature of all, which must not be seen."""
    monkeypatch.setenv("FOLDLENS_BIOHUB_TOKEN", "secret")
    code = {"feature_indices": [[9], [7, 3], [3], [], [9]], "values": [[50], [2, 1], [0.5], [], [50]], "shape": [5, 16]}
    server.routes["/api/v1/encode"] = Reply(json.dumps({"outputs": {"sequence": [0, 20, 15, 7, 2]}}))
    server.routes["/api/v1/logits"] = Reply(json.dumps({"data": {"sae_outputs": {DESCRIBED: code, OTHER: code}}}))
    server.routes["/esm/protein/api/v1alpha1/features/7"] = Reply('{"description": "First residue"}')
    return lambda dictionary: CliRunner().invoke(app, ["biohub", "MKV", "--dictionary", dictionary])


def test_descriptions_are_shown_for_their_own_dictionary_and_no_other(run, server):
    (protein,) = json.loads(run(DESCRIBED).stdout)["proteins"]
    found = [(one["id"], one["activations"]["i"], one["description"]) for one in protein["features"]]
    assert found == [("lm.60.7", [1], "First residue"), ("lm.60.3", [1, 2], None)]
    assert [request.headers["Authorization"] for request in server.seen] == ["Bearer secret"] * 2 + [None] * 2
    assert json.loads(server.seen[1].body)["model"] == "esmc-6b-2024-12"
    assert {one["description"] for one in json.loads(run(OTHER).stdout)["proteins"][0]["features"]} == {None}


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(pickle.dumps({})), "not the JSON"), (Reply(status=401), "status 401")]
)
def test_a_pickle_or_a_refusal_is_an_error(run, server, reply, cause):
    server.routes["/api/v1/logits"] = reply
    result = run(DESCRIBED)
    assert (type(result.exception), result.stdout, cause in str(result.exception)) == (Refusal, "", True)

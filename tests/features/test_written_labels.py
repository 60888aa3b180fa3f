"""`foldlens label`, against a stand-in endpoint and, if FOLDLENS_TEST_LABELLER gives its address, a real one."""

import json
import os
import re
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import foldlens
from foldlens.cli.main import app
from foldlens.features.written_labels import prompts
from tests.servers import Reply

CHOSEN = ["--track", "single", "--query", "glycine", "--limit", "6"]


def answer(body):
    """Knows nothing but how to see a glycine."""
    text = body["messages"][1]["content"]
    if text.startswith("Description"):
        return json.dumps({"fitting": [int(number) for number in re.findall(r"^(\d+)\. \w*\[G\]", text, re.MULTILINE)]})
    return 'Here:\n```json\n{"label": "Tiny flexible residue", "category": "chemical", "kind": "identity"}\n```'


@pytest.fixture
def endpoint(server):
    def complete(request):
        status, content = faults.pop(0) if faults else (200, answer(json.loads(request.body)))
        headers = {"Content-Type": "application/json", "Retry-After-Ms": "1"}
        return Reply(json.dumps({"choices": [{"message": {"content": content}}]}), status, headers)

    faults = []
    server.routes["/v1/chat/completions"] = complete
    return SimpleNamespace(url=f"{server.url}/v1", seen=server.seen, faults=faults)


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDLENS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-host")

    def run(*arguments):
        arguments = ["label", "--model", "stand-in", "-o", tmp_path / "copy", *CHOSEN, *arguments]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


def written(folder):
    atlas = foldlens.open_atlas(folder)
    features = [atlas.feature(feature.id) for feature in atlas.features("tiny flexible").items]
    return {feature.id: feature for feature in features}


def test_labels_are_scored_lead_only_if_good_and_are_never_asked_for_twice(label, endpoint, tmp_path):
    endpoint.faults[:] = [(429, ""), (500, ""), (200, "I cannot say"), (200, '{"label": "x y z", "category": "odd"}')]
    assert label("--base-url", endpoint.url, "--yes").exit_code == 0
    features = written(tmp_path / "copy")
    for feature in features.values():
        measured, named = feature.labels
        assert (measured.origin, named.origin) == ("measured", "model:stand-in")
        assert feature.label == (named if (named.score or 0) >= 0.699 else measured).label
        if named.score is not None:
            tested = [site for site in feature.evidence.sites if site.role in ("held-out", "decoy")]
            right = [("[G]" in site.ends[0].context) == (site.role == "held-out") for site in tested]
            assert named.score == pytest.approx(sum(right) / len(right))
    assert "model:stand-in" in {feature.label_origin for feature in features.values()}

    assert {request.headers["Authorization"] for request in endpoint.seen} == {"Bearer none"}
    endpoint.seen.clear()
    assert label("--base-url", endpoint.url).exit_code == 0
    assert (endpoint.seen, foldlens.open_atlas(tmp_path / "copy").manifest.label_sets[5:]) == ([], ["model:stand-in"])


def test_nothing_is_sent_unasked_and_a_failing_endpoint_changes_no_atlas(label, endpoint, tmp_path):
    with pytest.raises(foldlens.Refusal, match="Nothing was sent"):
        label("--base-url", endpoint.url)
    assert endpoint.seen == []
    endpoint.faults[:] = [(401, "")] * 20
    with pytest.raises(foldlens.Refusal, match="401"):
        label("--base-url", endpoint.url, "--yes")
    assert not (tmp_path / "copy").exists()


@pytest.mark.slow
def test_exported_prompts_and_imported_answers_give_what_an_endpoint_does(label, endpoint, tmp_path):
    label("--export-prompts", tmp_path / "0.jsonl")
    for turn in range(2):
        asked = map(json.loads, (tmp_path / f"{turn}.jsonl").read_text().splitlines())
        lines = [json.dumps({"custom_id": row["custom_id"], "content": answer(row["body"])}) for row in asked]
        (tmp_path / "answers").write_text("\r\n".join([*lines, "", '{"custom_id": "pair.0.1-0", "content": "{}"}']))
        result = label("--import-answers", tmp_path / "answers", "--export-prompts", tmp_path / f"{turn + 1}.jsonl")
        assert (result.exit_code, f"line {len(lines) + 2}: it answers no prompt" in result.stderr) == (2, True)
    assert not (tmp_path / "2.jsonl").exists()
    carried = written(tmp_path / "copy")
    assert any(one.labels[1].score is not None for one in carried.values())
    label("--base-url", endpoint.url, "--yes", "--model", "other", "-o", tmp_path / "asked")
    assert {name: one.labels[1].score for name, one in written(tmp_path / "asked").items()} == {
        name: one.labels[1].score for name, one in carried.items()
    }


def test_an_export_says_when_every_prompt_is_answered_and_writes_no_file(label, endpoint, tmp_path):
    label("--base-url", endpoint.url, "--yes")
    result = label("--export-prompts", tmp_path / "open.jsonl")
    assert result.exit_code == 0
    assert "stand-in has already answered every prompt for the 6 feature(s)" in result.stdout
    assert not (tmp_path / "open.jsonl").exists()


def test_an_export_names_the_filters_that_match_nothing_and_writes_no_file(label, tmp_path):
    with pytest.raises(foldlens.Refusal, match="matches the search 'glycine' and the single track and block 98 or 99"):
        label("--block", "98", "--block", "99", "--export-prompts", tmp_path / "open.jsonl")
    assert not (tmp_path / "open.jsonl").exists()


def test_an_export_says_when_the_features_have_too_little_evidence_and_writes_no_file(label, tmp_path):
    atlas = foldlens.open_atlas()
    # These ids begin no longer one, so a search for one finds it alone.
    ids = [one.id for one in atlas.features(track="lm", limit=10_000).items if len(one.id) == len("lm.30.1000")]
    sparse = next(
        name for name, evidence in atlas.stores.features.evidence(ids).items() if not prompts.can_name(evidence)
    )
    with pytest.raises(foldlens.Refusal, match=r"The 1 chosen feature\(s\) have too little evidence"):
        label("--track", "lm", "--query", sparse, "--export-prompts", tmp_path / "open.jsonl")
    assert not (tmp_path / "open.jsonl").exists()


def test_a_prompt_holds_neither_purity_annotation_density_nor_a_held_out_site():
    atlas = foldlens.open_atlas()
    feature = atlas.feature(atlas.features("glycine", "single").items[0].id)
    shown = [site for site in feature.evidence.sites if site.role in ("strong", "weak")]
    bare = feature.evidence.model_copy(
        update={"purity": 0, "dominant_residue": "X", "annotation_density": 1, "sites": shown}
    )
    assert (
        prompts.naming_prompt(feature.id, "", bare).text == prompts.naming_prompt(feature.id, "", feature.evidence).text
    )
    assert shown[0].ends[0].context in prompts.naming_prompt(feature.id, "", bare).text


@pytest.mark.skipif("FOLDLENS_TEST_LABELLER" not in os.environ, reason="no language model is being served")
@pytest.mark.slow
def test_a_real_server_names_and_scores_features(label, tmp_path):
    assert label("--base-url", os.environ["FOLDLENS_TEST_LABELLER"], "--yes", "--concurrency", "2").exit_code == 0
    atlas = foldlens.open_atlas(tmp_path / "copy")
    named = [
        one for feature in atlas.features("glycine", "single").items for one in atlas.feature(feature.id).labels[1:]
    ]
    assert any(one.score is not None and one.category for one in named)


@pytest.mark.slow
def test_a_swapped_sample_is_part_of_the_plain_one_with_the_same_evidence_and_the_other_question(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDLENS_HOME", str(tmp_path))

    def exported(*options):
        path = tmp_path / f"{len(options)}.jsonl"
        chosen = ["--block", "0", "--block", "7", "--shuffle", *options, "--export-prompts", str(path)]
        CliRunner().invoke(app, ["label", "--model", "stand-in", *chosen], catch_exceptions=False)
        rows = map(json.loads, path.read_text().splitlines())
        return {row["custom_id"].split("-")[0]: [one["content"] for one in row["body"]["messages"]] for row in rows}

    plain = exported("--limit", "30")
    swapped = exported("--limit", "15", "--swapped")
    assert (len(plain), len(swapped)) == (30, 15)
    assert {name.rpartition(".")[0] for name in plain} == {"single.0", "single.7", "pair.0", "pair.7"}
    for name, (task, evidence) in swapped.items():
        assert evidence == plain[name][1]
        assert ("what relation" in plain[name][0], "what relation" in task) == (name[0] == "p", name[0] == "s")

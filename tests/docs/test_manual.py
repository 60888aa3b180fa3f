import re
from contextlib import nullcontext
from pathlib import Path

import pytest
import uvicorn
from fastapi.testclient import TestClient
from huggingface_hub import constants, hf_hub_download
from typer.testing import CliRunner

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.score_tables import describe_scores, with_range
from foldlens.cli import serve
from foldlens.cli.main import app
from foldlens.models import esmfold
from foldlens.models.sapling.inputs import LANGUAGE_MODEL, LANGUAGE_MODEL_REVISION
from tests.manual import PAGES, ROOT, blocks, cache_as, examples, write_inputs

SMALL = "--features 16 --pair-features 16 --min-steps 10 --edge-minutes 0.02 --recycles 0"


@pytest.mark.slow
def test_the_python_example_runs():
    (example,) = [block for page in PAGES for block in blocks(page, "python")]
    names = {}
    exec(example, names)
    assert names["examples"]
    assert names["protein"].features


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_commands_run_in_turn(page, esmfold_folder, language_folder, server, tmp_path, monkeypatch):
    """Small random models stand in for ESMFold and its scorer, and a build is given small sizes."""
    hub = tmp_path / "hub"
    cache_as(hub, esmfold.REPOSITORY, esmfold.REVISION, esmfold_folder)
    cache_as(hub, "facebook/esm2_t33_650M_UR50D", "0" * 40, language_folder)
    cache_as(hub, LANGUAGE_MODEL, LANGUAGE_MODEL_REVISION, sapling_language())
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(hub))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    write_inputs(tmp_path, 3)
    served = []

    def answer_once(running, _sockets):
        served.append(TestClient(running.config.app, base_url="http://localhost").get("/api/features").json()["total"])

    monkeypatch.setattr(uvicorn.Server, "run", answer_once)
    monkeypatch.setattr(serve, "supervised_worker", lambda *_, **__: nullcontext())
    for command, *arguments in examples(page):
        more = {"build": SMALL, "serve": "--port 0 --no-browser"}.get(command, "")
        run = CliRunner().invoke(app, [command, *arguments, *more.split()], catch_exceptions=False)
        assert run.exit_code == 0, (command, run.output)
        assert command != "serve" or served.pop() > 0


def sapling_language():
    hf_hub_download(LANGUAGE_MODEL, "config.json", revision=LANGUAGE_MODEL_REVISION)
    return Path(hf_hub_download(LANGUAGE_MODEL, "model.safetensors", revision=LANGUAGE_MODEL_REVISION)).parent


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], page.name


def test_the_printed_figures_are_the_bundled_atlass():
    atlas = Atlas()
    assert "| lm.30 |" in describe_scores(atlas)
    assert describe_scores(atlas).strip() in (ROOT / "docs/scores.md").read_text(encoding="utf-8")
    stored = {(with_range(row), with_range(row.paper)) for study in atlas.studies.all() for row in study.rows}
    page = (ROOT / "docs/evidence.md").read_text(encoding="utf-8")
    printed = re.findall(r"^\|[^|]+\| (-?\d+\.[^|]*) \| ([^|]*?) ?\|$", page, re.MULTILINE)
    assert len(printed) > 30
    assert [row for row in printed if row not in stored] == []

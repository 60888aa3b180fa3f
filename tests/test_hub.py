"""Atlases and models from the hub, through its own client, against a stand-in."""

import hashlib
import json
import os
import sys
from subprocess import run

import pytest

from foldlens.files import checksum
from tests.commands import foldlens
from tests.servers import Reply

COMMIT = "c" * 40


@pytest.fixture
def hub(server, tmp_path):
    """Publishes a folder, and gives the environment that finds it."""

    def publish(kind, name, folder):
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        listing = [
            {"type": "file", "path": file, "size": path.stat().st_size, "oid": checksum(path)[:40]}
            for file, path in files.items()
        ]
        described = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
        server.routes[f"/api/{kind}s/{name}/tree/{COMMIT}"] = Reply(json.dumps(listing))
        for revision in ("main", COMMIT):
            server.routes[f"/api/{kind}s/{name}/revision/{revision}"] = Reply(json.dumps(described))
            prefix = f"{'/datasets' * (kind == 'dataset')}/{name}/resolve/{revision}"
            for file, path in files.items():
                body = path.read_bytes()
                headers = {
                    "X-Repo-Commit": COMMIT,
                    "ETag": f'"{hashlib.sha256(body).hexdigest()}"',
                    "Content-Length": str(len(body)),
                }
                server.routes[f"{prefix}/{file}"] = Reply(body, 200, headers)
        return os.environ | {
            "HF_ENDPOINT": server.url,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_CACHE": str(tmp_path / "hf"),
        }

    return publish


def test_an_atlas_opens_from_a_repository_id_and_again_when_the_hub_is_gone(hub, server, small_atlas, tmp_path):
    options = {"env": hub("dataset", "lab/atlas", small_atlas.folder), "cwd": tmp_path}
    expected = foldlens("scores", small_atlas.folder).stdout
    assert "explained variance" in expected
    fetched = foldlens("scores", "lab/atlas", **options)
    assert (fetched.returncode, fetched.stdout) == (0, expected), fetched.stderr
    assert "There is no folder lab/other" in foldlens("scores", "lab/other", **options).stderr
    options["env"]["HF_HUB_OFFLINE"] = "1"
    assert "read-only" in foldlens("study", "lab/atlas", **options).stderr

    server.seen.clear()
    del options["env"]["HF_HUB_OFFLINE"]
    (tmp_path / "lab").mkdir()
    assert "is not an atlas" in foldlens("scores", "lab/atlas", **options).stderr
    assert server.seen == []


def test_a_download_shows_its_progress_and_a_model_that_cannot_be_had_says_what_to_do(hub, language_folder):
    code = """if True:
        import foldlens
        from foldlens import downloads
        from foldlens.models.language import LanguageModel, torch
        downloads._MIN_BYTES_SHOWN = 10_000
        with downloads.watching_downloads(lambda size, share: print(size, share)):
            LanguageModel.load("lab/model", None, torch.device("cpu"), torch.float32)
        LanguageModel.load("lab/absent", None, torch.device("cpu"), torch.float32)"""
    done = run(
        [sys.executable, "-c", code], env=hub("model", "lab/model", language_folder), capture_output=True, text=True
    )
    size = (language_folder / "model.safetensors").stat().st_size
    lines = done.stdout.splitlines()
    assert (lines[0], lines[-1]) == (f"{size} 0.0", f"{size} 1"), done.stderr
    assert "100%" in done.stderr
    assert "run `hf download lab/absent` on another" in done.stderr


def test_a_damaged_file_in_the_cache_is_named_and_deleting_it_mends_the_model(hub, language_folder):
    code = """if True:
        import re
        from pathlib import Path
        from foldlens import Refusal
        from foldlens.models.checkpoints import hub_file
        from foldlens.models.language import LanguageModel, torch

        def load():
            LanguageModel.load("lab/model", None, torch.device("cpu"), torch.float32)

        def config():
            return hub_file("lab/model", "config.json", None)

        load()
        for name, use in [("model.safetensors", load), ("config.json", load), ("config.json", config)]:
            path = config().with_name(name)
            path.write_bytes(path.read_bytes()[:-20])
            try:
                use()
            except Refusal as refusal:
                print(refusal)
                Path(re.search("Delete (.+) and try again", str(refusal))[1]).unlink()
            use()"""
    done = run(
        [sys.executable, "-c", code], env=hub("model", "lab/model", language_folder), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.partition(" is damaged")[0] for line in done.stdout.splitlines()] == [
        f"The cached copy of lab/model's {name}" for name in ("model.safetensors", "config.json", "config.json")
    ]

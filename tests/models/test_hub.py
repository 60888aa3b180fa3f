"""Models from the hub, through its own client, against a stand-in."""

import sys
from subprocess import run


def test_a_download_shows_its_progress_and_a_model_that_cannot_be_had_says_what_to_do(hub, language_folder):
    code = """if True:
        import foldlens
        from foldlens import download_progress
        from foldlens.models.language import LanguageModel, torch
        download_progress._MIN_BYTES_SHOWN = 10_000
        with download_progress.watching_downloads(lambda size, share: print(size, share)):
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

"""Annotating a bare sequence needs no home that can be written."""

import json
import os
import shutil
import subprocess

import pytest

from foldlens.catalog.database import open_catalog
from foldlens.catalog.edits import Edits
from foldlens.settings import Settings
from tests.commands import COMMAND
from tests.lab import required

SEQUENCE = "GSAWKELVTD"


@pytest.mark.parametrize("catalog", ["absent", "closed", "left open", "unreadable"])
def test_annotate_works_with_a_read_only_home_and_shows_the_edits_that_it_can_read(small_atlas, tmp_path, catalog):
    feature = small_atlas.annotate(SEQUENCE).proteins[0].features[0]
    written = tmp_path / "written"
    home = tmp_path / "read only?"
    engine = open_catalog(Settings(home=written))
    Edits(engine).add(small_atlas.feature(feature.id).dictionary, feature.id, "Edited")
    if catalog != "left open":  # Then the edit is still in SQLite's log, as it is after a server is killed.
        engine.dispose()
    shutil.copytree(written, home, ignore=shutil.ignore_patterns("*") if catalog == "absent" else None)
    for path in home.iterdir():
        path.chmod(0o000 if catalog == "unreadable" else 0o400)
    home.chmod(0o500)

    # Root ignores permissions, unless it gives up the right to.
    plain = [required("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    assert subprocess.run([*plain, "touch", home / "file"], capture_output=True).returncode != 0
    run = subprocess.run(
        [*plain, *COMMAND, "annotate", SEQUENCE, "--atlas", small_atlas.folder, "--json"],
        env=os.environ | {"FOLDLENS_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    labels = {one["id"]: one["label"] for one in json.loads(run.stdout)["proteins"][0]["features"]}
    assert labels[feature.id] == ("Edited" if catalog in ("closed", "left open") else feature.label)
    assert ("label edits may be missing" in run.stderr) == (catalog == "unreadable")

"""Install foldlens into a new environment outside the checkout, and use it: `python -m tests.install [SOURCE]`.

SOURCE is anything that pip takes, such as a git URL. By default a wheel is built from the checkout.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import commands
from tests.manual import ROOT
from tests.samples import UBIQUITIN, flat_file


def main(folder, source=None):
    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    if not source:
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        (source,) = folder.glob("*.whl")
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "requirements.lock", source)
    (bundled,) = folder.glob("env/lib/*/site-packages/foldlens/bundled")
    size = sum(path.stat().st_size for path in bundled.rglob("*") if path.is_file())
    assert size < 100e6, size  # PyPI's limit.

    os.chdir(folder)
    os.environ["FOLDLENS_HOME"] = str(folder / "home")
    commands.COMMAND[:] = [str(folder / "env/bin/foldlens")]
    annotated = json.loads(run(*commands.COMMAND, "annotate", UBIQUITIN, "--json"))
    assert annotated["proteins"][0]["features"]
    (folder / "six.dat").write_text(flat_file())
    small = ["--model", "sapling", "--min-steps", "20", "--edge-minutes", "0.05"]
    run(*commands.COMMAND, "build", "six.dat", "-o", "atlas", *small)
    run(*commands.COMMAND, "study", "atlas", "labels")
    with commands.serving("--atlas", "bundled", "--atlas", "atlas") as (_, client):
        (script,) = re.findall(r'src="(/assets/[^"]+)"', client.get("/").text)
        assert client.get(script).status_code == 200
        counts = [client.get("/api/proteins", params=chosen).json()["total"] for chosen in ({}, {"atlas": "atlas-2"})]
        assert counts[0] >= 500
        assert counts[1] == 6
        assert commands.finished(client, UBIQUITIN)["result"]["proteins"][0]["sequence"] == UBIQUITIN
    print(f"{source} annotates, builds, studies and serves. Its atlas and weights take {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])

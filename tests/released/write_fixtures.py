"""How `atlas/` and `catalog.sqlite` were written, by foldlens 0.1.0 (commit 9a2af6c). They are never written again.

With that commit installed: python write_fixtures.py EMPTY_FOLDER
"""

# The imports are those of 0.1.0, some of which ruff cannot find in this tree.
# ruff: noqa: I001

import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from fastapi.testclient import TestClient
from rich.progress import Progress

import foldlens
from foldlens.api.app import create_app
from foldlens.atlas.manifest import Options
from foldlens.atlas.reader import Atlas
from foldlens.build.run import Source, build_atlas
from foldlens.catalog.jobs import open_jobs
from foldlens.catalog.leases import Leases
from foldlens.proteins.reading import read_contents
from foldlens.settings import Settings
from foldlens_workers.worker import Worker

CRAMBIN = "TTCCPSIVARSNFNVCRLPGTPEAICATYTGCIIIPGATCPGDYAN"
CORPUS = f""">crambin
{CRAMBIN}
>melittin
GIGAVLKVLTTGLPALISWIKRKRQQ
>trp_cage
NLYIQWLKDGGPSSGRPPPS
>villin
LSDEDFKAVFGMTRSAFANLPLWKQQNLKKEKGLF
>glucagon
HSQGTFTSDYSKYLDSRRAQDFVQWLMNT
>hairpin
GEWTYDDATKTFTVTE
"""
CONOTOXIN = "CKGKGAKCSRLMYDCCTGSCRSGKC"


def build(folder):
    taps = ["single.0", "pair.0", "single.2", "pair.2"]
    options = Options(taps=taps, features=16, pair_features=16, min_steps=30, examples=2, edge_minutes=0.3)
    corpus = Source(read_contents(CORPUS).proteins, ["six.fasta"])
    build_atlas(folder, foldlens.load_model("sapling", precision="float32"), corpus, options, Progress(disable=True))


def fill(client, worker, atlas):
    def post(route, **body):
        client.post(f"/api/{route}", params={"atlas": atlas.manifest.key}, json=body).raise_for_status()

    edge = max(atlas.edge_rows(), key=lambda row: (row["target"].split(".")[1] == "2", abs(row["weight"])))
    source = edge["source"]
    target = edge["target"]
    shortest = min(atlas.proteins(limit=1000).items, key=lambda protein: protein.length)
    post(f"features/{source}/edits", label="First name", author="Ada")
    post(f"features/{source}/edits", label="Hélice, renamed", author="Ada")
    group = {"name": "Both ends", "members": [source, target]}
    post("views", name="One edge", arrangement={"nodes": [source, target], "pinned": [source], "groups": [group]})
    post("submissions", input=f">conotoxin\n{CONOTOXIN}")
    post("ablations", source=source, target=target, protein=edge["example"] or shortest.id)
    worker.drain()


def main(folder):
    build(folder / "atlas")
    opened = [foldlens.open_atlas(one, precision="float32") for one in (None, folder / "atlas")]
    atlases = {atlas.manifest.key: atlas for atlas in opened}
    jobs = open_jobs(Settings())
    app = create_app([Atlas(atlas.folder) for atlas in opened], jobs, Settings())
    client = TestClient(app, base_url="http://localhost")
    leases = Leases(jobs.engine, atlases)
    leases.announce()
    for atlas in opened:
        fill(client, Worker(leases, atlases), atlas)
    for key in atlases:  # These stay queued.
        client.post("/api/submissions", params={"atlas": key}, json={"input": "GSAWKELVTD"}).raise_for_status()
    with closing(sqlite3.connect(Settings().catalog)) as catalog:
        catalog.execute("VACUUM INTO ?", [str(folder / "catalog.sqlite")])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOLDLENS_HOME"] = home
        main(Path(sys.argv[1]).resolve())

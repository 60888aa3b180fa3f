"""Each read endpoint's latency, and the server's memory and throughput, on synthetic atlases of ESMFold's shape."""

import http.client
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pyarrow.parquet as pq

from benchmarks.memory import status_bytes
from benchmarks.synthetic import write_synthetic
from benchmarks.timing import header, row
from tests.lab import Server

SIZES = (2000, 20_000)
ROUNDS = 100
CLIENTS = 32
SECONDS = 10
WORDS = ["helix", "buried", "strand", "contact", "glycine", "disulfide", "pair.24", "exposed", "loop", "kinase"]


def endpoints(folder: Path, client) -> dict:
    """For each endpoint, a function that returns the path of a new random request."""
    pick = random.Random(0).choice
    features = pq.read_table(folder / "features.parquet", columns=["id"])["id"].to_pylist()
    proteins = pq.read_table(folder / "proteins", columns=["id"])["id"].to_pylist()
    edges = pq.read_table(folder / "edges", columns=["source", "target"]).slice(0, 100_000).to_pylist()
    links = client.get("/api/flow").json()["links"]

    def link():
        return urlencode(
            {
                end: "{track}.{block}:{concept}".format(**one[end])
                for one in [pick(links)]
                for end in ("source", "target")
            }
            | {"limit": 5}
        )

    return {
        "features?q=": lambda: f"features?q={pick(WORDS)}&offset={pick(range(200))}",
        "features/{id}": lambda: f"features/{pick(features)}",
        "features/{id}/edges": lambda: f"features/{pick(features)}/edges",
        "proteins?q=": lambda: f"proteins?q={pick(proteins)[:3]}",
        "proteins/{id}": lambda: f"proteins/{pick(proteins)}",
        "proteins/{id}/features": lambda: f"proteins/{pick(proteins)}/features",
        "proteins/{id}/similar": lambda: f"proteins/{pick(proteins)}/similar",
        "search?q=": lambda: f"search?q={pick(WORDS)}+{pick('abcdefghiklmnoprstu')}",
        "edges/{source}/{target}": lambda: "edges/{source}/{target}".format(**pick(edges)),
        "edges?source=&target=": lambda: f"edges?{link()}",
        "graph?nodes=": lambda: "graph?nodes=" + ",".join(name for _ in range(10) for name in pick(edges).values()),
        "map?q=": lambda: f"map?q={pick(WORDS)}&min_score={pick(range(100)) / 100}",
        "flow": lambda: "flow",
        "highlights": lambda: "highlights",
        "concepts": lambda: "concepts",
    }


def request_seconds(port: int, requests) -> list[float]:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    times = []
    for path in requests:
        start = time.perf_counter()
        connection.request("GET", f"/api/{path}")
        reply = connection.getresponse()
        if (body := reply.read()) and reply.status != 200:
            raise RuntimeError(f"{path}: {body}")
        times.append(time.perf_counter() - start)
    return times


def measure(folder: Path, home: str) -> dict[str, float]:
    # A broker keeps the server from starting a worker. No job is sent, so it is never connected to.
    settings = {"FOLDLENS_HOME": home, "FOLDLENS_BROKER_URL": "redis://unused.invalid"}
    with Server(["serve", "--atlas", folder], os.environ | settings) as server:
        port = server.client.base_url.port
        routes = endpoints(folder, server.client)
        found = {}
        request_seconds(port, [request() for request in routes.values()])  # Makes the server build its indices.
        for name, request in routes.items():
            times = request_seconds(port, [request() for _ in range(ROUNDS)])
            found[f"`{name}`, p95 in ms"] = 1000 * np.percentile(times, 95)

        until = time.monotonic() + SECONDS
        mix = list(routes.values())

        def browse():
            while time.monotonic() < until:
                yield random.choice(mix)()

        with ThreadPoolExecutor(CLIENTS) as pool:
            answered = sum(map(len, pool.map(lambda _: request_seconds(port, browse()), range(CLIENTS))))
        found[f"requests a second, from {CLIENTS} clients"] = answered / (SECONDS + time.monotonic() - until)
        found["the server's peak memory in MB"] = status_bytes("VmHWM", server.process.pid) / 1e6
    return found | {"the atlas in MB": sum(path.stat().st_size for path in folder.rglob("*")) / 1e6}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(sys.argv[1] if sys.argv[1:] else scratch) / str(size) for size in SIZES]
        for folder, size in zip(folders, SIZES, strict=True):
            if not folder.exists():
                write_synthetic(folder, size)
        small, large = (measure(folder, scratch) for folder in folders)
    header("measure", *(f"{size:,} proteins" for size in SIZES), "ratio")
    for name in small:
        row(name, f"{small[name]:.0f}", f"{large[name]:.0f}", f"{large[name] / small[name]:.2f}")

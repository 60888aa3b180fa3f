"""The `foldlens` command, as real processes."""

import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from foldlens.files import checksum

COMMAND = [sys.executable, "-m", "foldlens"]


def foldlens(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def contents(folder):
    return {path.relative_to(folder): checksum(path) for path in folder.rglob("*") if path.is_file()}


def wait_for(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return found


@contextmanager
def serving(*arguments):
    """Yields the server's process and a client for it."""
    command = [*COMMAND, "serve", "--no-browser", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                yield process, client
        finally:
            process.terminate()


def finished(client, text):
    """Submit, and wait for the job to end."""
    address = "/api/submissions/" + client.post("/api/submissions", json={"input": text}).json()["id"]
    return wait_for(
        lambda: (job := client.get(address, params={"wait": 30}).json())["status"] in ("done", "failed") and job
    )

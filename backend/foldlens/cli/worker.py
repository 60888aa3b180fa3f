"""Keep one worker process running beside the server."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_RESTART_SECONDS = 1.0


def _start(orders: dict[str, Any]) -> "subprocess.Popen[str]":
    # -P keeps files in the user's current folder from standing in for modules.
    process = subprocess.Popen([sys.executable, "-P", "-m", "foldlens_workers"], stdin=subprocess.PIPE, text=True)
    print(json.dumps(orders), file=process.stdin, flush=True)
    return process


@contextmanager
def supervised_worker(orders: dict[str, Any]) -> Iterator[None]:
    """The worker exits when its standard input closes, so it does not outlive even a server that is killed."""
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with _start(orders) as process:
                while not stopping.wait(_RESTART_SECONDS) and process.poll() is None:
                    pass

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()

"""Started by `foldlens serve`, which writes one line of JSON to standard input and holds it open while it lives."""

import json
import os
import signal
import sys
import threading
from importlib import import_module
from pathlib import Path

from foldlens.annotation.opening import open_atlas
from foldlens.catalog.database import open_catalog
from foldlens.catalog.jobs import Jobs
from foldlens_workers.embedded import work


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end is ours.
    orders = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    atlases = [open_atlas(folder, **orders["loading"]) for folder in orders["atlases"]]
    # Importing torch takes seconds, which the first submission should not pay. Weights wait until they are needed.
    import_module("foldlens.annotation.annotator")
    work(Jobs(open_catalog(Path(orders["home"]))), {atlas.manifest.key: atlas for atlas in atlases})


if __name__ == "__main__":
    main()

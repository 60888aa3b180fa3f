"""Started by `foldlens serve` or `foldlens worker`, which writes a line of JSON to standard input and holds it open."""

import hashlib
import json
import os
import signal
import sys
import threading
import time
from importlib import import_module

from foldlens.catalog.broker import WORK, open_broker
from foldlens.catalog.database import open_catalog
from foldlens.catalog.leases import Leases
from foldlens.catalog.tables import ANY_BUILD
from foldlens.errors import Refusal
from foldlens.facade import open_atlas
from foldlens.logs import log, start_logging
from foldlens.provenance import installed_version
from foldlens.settings import Settings
from foldlens_workers.worker import Worker

_POLL_SECONDS = 0.05


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose end is ours.
    orders = json.loads(sys.stdin.readline())
    settings = Settings()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_logging(settings.log_level)
    loading = orders["loading"]
    queues = orders["queues"]
    atlases = {one.manifest.key: one for one in (open_atlas(folder, **loading) for folder in orders["atlases"])}
    way = hashlib.sha256(json.dumps([installed_version(), loading]).encode()).hexdigest()
    served = [*(atlases if set(queues) - {"build"} else ()), *[ANY_BUILD] * ("build" in queues)]
    broker = open_broker(settings)
    worker = Worker(
        Leases(open_catalog(settings), served, queues, way, settings.lease_seconds),
        atlases,
        loading["device"],
        broker.wake if broker else None,
    )
    threading.Thread(target=worker.keep_alive, args=[orders["alive"]], daemon=True).start()
    # Importing torch takes seconds, which the first submission should not pay. Weights wait until they are needed.
    import_module("foldlens.analysis.analyzer")

    def work() -> None:
        worker.drain()

    if broker:
        # One process, so one copy of the model. A message only wakes it, so one that comes twice does no harm.
        broker.app.task(name=WORK)(work)
        broker.app.Worker(pool="solo", queues=queues, quiet=True, without_heartbeat=True).start()
    while not broker:
        work()
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        log.error(str(refusal))
        sys.exit(1)

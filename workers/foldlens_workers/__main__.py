"""Started by `foldlens serve` or `foldlens worker`, which writes a line of JSON to standard input and holds it open."""

import json
import os
import signal
import sys
import threading
import time
from typing import TYPE_CHECKING

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.database import open_catalog
from foldlens.catalog.edits import Edits
from foldlens.catalog.tables import ANY_BUILD, CLIENT_QUEUES, Queue
from foldlens.errors import Refusal
from foldlens.jobs.broker import WORK, open_broker
from foldlens.jobs.leases import Leases
from foldlens.jobs.worker_options import WorkerOptions
from foldlens.logs import log, start_logging
from foldlens.settings import Settings
from foldlens_workers.heartbeat import Heartbeat
from foldlens_workers.worker import Worker

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

_POLL_SECONDS = 0.05


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _open_analyzers(atlases: list[Atlas], options: WorkerOptions) -> dict[str, "Analyzer"]:
    """Importing torch takes seconds, which the first submission should not pay. Weights wait until they are needed."""
    from foldlens.analysis.analyzer import Analyzer

    return {
        atlas.manifest.key: Analyzer(atlas, options.model, precision=options.precision, device=options.device)
        for atlas in atlases
    }


def _served_keys(atlases: list[Atlas], queues: list[Queue]) -> set[str]:
    """What the `atlas` of a job for this worker can be."""
    keys: set[str] = set()
    if set(queues) & set(CLIENT_QUEUES):
        keys.update(atlas.manifest.key for atlas in atlases)
    if "build" in queues:
        keys.add(ANY_BUILD)
    return keys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and this process ends when it does.
    options = WorkerOptions.model_validate(json.loads(sys.stdin.readline()))
    settings = Settings()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_logging(settings.log_level)

    engine = open_catalog(settings)
    broker = open_broker(settings)
    edits = Edits(engine)
    atlases = [Atlas(folder, edits) for folder in options.atlases]
    keys = _served_keys(atlases, options.queues)
    leases = Leases(engine, keys, options.queues, options.hash, settings.lease_seconds)

    # The heartbeat starts before torch is imported, so that the server soon knows that it has a worker.
    heartbeat = Heartbeat(leases, broker.wake if broker else None)
    threading.Thread(target=heartbeat.run_forever, args=[options.alive_file], daemon=True).start()
    worker = Worker(leases, _open_analyzers(atlases, options), options.device, heartbeat)

    def work() -> None:
        worker.drain()

    if broker:
        # One process, so one copy of the model. A message only wakes it, so one that comes twice does no harm.
        broker.app.task(name=WORK)(work)
        broker.app.Worker(pool="solo", queues=options.queues, quiet=True, without_heartbeat=True).start()
    while not broker:
        work()
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        log.error(str(refusal))
        sys.exit(1)

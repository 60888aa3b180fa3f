"""`foldlens worker`, and the supervision that `serve` shares with it."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.options import Atlases, Device, MovedModel, Precision
from foldlens.errors import Refusal

if TYPE_CHECKING:
    from foldlens.atlas.atlas import Atlas
    from foldlens.features.store import EditSource
    from foldlens.jobs.worker_options import WorkerOptions

_RESTART_SECONDS = 1.0


def open_atlases(folders: list[Path] | None, edits: "EditSource | None" = None) -> list["Atlas"]:
    from foldlens.atlas.atlas import Atlas

    return [Atlas(folder, edits) for folder in folders] if folders else [Atlas(None, edits)]


def _start(options: "WorkerOptions") -> "subprocess.Popen[str]":
    # -P keeps files in the user's current folder from standing in for modules.
    process = subprocess.Popen([sys.executable, "-P", "-m", "foldlens_workers"], stdin=subprocess.PIPE, text=True)
    # json escapes all but ASCII, so a folder's name arrives whole in any locale.
    print(json.dumps(options.model_dump(), default=str), file=process.stdin, flush=True)
    return process


@contextmanager
def supervised_worker(options: "WorkerOptions", delay: float = 0) -> Iterator[None]:
    """The worker exits when its standard input closes, so it does not outlive even a parent that is killed."""
    stopping = threading.Event()

    def supervise() -> None:
        stopping.wait(delay)
        while not stopping.is_set():
            with _start(options) as process:
                while not stopping.wait(_RESTART_SECONDS) and process.poll() is None:
                    pass

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def worker(
    atlas: Atlases = None,
    queue: Annotated[
        list[str] | None, typer.Option(help="submissions, batches or build; repeatable. By default, all.")
    ] = None,
    alive_file: Annotated[
        str | None, typer.Option(help="A file to touch at each heartbeat, for a health check.")
    ] = None,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Work on a server's jobs and on builds. Start one for each GPU."""
    from foldlens.catalog.tables import QUEUES
    from foldlens.jobs.queue import open_jobs
    from foldlens.jobs.worker_options import WorkerOptions
    from foldlens.settings import Settings

    if unknown := set(queue or ()) - set(QUEUES):
        raise Refusal(f"There is no queue {unknown.pop()!r}: the queues are {', '.join(QUEUES)}.")
    folders = [opened.folder for opened in open_atlases(atlas)]
    # A bad catalog or broker is refused here, or the worker process would fail on it and be restarted forever.
    open_jobs(Settings()).engine.dispose()
    options = WorkerOptions(
        atlases=folders,
        queues=[name for name in QUEUES if not queue or name in queue],
        model=model,
        precision=precision,
        device=device,
        alive_file=Path(alive_file) if alive_file else None,
    )
    with supervised_worker(options):
        threading.Event().wait()


def migrate() -> None:
    """Bring the catalog's tables up to this version. The server and the workers also do so as they start."""
    from foldlens.catalog.database import open_catalog
    from foldlens.settings import Settings

    open_catalog(Settings())
    typer.echo("The catalog is up to date.")

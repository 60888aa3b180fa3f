"""`foldlens serve`."""

import socket
import threading
from contextlib import nullcontext
from typing import Annotated

import typer

from foldlens.cli.options import Atlases, Device, MovedModel, Precision, printable
from foldlens.cli.worker import open_atlases, supervised_worker
from foldlens.errors import Refusal

_FIRST_PAGE_SECONDS = 1.0  # Starting a worker takes a whole core, which the first page needs more.


def serve(
    atlas: Atlases = None,
    host: Annotated[str, typer.Option(help="Beyond this machine, writing needs FOLDLENS_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open the explorer in a browser.")] = True,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Serve the explorer and its API, with its own worker unless FOLDLENS_BROKER_URL is set."""
    import webbrowser

    import uvicorn

    from foldlens.catalog.edits import Edits
    from foldlens.catalog.tables import CLIENT_QUEUES
    from foldlens.jobs.queue import open_jobs
    from foldlens.jobs.worker_options import WorkerOptions
    from foldlens.logs import start_logging
    from foldlens.server.app import create_app
    from foldlens.settings import Settings

    settings = Settings()
    start_logging(settings.log_level)
    jobs = open_jobs(settings)
    atlases = open_atlases(atlas, Edits(jobs.engine))
    app = create_app(atlases, jobs, settings, host)
    for opened in atlases:
        threading.Thread(target=opened.prepare, daemon=True).start()
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port.") from error
    # Accepted connections inherit this. Without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url_host = f"[{host}]" if family == socket.AF_INET6 else host
    address = f"http://{url_host}:{listener.getsockname()[1]}"
    models = ", ".join(dict.fromkeys(opened.model.name for opened in atlases))
    typer.echo(printable(f"Serving {models} at {address}"))
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    folders = [opened.folder for opened in atlases]
    options = WorkerOptions(
        atlases=folders, queues=list(CLIENT_QUEUES), model=model, precision=precision, device=device
    )
    with nullcontext() if settings.broker_url else supervised_worker(options, _FIRST_PAGE_SECONDS):
        # uvicorn's access log is off, because anyone who reads a job's address can open the job.
        uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).run([listener])

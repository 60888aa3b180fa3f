"""`foldlens serve`."""

import socket
import threading
from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import Device, MovedModel, Precision, printable
from foldlens.cli.worker import supervised_worker
from foldlens.errors import Refusal


def serve(
    atlas: Annotated[
        list[Path] | None, typer.Option(help="Repeat for each atlas; by default, the bundled one.")
    ] = None,
    host: Annotated[str, typer.Option(help="Anyone who can reach this address can browse and submit.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    browser: Annotated[bool, typer.Option(help="Open the explorer in a browser.")] = True,
    model: MovedModel = None,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Serve the explorer and its API, with a worker for submissions."""
    import webbrowser

    import uvicorn

    from foldlens.api.app import create_app
    from foldlens.atlas.reader import Atlas
    from foldlens.catalog.database import open_catalog
    from foldlens.catalog.jobs import Jobs
    from foldlens.settings import Settings

    atlases = [Atlas(folder) for folder in atlas] if atlas else [Atlas()]
    home = Settings().home
    loading = {"model": model, "precision": precision, "device": device}
    app = create_app(atlases, Jobs(open_catalog(home), loading), host)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another with --port.") from error
    # Accepted connections inherit this. Without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    models = ", ".join(dict.fromkeys(opened.model.name for opened in atlases))
    typer.echo(printable(f"Serving {models} at {address}"))
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with supervised_worker(
        {"home": str(home), "atlases": [str(opened.folder) for opened in atlases], "loading": loading}
    ):
        # No access log: a submission's address is the key to it.
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])

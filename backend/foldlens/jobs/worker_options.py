"""What `foldlens serve` and `foldlens worker` tell the worker process that they start."""

import hashlib
import json
from pathlib import Path

from foldlens.catalog.tables import Queue
from foldlens.provenance import installed_version
from foldlens.records import Body


class WorkerOptions(Body):
    atlases: list[Path]
    queues: list[Queue]
    model: str | None
    """Where the atlases' model is now, if it has moved."""
    precision: str
    device: str
    alive_file: Path | None = None
    """A file to touch at each heartbeat."""

    @property
    def hash(self) -> str:
        """Of everything about this worker that its results depend on."""
        loading = {"model": self.model, "precision": self.precision, "device": self.device}
        return hashlib.sha256(json.dumps([installed_version(), loading]).encode()).hexdigest()

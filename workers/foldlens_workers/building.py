"""Do units of a build that `foldlens build` has queued."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from foldlens_workers.tasks import Arguments, Report

if TYPE_CHECKING:
    from foldlens.pipeline.context import BuildContext

_REPORT_SECONDS = 0.5


class Builder:
    """Keeps one build's workshop, with its model, from unit to unit."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._open: tuple[Path, BuildContext] | None = None

    def tidy(self) -> None:
        """Free the memory of a build that has ended."""
        if self._open and not self._open[0].exists():
            self._open = None

    def do(self, arguments: Arguments, report: Report) -> str:
        from foldlens.pipeline.context import open_context
        from foldlens.pipeline.stages import do_unit

        path = Path(arguments["orders"])
        done = 0
        reported = time.monotonic()
        if not self._open or self._open[0] != path:
            self._open = None
            self._open = path, open_context(path, self._device)

        def advance() -> None:
            nonlocal done, reported
            done += 1
            if time.monotonic() - reported > _REPORT_SECONDS:
                report("Building", min(1, done / max(1, arguments["size"])))
                reported = time.monotonic()

        do_unit(self._open[1], arguments["stage"], arguments["unit"], advance)
        return "{}"

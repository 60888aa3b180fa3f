"""Do units of a build that `foldlens build` has queued."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from foldlens.jobs.build_unit import BuildUnit
from foldlens.jobs.declaration import Report

if TYPE_CHECKING:
    from foldlens.pipeline.context import BuildContext

_REPORT_SECONDS = 0.5


class Builder:
    """Keeps one build's context, with its model, from unit to unit. It imports the pipeline at its first unit."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._context_file: Path | None = None
        self._context: BuildContext | None = None

    def release_if_ended(self) -> None:
        """Free the memory of a build that has ended, which is known by its context's file being gone."""
        if self._context_file and not self._context_file.exists():
            self._context = None

    def _open(self, context_file: Path) -> "BuildContext":
        from foldlens.pipeline.context import open_context

        if self._context is None or self._context_file != context_file:
            self._context = None  # The last build's memory is freed before the next is loaded.
            self._context = open_context(context_file, self._device)
            self._context_file = context_file
        return self._context

    def run(self, unit: BuildUnit, report: Report) -> None:
        from foldlens.pipeline.stages import do_unit

        done = 0
        reported = time.monotonic()

        def advance() -> None:
            nonlocal done, reported
            done += 1
            if time.monotonic() - reported > _REPORT_SECONDS:
                report("Building", min(1, done / max(1, unit.size)))
                reported = time.monotonic()

        do_unit(self._open(unit.context_file), unit.stage, unit.unit, advance)

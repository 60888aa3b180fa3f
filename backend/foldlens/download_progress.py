"""A progress bar for the hub's downloads. It is drawn on standard error, and reported to the latest watcher."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_MIN_BYTES_SHOWN = 1_000_000  # Bytes.
_watchers: list[Callable[[int, float], None]] = []


@contextmanager
def watching_downloads(watcher: Callable[[int, float], None]) -> Iterator[None]:
    """Within the block, call `watcher` with a download's size and the share received, perhaps from any thread."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.pop()


class DownloadBar(tqdm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["disable"] = (options.get("total") or 0) < _MIN_BYTES_SHOWN
        options["mininterval"] = 0.2 if sys.stderr.isatty() else 1
        options["miniters"] = 1
        super().__init__(*arguments, **options)

    def display(self, *arguments: Any, **options: Any) -> Any:
        if _watchers:
            _watchers[-1](self.total, min(1, self.n / self.total))
        return super().display(*arguments, **options)

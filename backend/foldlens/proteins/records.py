"""What a file format hands over: named letters, not yet checked."""

from typing import NamedTuple

from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.known import Known


class Entry(NamedTuple):
    id: str
    name: str
    letters: str
    notes: tuple[str, ...] = ()
    fault: str | None = None
    """Why the entry cannot be used, if its format's reader already knows."""
    known: Known = Known()
    structure: Coordinates | None = None
    origin: str = ""

"""What a file format is given, and what it hands back: named letters, not yet checked."""

from typing import NamedTuple

from foldlens.errors import Refusal
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.known_sites import Known

HEAD = 100_000
"""A format shows itself within this many characters of a text's start."""


class NotProteinData(Refusal):
    """A file of some other kind, as opposed to a faulty file of proteins. In a folder it is passed over."""


class Document(NamedTuple):
    """A decoded input, with the user's choices on how to read it."""

    text: str
    stem: str = "structure"
    """Names a structure's chains."""
    chain: str | None = None
    every_chain: bool = False
    force_protein: bool = False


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
    sites_only: bool = False
    """The entry has no letters: its known sites belong to the protein of the same id."""

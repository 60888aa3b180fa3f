"""An atlas's proteins in brief, their relatives and their findings."""

from foldlens.circuits.records import Edge
from foldlens.features.records import Feature, RankedFeature
from foldlens.proteins.records import Recorded
from foldlens.records import Record
from foldlens.sites.records import Region, Site


class ProteinEntry(Record):
    id: str
    name: str
    length: int
    confidence: float
    """The mean of its `plddt`."""


class Alignment(Record):
    """The best local alignment of a protein with a relative."""

    start: int
    relative_start: int
    own: str
    relative: str
    """Like `own`, its residues from that start, with `-` for a gap."""
    identity: float
    """The share of the alignment's columns that hold the same residue."""


class TransferredSite(Recorded):
    """A relative's known site, at the aligned position. It is on record for the relative, not for this protein."""


class Neighbour(Record):
    id: str
    name: str
    similarity: float
    """The cosine of their pooled codes, from 0 to 1."""
    shared_features: list[str] = []  # noqa: RUF012
    """Those that add most to the similarity."""
    alignment: Alignment | None = None
    """Null if their sequences align no better than chance."""
    transferred: list[TransferredSite] = []  # noqa: RUF012


class Findings(Record):
    """What an annotation of one of the atlas's own proteins leads with."""

    regions: list[Region]
    sites: list[Site]
    notable: list[RankedFeature]


class Sketch(ProteinEntry):
    trace: list[list[float]]
    """Its Cα along its two longest axes, in Å."""


class Highlights(Record):
    features: list[Feature]
    """In each category of structure or function, the feature whose measured label scores best."""
    proteins: list[Sketch]
    """The most confident folds."""
    edges: list[Edge]
    """On each route, the heaviest between named features, with ablated and supported ones first."""

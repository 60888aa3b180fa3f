"""An atlas's proteins in brief, and what a first visit is shown."""

from foldlens.circuits.records import Edge
from foldlens.features.records import Feature
from foldlens.records import Record


class ProteinEntry(Record):
    id: str
    name: str
    length: int
    confidence: float
    """The mean of its `plddt`."""


class Neighbour(Record):
    id: str
    name: str
    similarity: float
    """The cosine of their pooled codes, from 0 to 1."""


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

"""What a first visit is shown."""

from foldlens.results.annotation import ProteinEntry
from foldlens.results.circuit import Edge
from foldlens.results.features import Feature
from foldlens.results.provenance import Record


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

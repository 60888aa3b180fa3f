"""A folded protein, as users receive it."""

from foldlens.proteins.known_sites import SiteType
from foldlens.records import Record


class Activations(Record):
    """A feature's sites on one protein, strongest first. A pair feature keeps only its strongest."""

    i: list[int]
    """Positions, from 1."""
    j: list[int] | None
    """For a pair feature, each site's other position."""
    values: list[float]


class Recorded(Record):
    """A site that the input's UniProt entry records."""

    type: SiteType
    start: int
    end: int
    partner: int | None


class FoldedProtein(Record):
    id: str
    name: str
    sequence: str
    plddt: list[float]
    """From 0 to 100. The model's `confidence` says what it measures."""
    ca: list[list[float]]
    """x, y and z of each Cα, in Å."""
    mmcif: str
    contacts: Activations
    """Pairs with i < j whose Cβ atoms are within 8 Å with a probability over 0.2, and that probability."""
    known_sites: list[Recorded]
    notes: list[str]

"""A feature's names, and the evidence behind them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from foldlens.proteins.known_sites import SiteType
from foldlens.records import Record

ResidueCategory = Literal[
    "secondary structure", "burial", "contact", "functional site", "disulfide", "chemical", "positional"
]
PairCategory = Literal["long-range tertiary", "beta-sheet pairing", "helix packing", "local/turn", "mixed/other"]
Category = Literal[ResidueCategory, PairCategory, "domain or motif"]
Kind = Literal["identity", "concept"]
ByName = Annotated[dict[str, float], BeforeValidator(dict)]

MEASURED = "measured"
ANNOTATED = "measured on annotations"
"""The origin of a label that names the domain, motif or site that a feature marks."""
EDITED = "edited"
UNEXPLAINED = "unexplained"
SWAPPED = ", with the question swapped"
"""Ends the origin of a label that answers the other track's question."""

LIVE_CLUSTERS = 5
"""A feature is alive if it fires in this many held-out homology clusters."""
STRONG_SHARE = 0.5
"""A label that is measured on annotations holds from this share of its feature's maximum, if not from less."""
GOOD_FIT = 0.7
GOOD_ENRICHMENT = 3.0
DISTANCES = (0, 5, 6, 8, 10, 12, 15, 20, 30)
"""Where each bin of Cβ distance starts, in Å."""


class Measurement(Record):
    """How a measured label did on held-out homology clusters, with pairs weighted to their natural prevalence."""

    fit: float
    """The share of the feature's strong sites that fit the label."""
    background: float
    """The share of all sites that fit the label."""
    specificity: float
    """The share of the sites that fit the label at which the feature fires."""
    f1: float
    """Of the label, as a prediction of where the feature fires at all."""
    sites: int
    clusters: int
    """How many strong sites the fit is of, and how many clusters they are in."""
    scored_on: str | None
    """The kind of structure, for a label that speaks of structure."""


class Label(Record):
    label: str
    origin: str
    """`measured`, `measured on annotations`, or `model:` and the name of the language model that wrote it."""
    score: float | None = None
    """Measured: its fit. From a language model: the balanced accuracy with which it picks out held-out sites."""
    category: Category | None = None
    kind: Kind | None = None
    """Whether the feature reads residue type alone."""
    plain: bool | None = None
    """Whether a measured label says no more than residue type and separation."""
    measurement: Measurement | None = None


class Edit(Record):
    label: str | None
    """Null where the edit went back to the atlas's own label."""
    author: str
    created: float
    """In seconds since 1970."""


class End(Record):
    """One residue's environment. The structural fields are null where it was not observed."""

    position: int
    context: str
    """The residue in brackets, between its neighbours."""
    shape: str | None
    exposure: int | None
    """Relative solvent accessibility, in percent."""
    contacts: int | None
    far_contacts: int | None
    known: list[str]
    """UniProt's site types there, and `disulfide` where the structure has one."""


class EvidenceSite(Record):
    role: Literal["strong", "weak", "held-out", "decoy"]
    """Strong and weak sites describe the feature. The others test a description: it is silent at a decoy."""
    protein: str
    source: str
    """The kind of structure that was measured."""
    strength: int
    """In percent of the feature's strongest activation."""
    ends: list[End]
    distance: int | None
    """Between a pair's Cβ, in Å."""
    relation: str | None
    """A pair's strand pairing, helical turn or disulfide."""


class Enrichment(Record):
    type: SiteType
    share: float
    """Of the feature's strong sites that are at a known site of this type; for a pair, at either end."""
    background: float
    """The same, of all sites."""
    sites: int
    """How many strong sites are on proteins whose annotation covers the type."""


class Portrait(Record):
    """On the proteins that the feature's label was fitted on."""

    peak: float
    histogram: list[float]
    """The share of its activations in each of 20 equal bins, from 0 to `peak`."""
    logos: list[list[ByName]]
    """For each end of its strong sites, from four residues before to four after: each letter's height in bits."""
    distances: list[float] | None
    """The share of a pair feature's strong sites in bins of Cβ distance from 0, 5, 6, 8, 10, 12, 15, 20 and 30 Å."""
    enrichment: list[Enrichment]


class Evidence(Record):
    portrait: Portrait
    profile: ByName
    """The share of the feature's strong sites that have each property."""
    dominant_residue: str | None
    purity: float | None
    """The share of its strong sites that are on the dominant residue."""
    annotation_density: float | None
    """The share of its strong sites, on annotated proteins, that are at a known functional site."""
    sites: list[EvidenceSite]


class Concept(Record):
    track: str
    name: str
    """The terms that weigh most in its labels."""
    features: int

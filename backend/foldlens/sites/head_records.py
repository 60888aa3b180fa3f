"""What an atlas stores beside its heads' weights: what each output means, and how well it did."""

from foldlens.proteins.known_regions import RegionType
from foldlens.proteins.known_sites import SiteType
from foldlens.records import Record
from foldlens.sites.records import Calibration, Scores


class Family(Record):
    """One output of the region head."""

    type: RegionType
    name: str
    pfam: str | None
    source: str | None
    """`Pfam` for a family that only Pfam names; null for one of UniProt's."""
    length: int
    """Of its median copy."""
    period: int | None
    """From one copy's start to the next, if its copies come in tandem."""


class HeadDetector(Calibration):
    scores: Scores
    """On clusters that the head had not seen, nor the threshold unless it was raised."""
    raised_by: float = 0
    """How far its threshold had to be raised, in logits, before those clusters stopped vetoing it."""

    @property
    def called(self) -> bool:
        return self.scores.shortfall() is None


class SiteDetector(HeadDetector):
    """One output of the site head."""

    type: SiteType
    ligand: str | None
    letters: str
    """The residue types that may be called."""
    penalty: float | None = 0
    """What is taken from a residue's logit where no such site is expected; null if it is never called there."""


class RegionDetector(HeadDetector):
    """The calls of all the families of one type and source."""

    type: RegionType
    source: str | None


class Ranking(Record):
    """How well some calls are ordered, with the threshold free."""

    best_recall: float | None
    average_precision: float | None


class Comparison(Record):
    """One detector's calls beside those that other methods make, on the same held-out proteins."""

    type: SiteType | RegionType
    variety: str | None
    """Its ligand, or its source."""
    without_hit: bool
    """Whether it is only of the proteins for which `phmmer` finds no relative to copy from."""
    known: int
    dense: Ranking
    code: Ranking
    transfer: Ranking


class Heads(Record):
    tap: str
    """Whose dense state they read."""
    dictionary: str
    """The checksum of that tap's dictionary, whose features explain their calls."""
    weights: str
    """The checksum of their own."""
    reference_files: list[str]
    proteins: int
    residues: int
    clusters: int
    sites: list[SiteDetector]
    regions: list[RegionDetector]
    comparisons: list[Comparison]
    families: list[Family]
    named_families: int
    """How many of the families one feature finds at an F1 over 0.5, on held-out clusters."""
    scored_families: int
    """How many are on both sides of the split, and so could be."""

"""Functional sites that are called on a protein, and the detectors that call them."""

from foldlens.proteins.known import SiteType
from foldlens.results.provenance import Record

PRECISION = 0.8
"""A type is called only if its calls were at least this precise on held-out homology clusters."""


class Contribution(Record):
    id: str
    label: str
    logit: float
    """What the feature adds to the call's log-odds, before calibration."""


class Check(Record):
    """A test of a call that does not use the detector."""

    name: str
    passed: bool


class Site(Record):
    type: SiteType
    start: int
    end: int
    score: float
    """The calibrated probability that the call is right."""
    plddt: float
    """The fold's mean confidence over the site."""
    partner: int | None
    """For a disulfide cysteine, the cysteine that the fold pairs it with."""
    check: Check | None
    features: list[Contribution]
    """Those that argue most for the call."""


class Outcome(Record):
    """Calls on held-out homology clusters. A span is right if it covers half of a known one, or the reverse."""

    known: int
    calls: int
    right: int
    precision: float | None
    recall: float | None
    best_recall: float | None
    """The highest recall at which precision is 0.8, with the threshold free."""
    average_precision: float | None


class SingleFeature(Record):
    """One feature as a detector, chosen on one side of the split and scored on the other."""

    id: str
    auroc: float | None
    """The mean over proteins."""
    within_type_auroc: float | None
    """The mean over the (protein, residue type) cells that hold both classes."""


class Report(Record):
    held_out: Outcome
    by_origin: dict[str, Outcome]
    without_lm: Outcome | None
    """The same recipe on the `single` dictionaries alone."""
    residue_type_only: Outcome
    residue_type_auroc: float | None
    by_auroc: SingleFeature | None
    by_within_type_auroc: SingleFeature | None


class Rule(Record):
    """`logit = bias[residue] + Σ weight · √activation`, averaged over `window` residues."""

    bias: dict[str, float]
    """A residue type that is not here is never called."""
    weights: dict[str, float]
    window: int
    slope: float = 1.0
    intercept: float = 0.0
    """A call's probability is the logistic of `slope * logit + intercept`."""
    threshold: float = 1.0
    """The lowest probability that is called."""


class Detector(Record):
    type: SiteType
    called: bool
    reason: str | None
    """Why the type is not called."""
    rule: Rule | None
    report: Report | None


class Detectors(Record):
    dictionaries: dict[str, str]
    """The checksums of the dictionaries that they read."""
    items: list[Detector]


class Coverage(Record):
    """Whether finding no site of a type means anything."""

    type: SiteType
    called: bool
    reason: str | None
    precision: float | None
    recall: float | None
    """Like `precision`, on held-out homology clusters."""
    caution: str | None
    """Set if the calls were not precise on the held-out proteins of some one origin."""

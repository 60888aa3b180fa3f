"""Functional sites that are called on a protein, and the detectors that call them."""

from typing import Literal

import numpy as np

from foldlens.proteins.known_regions import RegionType
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.organism_names import is_locator
from foldlens.records import Record

PRECISION = 0.8
"""A type is called only if its calls were at least this precise on held-out homology clusters."""
FEWEST_CALLS = 10
"""A precision over fewer calls than this says too little to judge by."""

PartnerSource = Literal["fold", "structure"]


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
    """The calibrated probability that the call is right. For a disulfide, that this cysteine is bonded to any other."""
    plddt: float
    """The fold's mean confidence over the site."""
    partner: int | None
    """For a disulfide cysteine, the one that it is bonded to; null where that cannot be told."""
    partner_source: PartnerSource | None = None
    """Whether the partner was read from the model's fold, or from the structure that came with the protein."""
    partner_score: float | None = None
    """For a partner that was read from the fold, the probability that both are bonded, and to each other."""
    check: Check | None
    features: list[Contribution]
    """Those that argue most for the call."""
    remainder: float | None = None
    """For a head's call, the log-odds that come from the part of the state that no feature holds."""
    ligand: str | None = None
    """What a binding site binds, where that can be told."""
    group: int | None = None
    """Residues that the fold brings together around one metal ion share a number."""


class Region(Record):
    type: RegionType
    name: str
    pfam: str | None
    start: int
    end: int
    score: float
    """The calibrated probability that a region of this family lies here."""
    features: list[Contribution]
    remainder: float
    """As for a site."""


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
    proteins: int | None = None
    """How many proteins the calls are on. A head's detectors count them."""

    @property
    def can_be_judged(self) -> bool:
        """One protein with four wrong zinc ligands is one mistake, so where proteins are counted they decide."""
        return (self.calls if self.proteins is None else self.proteins) >= FEWEST_CALLS


class SingleFeature(Record):
    """One feature as a detector, chosen on one side of the split and scored on the other."""

    id: str
    auroc: float | None
    """The mean over proteins."""
    within_type_auroc: float | None
    """The mean over the (protein, residue type) cells that hold both classes."""


class Scores(Record):
    held_out: Outcome
    by_origin: dict[str, Outcome]
    """By kind of protein."""

    def shortfall(self) -> str | None:
        """Why calls with these scores cannot be trusted, or None if they can.

        A pooled precision is not enough: one large, easy kind of protein can hide that another's calls are wrong.
        """
        pooled = self.held_out
        if not pooled.can_be_judged or pooled.right < PRECISION * pooled.calls:
            return f"it did not reach a precision of {PRECISION} over {FEWEST_CALLS} or more held-out calls"
        for origin, outcome in self.by_origin.items():
            if outcome.can_be_judged and outcome.right < PRECISION * outcome.calls:
                source = "one of its sources" if is_locator(origin) or not origin else origin
                return (
                    f"only {outcome.right} of its {outcome.calls} calls on held-out proteins from {source} were right"
                )
        return None


class Report(Scores):
    without_lm: Outcome | None
    """The same recipe on the `single` dictionaries alone."""
    residue_type_only: Outcome
    residue_type_auroc: float | None
    by_auroc: SingleFeature | None
    by_within_type_auroc: SingleFeature | None


class Calibration(Record):
    slope: float = 1.0
    intercept: float = 0.0
    """A call's probability is the logistic of `slope * logit + intercept`."""
    threshold: float = 1.0
    """The lowest probability that is called."""

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-np.logaddexp(0, -(self.slope * np.asarray(logits, float) + self.intercept))))


class Rule(Calibration):
    """`logit = bias[residue] + Σ weight · √activation`, averaged over `window` residues."""

    bias: dict[str, float]
    """A residue type that is not here is never called."""
    weights: dict[str, float]
    window: int


class Detector(Record):
    type: SiteType
    called: bool
    reason: str | None
    """Why the type is not called."""
    rule: Rule | None
    report: Report | None

    def judged(self) -> "Detector":
        """Called or withheld by its held-out scores, whatever the atlas that stored it had decided."""
        if self.report is None:
            return self
        shortfall = self.report.shortfall()
        return self.model_copy(update={"called": shortfall is None, "reason": shortfall})


class Detectors(Record):
    dictionaries: dict[str, str]
    """The checksums of the dictionaries that they read."""
    items: list[Detector]


class Coverage(Record):
    """Whether finding no site or region of a type means anything."""

    type: SiteType | RegionType
    called: bool
    reason: str | None
    precision: float | None
    recall: float | None
    """Like `precision`, on held-out homology clusters."""
    ligands: list[str] | None = None
    """For a binding site, the only ligands that were looked for, which the two figures are then of."""
    only_in_regions: bool = False
    """Whether this type of site is looked for only where it is expected, such as inside a called region."""

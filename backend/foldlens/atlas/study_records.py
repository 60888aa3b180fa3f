"""The paper's evaluations, as they came out on one atlas."""

from typing import Literal

from foldlens.records import Record
from foldlens.storage.manifest import StudyName

STUDIES: dict[StudyName, str] = {
    "dictionaries": "Do the dictionaries keep the state?",
    "representations": "How does the trunk differ from the language model?",
    "distance": "Where is distance held?",
    "increment": "What does the trunk add to the language model?",
    "detection": "Do single features find sites, beyond residue type?",
    "labels": "Do a language model's labels hold up?",
    "circuit": "Is the circuit causal?",
    "quality": "Does the code know how good the fold is?",
    "variants": "Does the code rank variants?",
    "retrieval": "Does the code retrieve a protein's class?",
}

FEWEST_GROUPS = 6
"""With fewer homology clusters, or other groups, a bootstrap has too little to resample and a row is no result."""


class Reported(Record):
    """The paper's figure, which is always ESMFold's. Some are given only as a range."""

    model: Literal["ESMFold"] = "ESMFold"
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Row(Record):
    figure: str
    item: str
    series: str
    value: float
    low: float | None
    high: float | None
    """A 95% bootstrap interval; for a series of shuffles, their range."""
    groups: int | None
    """How many were resampled: homology clusters, unless the figure's note says otherwise."""
    paper: Reported | None = None


class Figure(Record):
    name: str
    title: str
    measure: str
    note: str
    chance: float | None = None
    """The value that no effect would give."""
    data: str = ""
    """What it was measured on."""
    missing: list[str] = []  # noqa: RUF012
    """What it lacks, and why."""


class Study(Record):
    name: StudyName
    title: str
    model: str
    """The one that our figures are of."""
    figures: list[Figure]
    """None at all, if the study has not been run."""
    rows: list[Row]


StudyVerdict = Literal["holds", "does not hold", "too little data"]


class JudgedClaim(Record):
    statement: str
    paper: str
    """What the paper reports for ESMFold, and at which of its blocks."""
    test: str
    """The comparison that the claim is held to here."""
    figure: str
    verdict: StudyVerdict
    supporting: list[str]
    contradicting: list[str]
    undecided: list[str]
    """Like the two above, rows by their names. All three are empty if the claim was not measured."""


class JudgedStudy(Study):
    verdict: StudyVerdict
    """Whether the paper's claims hold on this atlas's model. It is computed from the rows, and never stored."""
    claims: list[JudgedClaim]
    section: str
    """The heading under which the paper reports it."""

"""Patching and dose-response curves: what they are asked, and what users receive."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from foldlens.circuits.graph.records import Ends
from foldlens.circuits.records import Addition, Clamp, Scaling, Sites, Steering
from foldlens.mutations.records import Change
from foldlens.proteins.alignment import Aligned
from foldlens.provenance import Provenance
from foldlens.records import Body, Record, Text
from foldlens.taps import Place

DoseMode = Literal["add", "clamp", "scale"]
Names = Annotated[list[Text], Field(min_length=1, max_length=1000)]


class DoseQuestion(Body):
    feature: Text
    strengths: Annotated[list[float], Field(min_length=1, max_length=50)]
    mode: DoseMode = "add"
    sites: Sites | None = None
    """By default, all."""
    contact: Ends | None = None
    """One to follow."""

    def steering(self, strength: float) -> Steering:
        kinds: dict[str, type[Steering]] = {"add": Addition, "clamp": Clamp, "scale": Scaling}
        return kinds[self.mode].model_validate({"feature": self.feature, "sites": self.sites, self.mode: strength})


class Dose(Record):
    strength: float
    tm_score: float
    """Against the unsteered fold."""
    confidence: float
    """The mean `plddt`."""
    contacts_gained: int
    contacts_lost: int
    log_odds: float | None
    """Of the contact that is followed."""


class DoseResponse(Record):
    provenance: Provenance
    protein: str
    feature: str
    mode: DoseMode
    sites: list[Place] | None
    contact: Ends | None
    log_odds: float | None
    """Of that contact, unsteered."""
    doses: list[Dose]
    notes: list[str]


class DonorQuestion(Body):
    alignment: Literal["auto"] | list[Ends] | None = None
    """`auto` aligns the two sequences. A list pairs positions, this protein's first. Null needs equal lengths."""
    contact: Ends | None = None
    """Judge recovery by this contact's log-odds, and not by the whole contact map."""

    def along(self, known: Aligned | None) -> Self:
        """With the alignment that a variant is known to have, unless positions were paired by hand."""
        if known is None or isinstance(self.alignment, list):
            return self
        return self.model_copy(update={"alignment": known.pairs})


class PatchQuestion(DonorQuestion):
    tap: Text | Names
    """One tap, or several to patch together."""
    sites: (
        Annotated[
            list[Annotated[Place, BeforeValidator(lambda at: (at,) if isinstance(at, int) else at)]],
            Field(min_length=1),
        ]
        | None
    ) = None
    """By default, all. At a pair tap, a lone position stands for every pair that it is in."""
    features: Names | None = None
    """Patch only these features' activations, and not the whole state."""

    @property
    def taps(self) -> list[str]:
        return [self.tap] if isinstance(self.tap, str) else list(dict.fromkeys(self.tap))


class SweepQuestion(DonorQuestion):
    taps: Names | None = None
    """By default, all the atlas's."""
    segments: Annotated[list[Ends], Field(min_length=1, max_length=100)] | None = None
    """Each one's first and last position. By default, up to eight that cover the chain."""


class Patch(Change):
    donor: str
    recovery: float | None
    """How far the contacts moved toward the donor's: 0 is not at all, and 1 all the way. Null if they were the same."""


class SweepRow(Record):
    tap: str
    whole: float | None
    """The recovery when every site is patched."""
    segments: list[float | None]
    """The recovery for each segment."""


class PatchSweep(Record):
    provenance: Provenance
    protein: str
    donor: str
    contact: Ends | None
    segments: list[Ends]
    rows: list[SweepRow]
    """From the language model to the last block."""
    summary: str

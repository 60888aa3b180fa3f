"""What a language model makes of each substitution. Neither its scores nor its entropy are measured fitness."""

from foldlens.proteins.records import FoldedProtein
from foldlens.provenance import Provenance, ScorerInfo, ScorerProvenance
from foldlens.records import Record
from foldlens.taps import Place, Track


class Landscape(Record):
    id: str
    sequence: str
    alphabet: str
    token_ids: list[int]
    """Of each row of `llr`."""
    llr: list[list[float | None]]
    """20 rows of L: ln P(row's residue) - ln P(wild type), masked there. The wild type is 0; at an X all are null."""
    entropy: list[float]
    """In nats, over the 20 residues."""
    fraction_negative: list[float | None]
    """Of the 19 substitutions at each position."""
    tutorial_full_vocabulary_entropy_bits: list[float]
    """Over every token, special ones included."""
    logits: list[list[float]]
    log_probabilities: list[list[float]]
    """Like `logits`, L rows over the whole vocabulary. Row i - 1 is position i, which was token i."""
    notes: list[str]


class Mutations(Record):
    provenance: ScorerProvenance
    proteins: list[Landscape]
    refused: list[str]


class Movement(Record):
    id: str
    label: str
    before: float
    after: float
    """Activation, summed over the protein."""


class Change(Record):
    """One fold beside another. If their lengths differ, they are compared at aligned sites."""

    provenance: Provenance
    original: FoldedProtein
    changed: FoldedProtein
    """Superposed on the original."""
    tm_score: float
    shift: list[float]
    """Of each Cα of `changed`, in Å. For one that is aligned to none, its distance from the original's nearest."""
    disruption: float
    """The mean of `disruption_by_track` over the trunk's two tracks, or the `lm` track's if there is no trunk."""
    disruption_by_track: dict[Track, float] = {}  # noqa: RUF012
    """The summed change in a track's codes, over their sum in both folds: from 0 to 1."""
    gained: list[Movement]
    lost: list[Movement]
    """The features that moved most, for their tap's scale."""
    notes: list[str] = []  # noqa: RUF012
    """Why a change that was asked for had no effect."""


class Variant(Change):
    variant: str
    pairs: list[tuple[int, int]] = []  # noqa: RUF012
    """With an insertion or a deletion, each aligned residue's position in the original and in the variant."""
    scorer: ScorerInfo
    llr: float
    """The sum of its substitutions' masked scores, which predicts a variant's effect better than `disruption` does.

    With an insertion or a deletion, the change in masked log-likelihood over the residues around the changes.
    """


class Variants(Record):
    variants: list[Variant]
    """The least likely first."""


class GlobalAlignment(Record):
    original: str
    changed: str
    """Like `original`, with `-` in its gaps."""
    pairs: list[tuple[int, int]]
    """Each aligned residue's position in the original, and in the changed protein."""
    identity: float
    """The share of the aligned residues that are the same."""


class SiteChange(Record):
    """A feature that fires at some aligned sites in one protein, and not in the other."""

    id: str
    label: str
    activation: float
    """Summed over those sites."""
    count: int
    sites: list[Place]
    """The strongest of them, by position in the original."""
    changed_sites: list[Place]
    """The same sites, by position in the changed protein."""


class TrackChanges(Record):
    gained: list[SiteChange]
    lost: list[SiteChange]
    """Like `gained`, the largest for their tap's scale."""


class ContactChange(Record):
    site: tuple[int, int]
    changed_site: tuple[int, int]
    before: float
    after: float
    """Like `before`, the contact's probability."""


class Comparison(Change):
    summary: str
    alignment: GlobalAlignment
    rmsd: float
    """Over the aligned Cα, in Å, as they are superposed for the TM-score."""
    tracks: dict[Track, TrackChanges]
    contacts_gained: list[ContactChange]
    contacts_lost: list[ContactChange]
    """Like `contacts_gained`, the largest change first."""

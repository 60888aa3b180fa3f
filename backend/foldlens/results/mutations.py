"""What a language model makes of each substitution. Neither its scores nor its entropy are measured fitness."""

from foldlens.results.circuit import Change
from foldlens.results.provenance import Record

MAX_LENGTH = 1022
"""What ESM-2 was trained on, less its two special tokens."""


class ScorerInfo(Record):
    name: str
    revision: str
    precision: str
    vocabulary: list[str]
    """The token behind each logit."""


class ScorerProvenance(Record):
    foldlens: str
    model: ScorerInfo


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


class Variant(Change):
    variant: str
    scorer: ScorerInfo
    llr: float
    """The sum of its substitutions' masked scores, which predicts a variant's effect better than `disruption` does."""


class Variants(Record):
    variants: list[Variant]
    """The least likely first."""

"""Substitution scores and residue entropy, from masked logits."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.records import Landscape, Mutations
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.inputs import Reading
from foldlens.proteins.sequences import Protein
from foldlens.proteins.substitutions import CANONICAL, Substitution
from foldlens.provenance import SCORER_MAX_LENGTH, ScorerProvenance, installed_version

_FLANK = 4


def _entropy(logits: Tensor) -> Tensor:
    return torch.special.entr(logits.softmax(-1)).sum(-1)  # type: ignore[no-any-return]


def residue_entropy(logits: Float[Tensor, "residues vocabulary"], vocabulary: Sequence[str]) -> Tensor:
    """In nats. The 20 residues are selected before they are normalised, so no special token can change the answer."""
    return _entropy(logits[:, [vocabulary.index(letter) for letter in CANONICAL]])


def log_likelihood_ratio(scorer: SequenceModel, sequence: str, changes: Sequence[Substitution]) -> float:
    index = scorer.info.vocabulary.index
    logits = scorer.masked_logits(sequence, [one.position for one in changes])
    rows = zip(logits.tolist(), changes, strict=True)
    return float(sum(row[index(one.mutant)] - row[index(one.wild)] for row, one in rows))


def local_likelihood_ratio(scorer: SequenceModel, wild: str, mutant: str, aligned: Aligned) -> float:
    """The change in pseudo-log-likelihood, over the residues that differ and the few on each side of a difference."""
    same = np.array([wild[ours] == mutant[theirs] for ours, theirs in zip(*aligned, strict=True)], bool)
    # A gap or a substitution is a step of more than one, in either sequence, between the residues that are kept.
    kept = np.column_stack([(-1, -1), np.stack(aligned)[:, same], (len(wild), len(mutant))])
    breaks = np.flatnonzero((np.diff(kept) > 1).any(0))
    totals = []
    for sequence, at in zip((wild, mutant), kept, strict=True):
        around = {index for one in breaks for index in range(at[one] + 1 - _FLANK, at[one + 1] + _FLANK)}
        indices = sorted(around.intersection(range(len(sequence))))
        logits = scorer.masked_logits(sequence, [index + 1 for index in indices])
        tokens = [scorer.info.vocabulary.index(sequence[index]) for index in indices]
        totals.append(float(logits.log_softmax(-1)[range(len(tokens)), tokens].sum()))
    return totals[1] - totals[0]


def landscape(protein: Protein, logits: Float[Tensor, "residues vocabulary"], vocabulary: Sequence[str]) -> Landscape:
    rows, wild = ([vocabulary.index(letter) for letter in letters] for letters in (CANONICAL, protein.sequence))
    logits = logits.double()
    ratios = logits[:, rows] - logits.gather(1, torch.tensor(wild)[:, None])

    def where_known(values: Tensor) -> list[float | None]:
        return [
            value if letter != "X" else None for letter, value in zip(protein.sequence, values.tolist(), strict=True)
        ]

    return Landscape(
        id=protein.id,
        sequence=protein.sequence,
        alphabet=CANONICAL,
        token_ids=rows,
        llr=[where_known(row) for row in ratios.T],
        entropy=residue_entropy(logits, vocabulary).tolist(),
        fraction_negative=where_known((ratios < 0).sum(1).double() / (len(CANONICAL) - 1)),
        tutorial_full_vocabulary_entropy_bits=(_entropy(logits) / math.log(2)).tolist(),
        logits=logits.tolist(),
        log_probabilities=logits.log_softmax(-1).tolist(),
        notes=list(protein.notes),
    )


def score_mutations(scorer: SequenceModel, reading: Reading, on_progress: Callable[[float], None]) -> Mutations:
    reading = reading.within(scorer.info.name, SCORER_MAX_LENGTH).required()
    work = [len(protein.sequence) ** 2 for protein in reading.proteins]
    landscapes = []
    for index, protein in enumerate(reading.proteins):

        def report(share: float, index: int = index) -> None:
            on_progress((sum(work[:index]) + share * work[index]) / sum(work))

        landscapes.append(
            landscape(protein, scorer.masked_logits(protein.sequence, None, report), scorer.info.vocabulary)
        )
    provenance = ScorerProvenance(foldlens=installed_version(), model=scorer.info)
    return Mutations(provenance=provenance, proteins=landscapes, refused=reading.refused)

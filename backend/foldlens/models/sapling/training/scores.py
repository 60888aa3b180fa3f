"""How near a model's folds are to experimental chains."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foldlens.models.model import FoldingModel
from foldlens.proteins.chain_table import Chain
from foldlens.proteins.geometry import CA, beta_carbons, contact_precision, lddt, tm_score


class Score(NamedTuple):
    id: str
    length: int
    contact_precision: float
    """Precision at L, among pairs that are 24 or more apart in sequence."""
    tm_score: float
    lddt: float
    confidence: float
    """The model's mean confidence, from 0 to 100."""


def score_chains(model: FoldingModel, chains: Sequence[Chain]) -> Iterator[Score]:
    """Score the unbroken chains within the model's length limit, shortest first.

    Chains with gaps are left out, because their sequence is not that of a real protein.
    """
    chains = [chain for chain in chains if chain.unbroken and len(chain.sequence) <= model.info.max_length]
    for index, fold in model.fold_many([chain.sequence for chain in chains]):
        chain = chains[index]
        ca = fold.ca.double().numpy()
        true_ca = chain.backbone[:, CA]
        precision = contact_precision(fold.contacts.numpy(), beta_carbons(chain.backbone, chain.sequence))
        accuracy = float(lddt(ca, true_ca).mean())
        yield Score(chain.id, len(ca), precision, tm_score(ca, true_ca), accuracy, float(fold.plddt.mean()))

"""A dose-response curve: one feature steered at each of several strengths."""

from collections.abc import Callable

from foldlens.circuits.graph.records import Ends
from foldlens.circuits.steering import steered_fold, why_without_effect
from foldlens.dictionaries.encoder import Encoder
from foldlens.models.fold import Fold
from foldlens.mutations.differences import changed_contacts
from foldlens.mutations.experiment_records import Dose, DoseQuestion, DoseResponse
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.geometry import CONTACT_DISTANCE, tm_score
from foldlens.proteins.sequences import Protein


def _log_odds(fold: Fold, contact: Ends | None) -> float | None:
    return float(fold.distogram.log_odds(CONTACT_DISTANCE)[contact[0] - 1, contact[1] - 1]) if contact else None


def dose_response(
    encoder: Encoder, protein: Protein, question: DoseQuestion, on_progress: Callable[[float], None]
) -> DoseResponse:
    original = encoder.encode(protein)
    aligned = Aligned.one_to_one(len(protein.sequence))
    doses: list[Dose] = []
    for strength in question.strengths:
        fold = steered_fold(encoder, protein, [question.steering(strength)]).fold
        gained, lost = changed_contacts(original.fold, fold, aligned)
        dose = Dose(
            strength=strength,
            tm_score=tm_score(fold.ca.double().numpy(), original.fold.ca.double().numpy()),
            confidence=float(fold.plddt.mean()),
            contacts_gained=len(gained),
            contacts_lost=len(lost),
            log_odds=_log_odds(fold, question.contact),
        )
        doses.append(dose)
        on_progress(len(doses) / len(question.strengths))
    note = why_without_effect(encoder.model, original, question.steering(question.strengths[0]))
    return DoseResponse(
        provenance=encoder.provenance,
        protein=protein.id,
        feature=question.feature,
        mode=question.mode,
        sites=question.sites,
        contact=question.contact,
        log_odds=_log_odds(original.fold, question.contact),
        doses=doses,
        notes=[note] if note else [],
    )

"""Attribution graphs, patches and dose-response curves, checked against the atlas before any model is loaded."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import ValidationError

from foldlens.analysis.request_checks import check_folds_itself, check_place, check_scalings, feature_tap
from foldlens.atlas.atlas import Atlas
from foldlens.circuits.graph.records import MOST_NODES, CallQuestion, Ends, GraphQuestion
from foldlens.errors import Refusal, remedy
from foldlens.mutations.experiment_records import DonorQuestion, DoseQuestion, PatchQuestion, SweepQuestion
from foldlens.proteins.alignment import Aligned, align
from foldlens.proteins.sequences import Protein
from foldlens.records import Body
from foldlens.sites.head_records import RegionDetector, SiteDetector
from foldlens.taps import Tap

Question = TypeVar("Question", bound=Body)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"{first['loc'][0]}: {first['msg']}.") from None


def asked(kind: type[Question], **fields: object) -> Question:
    """A question from a caller's arguments. One of the wrong shape is refused, as other bad input is."""
    with _as_refusal():
        return kind.model_validate(fields)


def _check_positions(positions: Iterable[int], protein: Protein) -> None:
    length = len(protein.sequence)
    if outside := [position for position in positions if not 1 <= position <= length]:
        raise Refusal(f"There is no position {outside[0]}: those of {protein.id} run from 1 to {length}.")


def _check_contact(contact: Ends | None, protein: Protein) -> None:
    _check_positions(contact or (), protein)
    if contact and contact[0] == contact[1]:
        raise Refusal(f"A contact joins two different residues, not {contact[0]} and itself.")


def _check_segments(segments: Iterable[Ends], protein: Protein) -> None:
    for start, end in segments:
        _check_positions((start, end), protein)
        if start > end:
            raise Refusal(f"A segment runs from its first position to its last, not from {start} to {end}.")


def _check_call(atlas: Atlas, call: CallQuestion, protein: Protein) -> None:
    _check_positions([call.position], protein)
    heads = atlas.sites.heads
    detectors: list[SiteDetector | RegionDetector] = [*heads.sites, *heads.regions] if heads else []
    if not any(one.called and one.type == call.type for one in detectors):
        raise Refusal(
            f"No head of this atlas calls the type {call.type}. Ask about the contacts around the site instead."
        )


def check_graph(atlas: Atlas, question: GraphQuestion, protein: Protein) -> None:
    check_folds_itself(atlas)
    targets = (question.contact, question.contacts, question.segments, question.around, question.call, question.feature)
    if sum(map(bool, targets)) != 1:
        raise Refusal(
            "Give one target: a contact, several contacts, two segments, residues to look around, a call, or a feature."
        )
    if not 1 <= question.nodes <= MOST_NODES or not 0 <= question.checks <= MOST_NODES:
        raise Refusal(f"A graph has 1 to {MOST_NODES} nodes, and 0 to {MOST_NODES} checks.")
    for contact in (question.contact, *(question.contacts or ())):
        _check_contact(contact, protein)
    _check_positions(question.around or (), protein)
    if question.call:
        _check_call(atlas, question.call, protein)
    if question.segments:
        _check_segments(question.segments, protein)
        (_, end), (start, _) = sorted(question.segments)
        if start <= end:
            raise Refusal("The two segments overlap.")
    if question.feature:
        feature_tap(atlas, question.feature)
        check_place(question.feature, question.site, protein)
    elif question.site:
        raise Refusal("A site says where a feature is read: give the feature too.")


def check_doses(atlas: Atlas, question: DoseQuestion, protein: Protein) -> None:
    with _as_refusal():
        steerings = [question.steering(strength) for strength in question.strengths]
    check_scalings(atlas, steerings, protein)
    _check_contact(question.contact, protein)


def _known_tap(atlas: Atlas, name: str) -> Tap:
    if name not in atlas.manifest.dictionaries:
        raise Refusal(f"This atlas has no tap {name!r}. Its taps are {', '.join(atlas.manifest.dictionaries)}.")
    return Tap.parse(name)


def _check_aligned(positions: Iterable[int], aligned: Aligned, donor: Protein) -> None:
    if unaligned := set(positions).difference(ours for ours, _ in aligned.pairs):
        raise Refusal(f"Position {min(unaligned)} is aligned to nothing in {donor.id}.")


def _donor_alignment(atlas: Atlas, question: DonorQuestion, protein: Protein, donor: Protein) -> Aligned:
    check_folds_itself(atlas)
    _check_contact(question.contact, protein)
    if question.alignment == "auto":
        aligned = align(protein, donor)
    elif question.alignment is not None:
        aligned = Aligned.from_pairs(question.alignment, protein, donor)
    elif len(protein.sequence) == len(donor.sequence):
        aligned = Aligned.one_to_one(len(protein.sequence))
    else:
        raise Refusal(
            f"The donor has {len(donor.sequence)} residues and {protein.id} has {len(protein.sequence)}. "
            'A donor of another length needs an alignment: set the alignment to "auto"'
            + remedy(here=", as --align does.", in_request=".")
        )
    _check_aligned(question.contact or (), aligned, donor)
    return aligned


def check_patch(atlas: Atlas, question: PatchQuestion, protein: Protein, donor: Protein) -> Aligned:
    """Returns the alignment to patch by."""
    taps = [_known_tap(atlas, name) for name in question.taps]
    if question.features and {feature_tap(atlas, name) for name in question.features} != set(taps):
        raise Refusal(f"The features must be at {', '.join(question.taps)}, with at least one at each tap.")
    positions = [position for site in question.sites or () for position in site]
    _check_positions(positions, protein)
    if any(len(site) == 2 for site in question.sites or ()) and any(tap.track != "pair" for tap in taps):
        raise Refusal("A site of two positions can be patched only at a pair tap.")
    aligned = _donor_alignment(atlas, question, protein, donor)
    _check_aligned(positions, aligned, donor)
    return aligned


def check_sweep(atlas: Atlas, question: SweepQuestion, protein: Protein, donor: Protein) -> Aligned:
    """Returns the alignment to patch by."""
    for name in question.taps or ():
        _known_tap(atlas, name)
    _check_segments(question.segments or (), protein)
    return _donor_alignment(atlas, question, protein, donor)

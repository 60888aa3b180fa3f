"""Put a donor's states, or some features of them, into another protein's last pass.

    recovery = (patched - own) . (donor - own) / |donor - own|²

The vectors hold the contact probabilities of all aligned pairs, or one contact's log-odds.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from foldlens.circuits.graph.records import Ends
from foldlens.circuits.replay import Replay, pass_order
from foldlens.dictionaries.encoder import Encoder
from foldlens.features.store import FeatureStore
from foldlens.models.fold import Distogram
from foldlens.models.trunk import Splice
from foldlens.mutations.comparison import compare, first_block
from foldlens.mutations.experiment_records import Patch, PatchQuestion, PatchSweep, SweepQuestion, SweepRow
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.proteins.sequences import Protein
from foldlens.taps import Place, Tap, parse_feature

_SEGMENTS = 8
_SHORTEST_SEGMENT = 5
_NO_DIFFERENCE = 1e-6


class _Donor:
    """A donor's fold, laid along the protein that receives from it."""

    def __init__(
        self, encoder: Encoder, protein: Protein, donor: Protein, aligned: Aligned, contact: Ends | None
    ) -> None:
        self._dictionaries = encoder.dictionaries
        self._encoded = encoder.encode(donor)
        self._contact = contact
        ours, theirs = (torch.from_numpy(side).to(encoder.model.device) for side in aligned)
        self._partners = ours.new_full((len(protein.sequence),), -1).index_put((ours,), theirs)
        # The protein is folded second, so that it is the one that the encoder keeps.
        self._own = self._reading(encoder.encode(protein).fold.distogram, ours)
        self._difference = self._reading(self._encoded.fold.distogram, theirs) - self._own
        self._ours = ours

    def _reading(self, distogram: Distogram, residues: Tensor) -> Tensor:
        log_odds = distogram.log_odds(CONTACT_DISTANCE)[residues[:, None], residues]
        if self._contact is None:
            return log_odds.sigmoid().flatten()
        i, j = (int((self._partners[: position - 1] >= 0).sum()) for position in self._contact)
        return log_odds[i, j].view(1)

    def recovery(self, patched: Distogram) -> float | None:
        size = float(self._difference @ self._difference)
        if size < _NO_DIFFERENCE:
            return None
        return float((self._reading(patched, self._ours) - self._own) @ self._difference) / size

    def _mask(self, tap: Tap, sites: Sequence[Place] | None) -> Tensor:
        """The chosen sites, of those that are aligned."""
        aligned = self._partners >= 0
        residues = torch.full_like(aligned, sites is None)
        residues[[site[0] - 1 for site in sites or () if len(site) == 1]] = True
        if tap.track != "pair":
            return residues & aligned
        pairs = residues[:, None] | residues
        for i, j in (site for site in sites or () if len(site) == 2):
            pairs[i - 1, j - 1] = True
        return pairs & aligned[:, None] & aligned

    def splice(self, tap: Tap, sites: Sequence[Place] | None, features: Sequence[int] | None = None) -> Splice:
        ours = self._mask(tap, sites).nonzero(as_tuple=True)
        theirs = tuple(self._partners[end] for end in ours)
        if features is None:
            return lambda state: state.index_put(ours, self._encoded.fold.states[str(tap)][theirs])
        dictionary = self._dictionaries[tap]

        def write(states: Tensor) -> Tensor:
            code = dictionary.encode(states)
            chosen = torch.isin(code.indices, code.indices.new_tensor(features))
            return dictionary.write(code._replace(values=code.values * chosen))

        given = write(self._encoded.fold.states[str(tap)][theirs])
        return lambda state: state.index_put(ours, given - write(state[ours]), accumulate=True)


def patch(
    encoder: Encoder,
    features: FeatureStore,
    protein: Protein,
    donor: Protein,
    aligned: Aligned,
    question: PatchQuestion,
    on_progress: Callable[[float], None],
) -> Patch:
    source = _Donor(encoder, protein, donor, aligned, question.contact)
    on_progress(0.7)
    taps = [Tap.parse(name) for name in question.taps]
    chosen = [parse_feature(name) for name in question.features or ()]
    splices = {
        str(tap): source.splice(tap, question.sites, [index for at, index in chosen if at == tap] if chosen else None)
        for tap in taps
    }
    changed = encoder.encode(protein.noted(f"Patched {', '.join(question.taps)} from {donor.id}."), splices)
    change = compare(encoder, features, encoder.encode(protein), changed, first_block(taps))
    name = encoder.model.info.name
    notes = [f"{name} does not read its fold from {tap}." for tap in taps if not encoder.model.reaches_fold(tap)]
    on_progress(1)
    change = change.model_copy(update={"notes": notes})
    return Patch(**dict(change), donor=donor.id, recovery=source.recovery(changed.fold.distogram))


def _even_segments(length: int) -> list[Ends]:
    size = max(_SHORTEST_SEGMENT, math.ceil(length / _SEGMENTS))
    return [(start, min(start + size - 1, length)) for start in range(1, length + 1, size)]


def _summary(rows: Sequence[SweepRow], segments: Sequence[Ends]) -> str:
    sentences = []
    for track in dict.fromkeys(Tap.parse(row.tap).track for row in rows):
        cells = [
            (recovery, row.tap, segment)
            for row in rows
            for recovery, segment in zip(row.segments, segments, strict=True)
            if recovery is not None and Tap.parse(row.tap).track == track
        ]
        if cells:
            recovery, tap, (start, end) = max(cells)
            sentences.append(f"On the {track} track, {start}-{end} at {tap} recovers most: {recovery:.0%}.")
    return " ".join(sentences) or "The two folds do not differ here, so there is nothing to recover."


def patch_sweep(
    encoder: Encoder,
    protein: Protein,
    donor: Protein,
    aligned: Aligned,
    question: SweepQuestion,
    on_progress: Callable[[float], None],
) -> PatchSweep:
    source = _Donor(encoder, protein, donor, aligned, question.contact)
    replay = Replay(encoder, protein)
    taps = sorted(set(map(Tap.parse, question.taps)) if question.taps else encoder.dictionaries, key=pass_order)
    segments = question.segments or _even_segments(len(protein.sequence))
    choices: list[Sequence[Place] | None] = [
        None,
        *([(at,) for at in range(start, end + 1)] for start, end in segments),
    ]
    last = Tap("pair", len(encoder.model.blocks) - 1)
    rows: list[SweepRow] = []
    for tap in taps:
        recoveries = []
        for sites in choices:
            pair = replay.spliced(tap, source.splice(tap, sites), [last])[last]
            recoveries.append(source.recovery(encoder.model.distogram(pair)))
            on_progress((len(rows) + len(recoveries) / len(choices)) / len(taps))
        rows.append(SweepRow(tap=str(tap), whole=recoveries[0], segments=recoveries[1:]))
    return PatchSweep(
        provenance=encoder.provenance,
        protein=protein.id,
        donor=donor.id,
        contact=question.contact,
        segments=segments,
        rows=rows,
        summary=_summary(rows, segments),
    )

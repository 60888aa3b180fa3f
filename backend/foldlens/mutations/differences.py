"""Two proteins side by side: the features and contacts that one gains and loses at aligned sites."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy import sparse

from foldlens.circuits.site_names import site_name
from foldlens.dictionaries.dictionary import Code
from foldlens.dictionaries.encoder import Encoder
from foldlens.features.store import FeatureStore
from foldlens.models.fold import Fold
from foldlens.mutations.comparison import codes_at, compare
from foldlens.mutations.records import Comparison, ContactChange, GlobalAlignment, SiteChange, TrackChanges
from foldlens.proteins.alignment import Aligned
from foldlens.proteins.sequences import Protein
from foldlens.taps import Tap, Track

_FEATURES_A_TRACK = 20
_SITES_A_FEATURE = 8
_LEAST_CHANGE = 0.2  # In probability, so that a contact that wavers about one half is not counted.
_LEAST_SEPARATION = 3
_TWILIGHT_IDENTITY = 0.25


def changed_contacts(
    original: Fold, changed: Fold, aligned: Aligned
) -> tuple[list[ContactChange], list[ContactChange]]:
    """Those that are gained, and those that are lost: their probability crosses one half."""
    ours, theirs = aligned
    before = original.contacts.numpy()[np.ix_(ours, ours)]
    after = changed.contacts.numpy()[np.ix_(theirs, theirs)]
    crossed = ((before > 0.5) != (after > 0.5)) & (np.abs(after - before) >= _LEAST_CHANGE)
    changes = [
        ContactChange(
            site=(ours[i] + 1, ours[j] + 1),
            changed_site=(theirs[i] + 1, theirs[j] + 1),
            before=before[i, j],
            after=after[i, j],
        )
        for i, j in np.argwhere(crossed & (ours - ours[:, None] >= _LEAST_SEPARATION))
    ]
    changes.sort(key=lambda one: -abs(one.after - one.before))
    return [one for one in changes if one.after > 0.5], [one for one in changes if one.before > 0.5]


def _only_in(
    encoder: Encoder,
    features: FeatureStore,
    codes: Mapping[Tap, Code],
    others: Mapping[Tap, Code],
    track: Track,
    aligned: Aligned,
) -> list[SiteChange]:
    """The features of one track that fire most in `codes` at sites where they are silent in `others`."""
    alone: dict[Tap, sparse.csc_array] = {}
    ranked = []
    for tap in (tap for tap in codes if tap.track == track):
        own, other = (one[tap].matrix(encoder.dictionaries[tap].features) for one in (codes, others))
        alone[tap] = sparse.csc_array(own - own * (other > 0))
        shares = alone[tap].sum(0) / (own.sum() or 1)
        ranked += [(shares[index], tap, index) for index in np.flatnonzero(shares).tolist()]

    changes = []
    for _, tap, index in sorted(ranked, reverse=True)[:_FEATURES_A_TRACK]:
        values = alone[tap][:, [index]].toarray().reshape(codes[tap].values.shape[:-1])
        count = int(np.count_nonzero(values))
        strongest = np.argsort(-values, axis=None, kind="stable")[: min(count, _SITES_A_FEATURE)]
        sites = np.column_stack(np.unravel_index(strongest, values.shape))
        name = tap.feature(index)
        change = SiteChange(
            id=name,
            label=features.shown_labels([name])[name],
            activation=values.sum(),
            count=count,
            sites=(aligned.ours[sites] + 1).tolist(),
            changed_sites=(aligned.theirs[sites] + 1).tolist(),
        )
        changes.append(change)
    return changes


def _summary(found: Comparison) -> str:
    sentences = [
        f"{len(found.alignment.pairs)} residues align, {found.alignment.identity:.0%} of them identical.",
        f"As {found.provenance.model.folder.name} folds them, they superpose with a TM-score of {found.tm_score:.2f} "
        f"and an RMSD of {found.rmsd:.1f} Å.",
        f"{len(found.contacts_gained)} contact(s) are gained and {len(found.contacts_lost)} lost.",
    ]
    if found.contacts_lost:
        lost = found.contacts_lost[0]
        name = site_name(found.original.sequence, lost.site)
        sentences.append(f"The largest loss is {name}, from a probability of {lost.before:.2f} to {lost.after:.2f}.")
    return " ".join(sentences)


def compare_proteins(
    encoder: Encoder,
    features: FeatureStore,
    a: Protein,
    b: Protein,
    aligned: Aligned,
    on_progress: Callable[[float], None],
) -> Comparison:
    original = encoder.encode(a)
    on_progress(0.45)
    changed = encoder.encode(b)
    on_progress(0.9)
    change = compare(encoder, features, original, changed, aligned=aligned)
    before = codes_at(original, aligned.ours)
    after = codes_at(changed, aligned.theirs)
    tracks = {
        track: TrackChanges(
            gained=_only_in(encoder, features, after, before, track, aligned),
            lost=_only_in(encoder, features, before, after, track, aligned),
        )
        for track in change.disruption_by_track
    }
    top, bottom = aligned.rows(a.sequence, b.sequence)
    identity = sum(one == other for one, other in zip(top, bottom, strict=True)) / len(aligned.ours)
    notes = []
    if identity < _TWILIGHT_IDENTITY:
        notes.append(f"At {identity:.0%} identity, an alignment of sequences may not pair the sites that correspond.")
    gained, lost = changed_contacts(original.fold, changed.fold, aligned)
    found = Comparison(
        **dict(change.model_copy(update={"notes": notes})),
        summary="",
        alignment=GlobalAlignment(original=top, changed=bottom, pairs=aligned.pairs, identity=identity),
        rmsd=np.sqrt(np.square(change.shift)[aligned.theirs].mean()),
        tracks=tracks,
        contacts_gained=gained,
        contacts_lost=lost,
    )
    on_progress(1)
    return found.model_copy(update={"summary": _summary(found)})

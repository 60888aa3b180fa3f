"""What an annotation is too small to hold: a feature's whole map, all that fires at a site, and contacts by depth."""

from collections.abc import Sequence

import torch

from foldlens.analysis.records import BlockContacts, Inspection, SiteFeature
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.encoder import EncodedFold, Encoder
from foldlens.features.label_records import UNEXPLAINED
from foldlens.features.ranking import feature_sites
from foldlens.features.store import FeatureStore
from foldlens.models.fold_records import likely_contacts
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.proteins.sequences import Protein
from foldlens.taps import ACTIVE, Place, Tap, parse_feature

_MOST_PAIRS = 20_000


def _at_site(store: FeatureStore, encoded: EncodedFold, site: Place) -> list[SiteFeature]:
    at = tuple(position - 1 for position in site)
    values = {
        tap.feature(index): value
        for tap, code in encoded.codes.items()
        if (tap.track == "pair") == (len(site) == 2)
        for value, index in sorted(zip(code.values[at].tolist(), code.indices[at].tolist(), strict=True), reverse=True)
        if value > ACTIVE
    }
    known = store.by_id(list(values))
    return [
        SiteFeature(id=name, value=value, label=known[name].label, atlas_max=known[name].max)
        if name in known
        else SiteFeature(id=name, value=value, label=UNEXPLAINED, atlas_max=None)
        for name, value in values.items()
    ]


@torch.no_grad()
def _by_depth(encoder: Encoder, encoded: EncodedFold) -> list[BlockContacts]:
    found = []
    for block in sorted({tap.block for tap in encoded.codes if tap.track != "lm"}):
        distogram = encoder.model.distogram(encoded.fold.states[str(Tap("pair", block))])
        found.append(BlockContacts(block=block, contacts=likely_contacts(distogram.below(CONTACT_DISTANCE))))
    return found


def inspect(
    encoder: Encoder, store: FeatureStore, protein: Protein, features: Sequence[str], site: Place | None, depth: bool
) -> Inspection:
    encoded = encoder.encode(protein)
    rows = []
    for tap, index in map(parse_feature, features):
        firing = Firing(encoded.codes[tap], encoder.dictionaries[tap].features)
        rows += feature_sites(tap, firing, [index], _MOST_PAIRS)
    return Inspection(
        provenance=encoder.provenance,
        protein=protein.id,
        features=store.ranked(rows),
        site=_at_site(store, encoded, site) if site else [],
        depth=_by_depth(encoder, encoded) if depth else [],
    )

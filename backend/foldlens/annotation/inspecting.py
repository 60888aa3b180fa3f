"""What an annotation is too small to hold: a feature's whole map, all that fires at a site, and contacts by depth."""

from collections.abc import Sequence

import torch

from foldlens.annotation.annotator import Annotator
from foldlens.annotation.comparing import Encoded
from foldlens.annotation.folded import likely_contacts
from foldlens.annotation.ranking import feature_sites
from foldlens.atlas.requests import Place
from foldlens.dictionaries.firing import Firing
from foldlens.proteins.geometry import CONTACT_DISTANCE
from foldlens.proteins.sequences import Protein
from foldlens.results.annotation import BlockContacts, Inspection, SiteFeature
from foldlens.results.features import ACTIVE
from foldlens.results.labels import UNEXPLAINED
from foldlens.results.taps import Tap, parse_feature

_MOST_PAIRS = 20_000


def _at_site(annotator: Annotator, encoded: Encoded, site: Place) -> list[SiteFeature]:
    at = tuple(position - 1 for position in site)
    values = {
        tap.feature(index): value
        for tap, code in encoded.codes.items()
        if (tap.track == "pair") == (len(site) == 2)
        for value, index in sorted(zip(code.values[at].tolist(), code.indices[at].tolist(), strict=True), reverse=True)
        if value > ACTIVE
    }
    known = annotator.atlas.features_by_id(list(values))
    return [
        SiteFeature(id=name, value=value, label=known[name].label, atlas_max=known[name].max)
        if name in known
        else SiteFeature(id=name, value=value, label=UNEXPLAINED, atlas_max=None)
        for name, value in values.items()
    ]


@torch.no_grad()
def _by_depth(annotator: Annotator, encoded: Encoded) -> list[BlockContacts]:
    found = []
    for block in sorted({tap.block for tap in encoded.codes if tap.track != "lm"}):
        distogram = annotator.model.distogram(encoded.fold.states[str(Tap("pair", block))])
        found.append(BlockContacts(block=block, contacts=likely_contacts(distogram.below(CONTACT_DISTANCE))))
    return found


def inspect(
    annotator: Annotator, protein: Protein, features: Sequence[str], site: Place | None, depth: bool
) -> Inspection:
    encoded, rows = annotator.encode(protein), []
    for tap, index in map(parse_feature, features):
        firing = Firing(encoded.codes[tap], annotator.dictionaries[tap].features)
        rows += feature_sites(tap, firing, [index], _MOST_PAIRS)
    return Inspection(
        provenance=annotator.provenance,
        protein=protein.id,
        features=annotator.describe(rows),
        site=_at_site(annotator, encoded, site) if site else [],
        depth=_by_depth(annotator, encoded) if depth else [],
    )

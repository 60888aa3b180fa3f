"""Fold one protein as an atlas's own were folded, call its sites, and rank the features that fire on it."""

from foldlens.analysis.records import AnnotatedProtein, Annotation
from foldlens.analysis.supplied_structure import given_structure, numbering
from foldlens.atlas.atlas import Atlas
from foldlens.atlas.neighbours import pooling_tap
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.encoder import Encoder
from foldlens.features.protein_highlights import notable_features
from foldlens.features.ranking import pooled, rank, ranked_sites
from foldlens.models.fold_records import folded_protein
from foldlens.proteins.sequences import Protein
from foldlens.sites.caller import SiteCaller


def annotate_protein(atlas: Atlas, encoder: Encoder, caller: SiteCaller, protein: Protein) -> Annotation:
    encoded = encoder.encode(protein)
    _, fold, codes = encoded
    firings = {tap: Firing(code, encoder.dictionaries[tap].features) for tap, code in codes.items()}
    # Each dictionary is ranked alone: activations are in its own state's units, which differ from tap to tap.
    rankings = {tap: rank(tap, firing) for tap, firing in firings.items()}
    ranked = [row for tap in firings for row in ranked_sites(tap, firings[tap], rankings[tap])]
    regions, sites = caller.calls(encoded)
    annotated = AnnotatedProtein(
        **dict(folded_protein(protein.noted(*caller.notes), fold)),
        features=atlas.features.ranked(ranked),
        rankings=list(rankings.values()),
        sites=sites,
        regions=regions,
        notable=notable_features(atlas.features, firings, atlas.manifest.corpus.proteins),
        numbering=numbering(protein.structure) if protein.structure else None,
        structure=given_structure(protein.structure, fold) if protein.structure else None,
        similar=atlas.proteins.similar_to(protein.sequence, pooled(firings[pooling_tap(firings)])),
    )
    return Annotation(provenance=encoder.provenance, detectors=caller.coverage, proteins=[annotated], refused=[])

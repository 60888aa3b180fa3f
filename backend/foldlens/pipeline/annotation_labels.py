"""Rows of labels for the features that mark a known family of region or kind of site."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.progress import Progress
from scipy import sparse

from foldlens.atlas.atlas import Atlas
from foldlens.dictionaries.dictionary import Code
from foldlens.dictionaries.encoder import Encoder
from foldlens.sites.feature_names import NamedFeatures, name_features
from foldlens.sites.head_training_set import Reference
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import site_truth
from foldlens.taps import Tap, parse_feature


def _strengths(atlas: Atlas, tap: Tap, codes: Sequence[Code]) -> sparse.csr_array:
    """The code, with each activation as a share of its feature's maximum. One that the atlas lacks is silent."""
    size = atlas.manifest.dictionaries[str(tap)].features
    scales = np.zeros(size, np.float32)
    for feature in atlas.features.by_id(map(tap.feature, range(size))).values():
        scales[parse_feature(feature.id)[1]] = 1 / feature.max
    code = sparse.vstack([part.matrix(size) for part in codes], "csr")
    code.data *= scales[code.indices]
    return code


def annotation_labels(
    atlas: Atlas, tap: Tap, reference: Reference, known: KnownFamilies, truth: np.ndarray, codes: Sequence[Code]
) -> tuple[list[dict[str, Any]], NamedFeatures]:
    """`codes`, end to end, are of the reference's residues at this tap."""
    named = name_features(reference, known, truth, _strengths(atlas, tap, codes))
    owner = atlas.manifest.provenance.dictionaries[str(tap)]
    return [label | {"id": tap.feature(index), "dictionary": owner} for index, label in named.labels.items()], named


def trunk_labels(atlas: Atlas, encoder: Encoder, reference: Reference, progress: Progress) -> list[dict[str, Any]]:
    """For every `single` tap. This folds each of the reference's proteins."""
    dictionaries = {tap: dictionary for tap, dictionary in encoder.dictionaries.items() if tap.track == "single"}
    sequences = [protein.sequence for protein in reference.proteins]
    folds = encoder.model.fold_many(sequences, encoder.provenance.recycles, map(str, dictionaries))
    codes = {}
    for index, fold in progress.track(folds, len(sequences), description="Folding the reference"):
        codes[index] = {tap: dictionary.encode(fold.states[str(tap)]) for tap, dictionary in dictionaries.items()}

    known = KnownFamilies(reference)
    truth = np.concatenate([site_truth(protein) for protein in reference.proteins])
    rows = []
    for tap in dictionaries:
        in_order = [codes[index][tap] for index in range(len(sequences))]
        rows += annotation_labels(atlas, tap, reference, known, truth, in_order)[0]
    return rows

"""The features that say most about one protein: strong on it, and rare among the atlas's proteins."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from foldlens.dictionaries.activations import Firing
from foldlens.features.label_records import UNEXPLAINED
from foldlens.features.ranking import feature_sites
from foldlens.features.records import Feature, RankedFeature
from foldlens.features.store import FeatureStore
from foldlens.proteins.geometry import unit
from foldlens.taps import Tap

_SHOWN = 10
_UNNAMED_WEIGHT = 0.5  # A feature with no label may be as telling, but it tells a reader less.
_TWIN_COSINE = 0.8


def _merit(feature: Feature, peak: float, proteins: int) -> float:
    """Activations are in their own tap's units, so strength is taken against the feature's own maximum."""
    rarity = math.log((proteins + 1) / (feature.proteins + 1))
    return min(1, peak / feature.max) * rarity * (_UNNAMED_WEIGHT if feature.label == UNEXPLAINED else 1)


def notable_features(store: FeatureStore, firings: Mapping[Tap, Firing], proteins: int) -> list[RankedFeature]:
    """`proteins` is the size of the atlas. Of features with one label, or on the same residues, the best is kept."""
    candidates = []
    for tap, firing in firings.items():
        if not firing.is_pair:
            indices = {tap.feature(index): index for index in np.flatnonzero(firing.counts).tolist()}
            for feature in store.by_id(indices).values():
                index = indices[feature.id]
                if feature.kind != "identity":
                    candidates.append(
                        (_merit(feature, float(firing.peaks[index]), proteins), tap, index, feature.label)
                    )

    rows: list[dict[str, Any]] = []
    labels = set()
    profiles: list[np.ndarray] = []
    for merit, tap, index, label in sorted(candidates, reverse=True):
        if len(rows) == _SHOWN or merit <= 0:
            break
        firing = firings[tap]
        own = firing.features == index
        profile = unit(np.bincount(firing.ends[0, own], firing.values[own], firing.sites))
        if (label == UNEXPLAINED or label not in labels) and all(profile @ other < _TWIN_COSINE for other in profiles):
            rows += feature_sites(tap, firing, [index])
            labels.add(label)
            profiles.append(profile)
    return store.ranked(rows)

"""The features that say most about one protein: strong on it, and rare among the atlas's proteins."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from foldlens.dictionaries.activations import Firing
from foldlens.features.label_records import ANNOTATED, STRONG_SHARE, UNEXPLAINED
from foldlens.features.ranking import feature_sites
from foldlens.features.records import Feature, RankedFeature
from foldlens.features.store import FeatureStore
from foldlens.proteins.geometry import unit
from foldlens.taps import Tap

_SHOWN = 10
_TWIN_COSINE = 0.8


def _merit(feature: Feature, strength: float, proteins: int) -> float:
    """A feature that is named for a domain or a site tells a reader most, and one with no label least."""
    rarity = math.log((proteins + 1) / (feature.proteins + 1))
    return strength * rarity * (2 if feature.label_origin == ANNOTATED else 0.7 if feature.label == UNEXPLAINED else 1)


def _candidates(store: FeatureStore, tap: Tap, firing: Firing, proteins: int) -> Iterator[tuple[float, Tap, int, str]]:
    """Activations are in their own tap's units, so strength is taken against that tap's mean on this protein."""
    indices = {tap.feature(index): index for index in np.flatnonzero(firing.counts).tolist()}
    usual = float(firing.values.mean()) if indices else 1
    for feature in store.by_id(indices).values():
        peak = float(firing.peaks[indices[feature.id]])
        # A label is measured on its feature's strong sites, and would mislead at a weak one.
        if feature.kind != "identity" and peak >= STRONG_SHARE * feature.max:
            yield _merit(feature, peak / usual, proteins), tap, indices[feature.id], feature.label


def notable_features(store: FeatureStore, firings: Mapping[Tap, Firing], proteins: int) -> list[RankedFeature]:
    """`proteins` is the size of the atlas. Of features with one label, or on the same residues, the best is kept.

    The language model knows families, where the trunk knows shapes, so its taps are used if there are any.
    """
    taps = [tap for tap in firings if tap.track == "lm"] or [tap for tap in firings if tap.track == "single"]
    candidates = [one for tap in taps for one in _candidates(store, tap, firings[tap], proteins)]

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

"""The gallery's cards, and the feature that the home page opens on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from foldlens.atlas.showcase.calls import CallGroup
from foldlens.atlas.showcase.drawings import draw
from foldlens.atlas.showcase.records import CallExhibit, Drawing, FeatureExhibit, PaintedFeature
from foldlens.atlas.showcase.subjects import Subjects, legibility, strong_sites
from foldlens.features.label_records import ANNOTATED, GOOD_FIT, Category
from foldlens.features.search import Search
from foldlens.proteins.records import Activations

_CALLS = 8
_FEATURES = 4
_DRAWN_PAIRS = 16
_WEIGHED_FEATURES = 6
_NEXT_BEST = 0.85  # What a feature's merit is multiplied by for each one with a better label.
_VISIBLE = 12  # Sites lit.
_WEIGHED_OPENINGS = 24
_EYE_CATCHING = 30  # Residues lit.
_UNRANKED_FEATURES = 20
CATEGORIES: tuple[Category, ...] = (
    "beta-sheet pairing",
    "disulfide",
    "burial",
    "long-range tertiary",
    "helix packing",
    "functional site",
    "domain or motif",
    "secondary structure",
    "contact",
    "local/turn",
)
"""Those that speak of structure or function, in the order in which they get a card."""


class FeatureOnProtein(NamedTuple):
    protein: str
    painted: PaintedFeature


def draw_feature(subjects: Subjects, protein: str, activations: Activations) -> Drawing:
    sites = strong_sites(activations)
    pairs = [(site[0], site[1]) for site in sites if len(site) == 2][:_DRAWN_PAIRS]
    return draw(subjects.proteins, protein, (at for site in pairs or sites for at in site), pairs)


def _varied(ranked: Sequence[CallGroup]) -> list[CallGroup]:
    """Each name and each protein once. A type's merit is halved by every card that it already has."""
    chosen: list[CallGroup] = []
    left = list(ranked)
    while left and len(chosen) < _CALLS:
        cards = Counter(group.type for group in chosen)
        best = max(left, key=lambda group: group.merit / 2 ** cards[group.type])
        chosen.append(best)
        left = [group for group in left if group.name != best.name and group.protein.id != best.protein.id]
    return chosen


def call_exhibits(subjects: Subjects, ranked: Sequence[CallGroup]) -> list[CallExhibit]:
    return [
        CallExhibit(
            kind=group.type,
            name=group.name,
            protein=group.protein,
            drawing=draw(subjects.proteins, group.protein.id, group.positions, group.bonds),
            start=group.surest["start"],
            end=group.surest["end"],
            probability=round(group.probability, 3),
        )
        for group in _varied(ranked)
    ]


def _weighed_examples(subjects: Subjects, category: Category) -> Iterator[tuple[float, FeatureOnProtein]]:
    """The strong examples of a category's best labelled features, each with its merit. The trunk's come first."""
    features = sorted(subjects.well_labelled(category), key=lambda feature: feature.track == "lm")
    for rank, feature in enumerate(features[:_WEIGHED_FEATURES]):
        for example in subjects.strong_examples(feature):
            visibility = min(1, len(strong_sites(example.activations)) / _VISIBLE)
            merit = _NEXT_BEST**rank * visibility * legibility(subjects.entry(example.protein))
            yield (
                merit,
                FeatureOnProtein(example.protein, PaintedFeature(id=feature.id, activations=example.activations)),
            )


def labelled_examples(
    subjects: Subjects, categories: Sequence[Category] = CATEGORIES
) -> Iterator[tuple[str, FeatureOnProtein]]:
    """Each category's best, on a protein that no earlier one took."""
    taken = set()
    for category in categories:
        if free := [one for one in _weighed_examples(subjects, category) if one[1].protein not in taken]:
            _, best = max(free, key=lambda one: one[0])
            taken.add(best.protein)
            yield category, best


def _any_examples(subjects: Subjects) -> Iterator[tuple[str, FeatureOnProtein]]:
    """For an atlas with no good label of structure or function: the first features of its list."""
    for feature in subjects.features.search(Search(), limit=_UNRANKED_FEATURES).items:
        for example in subjects.examples.of_feature(feature.id)[:1]:
            painted = PaintedFeature(id=feature.id, activations=example.activations)
            yield feature.category or "feature", FeatureOnProtein(example.protein, painted)


def _examples(subjects: Subjects, count: int) -> list[tuple[str, FeatureOnProtein]]:
    return list(islice(labelled_examples(subjects), count)) or list(islice(_any_examples(subjects), count))


def feature_exhibits(subjects: Subjects, has_calls: bool) -> list[FeatureExhibit]:
    """An atlas without calls gives their cards to features."""
    return [
        FeatureExhibit(
            kind=kind,
            feature=painted.id,
            protein=subjects.entry(protein),
            drawing=draw_feature(subjects, protein, painted.activations),
        )
        for kind, (protein, painted) in _examples(subjects, _FEATURES if has_calls else _CALLS)
    ]


def _named_features(subjects: Subjects, group: CallGroup) -> Iterator[tuple[float, FeatureOnProtein]]:
    """The protein's notable features that are labelled with this call's name, each with its merit as an opening."""
    findings = subjects.findings.of(group.protein.id)
    for feature in findings.notable if findings else []:
        is_named = feature.label_origin == ANNOTATED and feature.label.startswith(group.name)
        if is_named and (feature.label_score or 0) >= GOOD_FIT:
            inside = {site[0] for site in strong_sites(feature.activations)} & set(group.positions)
            merit = legibility(group.protein) * group.probability * min(1, len(inside) / _EYE_CATCHING)
            painted = PaintedFeature(id=feature.id, activations=feature.activations)
            yield merit, FeatureOnProtein(group.protein.id, painted)


def opening_feature(subjects: Subjects, ranked: Sequence[CallGroup]) -> FeatureOnProtein | None:
    """A feature whose label a call on the same protein bears out; failing that, the gallery's first."""
    named = [one for group in ranked[:_WEIGHED_OPENINGS] for one in _named_features(subjects, group)]
    if named:
        return max(named, key=lambda one: one[0] * subjects.compactness(one[1].protein) ** 2)[1]
    return next((example for _, example in _examples(subjects, 1)), None)

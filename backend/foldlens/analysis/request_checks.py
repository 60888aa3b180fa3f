"""What an experiment is asked, checked against the atlas before any model is loaded."""

from collections.abc import Callable, Sequence

from foldlens.atlas.atlas import Atlas
from foldlens.circuits.records import Steering
from foldlens.errors import Refusal
from foldlens.proteins.sequences import Protein
from foldlens.taps import TRUNK_TRACKS, Place, Tap, parse_feature

_TEST_PROTEINS = 3


OnProgress = Callable[[float], None]
"""Is told the share of the work that is done."""


def ignore_progress(_: float) -> None:
    pass


def feature_tap(atlas: Atlas, feature: str) -> Tap:
    tap, index = parse_feature(feature)
    if str(tap) not in atlas.manifest.dictionaries or index >= atlas.manifest.dictionaries[str(tap)].features:
        raise Refusal(f"This atlas has no feature {feature}.")
    return tap


def _trunk_tap(atlas: Atlas, feature: str) -> Tap:
    if parse_feature(feature)[0].track == "lm":
        raise Refusal(f"{feature} is the language model's, and edges run within the trunk.")
    return feature_tap(atlas, feature)


def check_inspection(atlas: Atlas, features: Sequence[str], site: Place | None, protein: Protein) -> None:
    for feature in features:
        feature_tap(atlas, feature)
    if site and not all(1 <= position <= len(protein.sequence) for position in site):
        raise Refusal(f"The positions of {protein.id} run from 1 to {len(protein.sequence)}.")


def check_place(feature: str, place: Place | None, protein: Protein) -> None:
    ends = 2 if feature.startswith("pair") else 1
    length = len(protein.sequence)
    if place is not None and (len(place) != ends or not all(1 <= position <= length for position in place)):
        raise Refusal(f"A site of {feature} on {protein.id} is {ends} position(s) from 1 to {length}, not {place}.")


def earlier_taps(atlas: Atlas, feature: str) -> list[Tap]:
    """The taps at the nearest tapped block before a feature's."""
    block = _trunk_tap(atlas, feature).block
    taps = [Tap.parse(name) for name in atlas.manifest.dictionaries]
    if not (earlier := [tap for tap in taps if tap.track in TRUNK_TRACKS and tap.block < block]):
        raise Refusal(f"{feature} is at this atlas's first tapped block, so no feature comes before it.")
    return [tap for tap in earlier if tap.block == max(other.block for other in earlier)]


def check_edge(atlas: Atlas, source: str, target: str) -> None:
    if _trunk_tap(atlas, source).block >= _trunk_tap(atlas, target).block:
        raise Refusal("An edge runs from a trunk feature to one at a later block.")


def check_folds_itself(atlas: Atlas) -> None:
    if atlas.model.folded_by:
        raise Refusal(f"{atlas.model.name} does not fold, so nothing in it can explain or change a structure.")


def check_scalings(atlas: Atlas, scalings: Sequence[Steering], protein: Protein) -> None:
    check_folds_itself(atlas)
    if not scalings:
        raise Refusal("Name at least one feature to scale.")
    for scaling in scalings:
        feature_tap(atlas, scaling.feature)
        for place in scaling.sites or ():
            check_place(scaling.feature, place, protein)


def proteins_for_edge(atlas: Atlas, source: str, target: str) -> list[Protein]:
    """The edge's own example, if it has one, and then the shortest of the target's."""
    names = [
        edge.example for edge in atlas.circuits.edges(target, "in").items if edge.source == source and edge.example
    ]
    names += [one.protein for one in sorted(atlas.feature_detail(target).examples, key=lambda one: one.length)]
    if not names:
        raise Refusal(f"{target} fires in none of the atlas's proteins: give a sequence to test the edge on.")
    return [atlas.proteins.as_input(name) for name in list(dict.fromkeys(names))[:_TEST_PROTEINS]]

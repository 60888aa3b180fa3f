"""How a site is found: the fold, the call, the feature that argues most for it, and that feature in another protein."""

import math
from collections.abc import Sequence

import numpy as np

from foldlens.atlas.showcase.calls import CallGroup
from foldlens.atlas.showcase.drawings import draw
from foldlens.atlas.showcase.records import GuidedStory, Mark, PaintedFeature, StoryStep
from foldlens.atlas.showcase.subjects import Subjects
from foldlens.atlas.showcase.wording import depth_of, fold_step, residues
from foldlens.features.records import Feature
from foldlens.proteins.geometry import CA, distances

_TYPES = {"metal_binding": "metal site", "active_site": "catalytic site", "ligand_binding": "binding site"}
"""The story is about the first of these that the atlas has a whole site of."""
_SIZES = range(3, 7)
_WIDEST = 14.0  # Å between two Cα. A site that is wider in the fold has not been brought together by it.
_WEIGHED = 30


def _width(subjects: Subjects, group: CallGroup) -> float:
    return float(distances(subjects.proteins.atoms(group.protein.id)[np.array(group.positions) - 1, CA]).max())


def _mark(group: CallGroup) -> Mark:
    return Mark(name=f"{group.name} (predicted)", positions=group.positions)


def _causes(subjects: Subjects, group: CallGroup) -> dict[str, list[float]]:
    """What each feature adds to the log-odds at those of the site's residues where it is among the leading ones."""
    findings = subjects.findings.of(group.protein.id)
    starts = {part["start"] for part in group.parts}
    logits: dict[str, list[float]] = {}
    for site in findings.sites if findings else []:
        if site.type == group.type and site.start in starts:
            for cause in site.features:
                logits.setdefault(cause.id, []).append(cause.logit)
    return logits


def _leading_feature(subjects: Subjects, group: CallGroup) -> Feature | None:
    """Of those that read more than the amino acid, the one that adds most to the call."""
    causes = _causes(subjects, group)
    features = [one for one in subjects.features.by_id(causes).values() if one.kind != "identity"]
    return max(features, key=lambda feature: sum(causes[feature.id]), default=None)


def _on_record(subjects: Subjects, group: CallGroup) -> str:
    known = subjects.proteins.stored(group.protein.id, ["known_sites"])["known_sites"]
    spans = [range(site["start"], site["end"] + 1) for site in known if site["type"] == group.type]
    if not spans:
        return "This is a prediction: the atlas holds no record of such a site in this protein."
    recorded = sum(any(at in span for span in spans) for at in group.positions)
    return f"The protein's own record has such a site at {recorded} of these {len(group.positions)} residues."


def _call_step(subjects: Subjects, group: CallGroup) -> StoryStep:
    protein = group.protein.id
    positions = group.positions
    least = math.floor(100 * min(part["score"] for part in group.parts)) / 100
    return StoryStep(
        heading="The site",
        text=f"The atlas calls {residues(subjects.sequence(protein), positions)}, each with a probability of at least "
        f"{least:.2f}. They span {positions[-1] - positions[0] + 1} residues of the chain, and in the fold their Cα "
        f"all lie within {math.ceil(_width(subjects, group))} Å of each other. {_on_record(subjects, group)}",
        protein=protein,
        marks=[_mark(group)],
    )


def _feature_step(subjects: Subjects, group: CallGroup, feature: Feature, heading: str, opening: str) -> StoryStep:
    protein = group.protein.id
    logits = _causes(subjects, group)[feature.id]
    activations = subjects.stored_activations(feature.id, protein)
    return StoryStep(
        heading=heading,
        text=f"{opening} It is a leading reason for {len(logits)} of the site's {len(group.parts)} calls, "
        f"and adds {sum(logits) / len(logits):.1f} to their log-odds on average.",
        protein=protein,
        painted=PaintedFeature(id=feature.id, activations=activations) if activations else None,
        marks=[_mark(group)],
        features=[feature.id],
        why={"site": str(group.surest["start"]), "type": group.type},
    )


def _elsewhere(subjects: Subjects, ranked: Sequence[CallGroup], first: CallGroup, feature: Feature) -> list[StoryStep]:
    """The same feature at such a site in another protein, and in one with other spacing if there is any."""

    def spacing(group: CallGroup) -> list[int]:
        return list(np.diff(group.positions))

    others = [one for one in ranked if one.name == first.name and one.protein.id != first.protein.id][:_WEIGHED]
    for other in sorted(others, key=lambda one: spacing(one) == spacing(first)):
        if feature.id in _causes(subjects, other):
            opening = "In another protein, the same feature argues for the same kind of site."
            return [_feature_step(subjects, other, feature, "The same feature elsewhere", opening)]
    return []


def site_story(subjects: Subjects, ranked: Sequence[CallGroup]) -> GuidedStory | None:
    whole = [group for group in ranked if group.type in _TYPES and len(group.positions) in _SIZES]
    sites = sorted(whole, key=lambda group: list(_TYPES).index(group.type))[:_WEIGHED]
    for group in sites:
        if _width(subjects, group) <= _WIDEST and (feature := _leading_feature(subjects, group)):
            opening = (
                "Each call can be split among the model's features. Of the leading ones that read more than the "
                f"amino acid, this one, from {depth_of(feature)}, adds most."
            )
            return GuidedStory(
                name="site",
                title=f"How a {_TYPES[group.type]} is found",
                protein=group.protein,
                drawing=draw(subjects.proteins, group.protein.id, group.positions),
                steps=[
                    fold_step(subjects.model, group.protein),
                    _call_step(subjects, group),
                    _feature_step(subjects, group, feature, "The feature behind it", opening),
                    *_elsewhere(subjects, ranked, group, feature),
                ],
            )
    return None

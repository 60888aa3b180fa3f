"""What a feature is: one on a protein, the same on another, and how well its label was found to fit."""

from itertools import chain

from foldlens.atlas.showcase.exhibits import CATEGORIES, FeatureOnProtein, draw_feature, labelled_examples
from foldlens.atlas.showcase.records import GuidedStory, PaintedFeature, StoryStep
from foldlens.atlas.showcase.subjects import Subjects, strong_sites
from foldlens.atlas.showcase.wording import counted, depth_of


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _story(subjects: Subjects, subject: FeatureOnProtein) -> GuidedStory | None:
    protein, painted = subject
    (feature,) = subjects.features.by_id([painted.id]).values()
    label = subjects.features.labels(feature.id)[0]
    others = [one for one in subjects.strong_examples(feature) if one.protein != protein]
    if label.measurement is None or len(others) < 2:
        return None
    measured = label.measurement
    other, last = others[:2]
    site = "pair" if feature.track == "pair" else "residue"
    steps = [
        StoryStep(
            heading="One feature",
            text=f"The model holds a long list of numbers for each {site}. A sparse dictionary, learned with no "
            f"annotation, splits that list into a few features. This one is from {depth_of(feature)}. Here it has "
            f"at least half of its peak at {counted(len(strong_sites(painted.activations)), site)}.",
            protein=protein,
            painted=painted,
            features=[feature.id],
        ),
        StoryStep(
            heading="In another protein",
            text=f"The same feature fires, strongly or weakly, in {counted(feature.proteins, 'protein')} of this "
            "atlas. This is one of its strongest. The colours keep their scale, so the two can be compared.",
            protein=other.protein,
            painted=PaintedFeature(id=feature.id, activations=other.activations),
            features=[feature.id],
        ),
        StoryStep(
            heading="Testing its label",
            text=f"Its measured label, “{label.label}”, was tested on families of proteins that played no part in "
            f"choosing it. There it was true of {_percent(measured.fit)} of the feature's strong sites, and of "
            f"{_percent(measured.background)} of all sites. That test had {counted(measured.sites, 'strong site')} "
            f"in {counted(measured.clusters, 'homology cluster')}.",
            protein=last.protein,
            painted=PaintedFeature(id=feature.id, activations=last.activations),
            features=[feature.id],
        ),
    ]
    return GuidedStory(
        name="feature",
        title="What is a feature?",
        protein=subjects.entry(protein),
        drawing=draw_feature(subjects, protein, painted.activations),
        steps=steps,
    )


def feature_story(subjects: Subjects, opening: FeatureOnProtein | None) -> GuidedStory | None:
    """Of the first feature that is strong in three proteins: the opening one, one that marks a domain, or any other."""
    others = (example for _, example in labelled_examples(subjects, ["domain or motif", *CATEGORIES]))
    candidates = chain(filter(None, [opening]), others)
    return next(filter(None, (_story(subjects, candidate) for candidate in candidates)), None)

"""An atlas's showcase. Its subjects are chosen once; their labels are read at each request, so that edits show."""

from functools import cached_property

from foldlens.atlas.showcase.calls import CallGroup, ranked_calls
from foldlens.atlas.showcase.exhibits import FeatureOnProtein, call_exhibits, feature_exhibits, opening_feature
from foldlens.atlas.showcase.feature_story import feature_story
from foldlens.atlas.showcase.hairpin_story import hairpin_story
from foldlens.atlas.showcase.mutation_story import mutation_story
from foldlens.atlas.showcase.records import Gallery, Opening
from foldlens.atlas.showcase.site_story import site_story
from foldlens.atlas.showcase.subjects import Subjects


class ShowcaseStore:
    def __init__(self, subjects: Subjects) -> None:
        self._subjects = subjects

    @cached_property
    def _calls(self) -> list[CallGroup]:
        return ranked_calls(self._subjects)

    @cached_property
    def _opening(self) -> FeatureOnProtein | None:
        return opening_feature(self._subjects, self._calls)

    @cached_property
    def _gallery(self) -> Gallery:
        subjects = self._subjects
        stories = [
            feature_story(subjects, self._opening),
            site_story(subjects, self._calls),
            hairpin_story(subjects),
            mutation_story(subjects),
        ]
        return Gallery(
            calls=call_exhibits(subjects, self._calls),
            examples=feature_exhibits(subjects, has_calls=bool(self._calls)),
            stories=[story for story in stories if story],
            features={},
        )

    def opening(self) -> Opening | None:
        if self._opening is None:
            return None
        protein, painted = self._opening
        (feature,) = self._subjects.features.by_id([painted.id]).values()
        return Opening(
            protein=self._subjects.proteins.folded(protein), feature=feature, activations=painted.activations
        )

    def gallery(self) -> Gallery:
        gallery = self._gallery
        named = [example.feature for example in gallery.examples]
        named += [feature for story in gallery.stories for step in story.steps for feature in step.features]
        return gallery.model_copy(update={"features": self._subjects.features.by_id(named)})

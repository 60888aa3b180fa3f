"""Labels that a language model writes, as one more set in an atlas."""

import hashlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from foldlens.errors import Refusal
from foldlens.features.label_records import SWAPPED, UNEXPLAINED
from foldlens.features.search import Search
from foldlens.features.store import FeatureStore
from foldlens.features.written_labels import prompts
from foldlens.features.written_labels.answers import Answers
from foldlens.features.written_labels.prompts import PairName, Picks, Prompt, ResidueName
from foldlens.taps import Track

_READ_TOGETHER = 1024


def choose_features(
    store: FeatureStore,
    query: str = "",
    track: Track | None = None,
    blocks: Collection[int] = (),
    *,
    shuffled: bool = False,
) -> list[str]:
    """The shuffled order depends on the features' ids alone, so a smaller sample is always part of a larger one."""
    found = [
        one.id
        for one in store.search(Search(q=query, track=track), limit=2**31).items
        if not blocks or one.block in blocks
    ]
    if not found:
        filters = [f"the search {query!r}"] if query else []
        filters += [f"the {track} track"] if track else []
        filters += [f"block {' or '.join(map(str, blocks))}"] if blocks else []
        raise Refusal(f"No feature matches {' and '.join(filters)}." if filters else "The atlas has no features.")
    return sorted(found, key=lambda name: hashlib.sha256(name.encode()).digest()) if shuffled else found


class Questionnaire:
    """Two questions a feature. The second can be put only when the first has been answered."""

    def __init__(
        self,
        store: FeatureStore,
        answers: Answers,
        features: list[str],
        limit: int | None = None,
        *,
        swapped: bool = False,
    ) -> None:
        """Takes the first `limit` features that can be named. A `swapped` name is a control, and is not scored."""
        self._store = store
        self.answers = answers
        self._swapped = swapped
        read = (
            row
            for first in range(0, len(features), _READ_TOGETHER)
            for row in store.evidence(features[first : first + _READ_TOGETHER]).items()
        )
        self.evidence = dict(sorted(islice((row for row in read if prompts.can_name(row[1])), limit)))
        if not self.evidence:
            raise Refusal(
                f"The {len(features):,} chosen feature(s) have too little evidence to be named: each needs "
                f"{prompts.FEWEST_SITES} strong sites in the atlas's own proteins. Choose other features, or build "
                "the atlas from more proteins."
            )

    def _rounds(self) -> Iterator[tuple[Prompt, ResidueName | PairName | None, Prompt | None]]:
        for feature, evidence in self.evidence.items():
            naming = prompts.naming(feature, self._store.dictionary_of(feature), evidence, self._swapped)
            if isinstance(name := self.answers.get(naming), ResidueName | PairName):
                label = " ".join(name.label.split())
                label = UNEXPLAINED if label.lower().rstrip(".") == UNEXPLAINED else label
                quiz = None if self._swapped else prompts.quiz(feature, naming.dictionary, evidence, label)
                yield naming, name.model_copy(update={"label": label}), quiz
            else:
                yield naming, None, None

    def prompts(self) -> list[Prompt]:
        return [prompt for naming, _, quiz in self._rounds() for prompt in (naming, quiz) if prompt]

    def unanswered(self) -> list[Prompt]:
        return [prompt for prompt in self.prompts() if not self.answers.get(prompt)]

    def labels(self) -> list[dict[str, Any]]:
        rows = []
        origin = f"model:{self.answers.model}{SWAPPED if self._swapped else ''}"
        for naming, name, quiz in self._rounds():
            if name:
                picks = quiz and self.answers.get(quiz)
                feature = naming.feature
                row = {"id": feature, "dictionary": naming.dictionary, "origin": origin}
                if isinstance(picks, Picks):
                    row["score"] = prompts.balanced_accuracy(feature, self.evidence[feature], picks)  # type: ignore[assignment]
                rows.append(row | name.model_dump(include={"label"} if name.label == UNEXPLAINED else None))
        return rows

"""Labels that a language model writes, as one more set in an atlas."""

import hashlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple

from foldlens.errors import Refusal
from foldlens.features.label_records import SWAPPED, UNEXPLAINED, Evidence
from foldlens.features.search import Search
from foldlens.features.store import FeatureStore
from foldlens.features.written_labels import prompts
from foldlens.features.written_labels.answers import Answers
from foldlens.features.written_labels.prompts import PairName, Picks, Prompt, ResidueName
from foldlens.taps import Track

_EVIDENCE_BATCH = 1024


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


def _nameable(store: FeatureStore, features: list[str]) -> Iterator[tuple[str, Evidence]]:
    """The features that have enough evidence to be named. It is read in batches, since few may be wanted."""
    for first in range(0, len(features), _EVIDENCE_BATCH):
        for feature, evidence in store.evidence(features[first : first + _EVIDENCE_BATCH]).items():
            if prompts.can_name(evidence):
                yield feature, evidence


class _Questions(NamedTuple):
    """One feature's two prompts, as far as they have got."""

    naming: Prompt
    name: ResidueName | PairName | None = None
    """The answer to `naming`."""
    quiz: Prompt | None = None


class Questionnaire:
    """Asks for each feature's name, and then tests that name with a quiz on held-out sites."""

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
        self.evidence = dict(sorted(islice(_nameable(store, features), limit)))
        if not self.evidence:
            raise Refusal(
                f"The {len(features):,} chosen feature(s) have too little evidence to be named: each needs "
                f"{prompts.FEWEST_SITES} strong sites in the atlas's own proteins. Choose other features, or build "
                "the atlas from more proteins."
            )

    def _questions(self, feature: str) -> _Questions:
        evidence = self.evidence[feature]
        naming = prompts.naming_prompt(feature, self._store.dictionary_of(feature), evidence, self._swapped)
        name = self.answers.get(naming)
        if not isinstance(name, ResidueName | PairName):
            return _Questions(naming)
        label = " ".join(name.label.split())
        if label.lower().rstrip(".") == UNEXPLAINED:
            label = UNEXPLAINED
        quiz = None if self._swapped else prompts.quiz_prompt(feature, naming.dictionary, evidence, label)
        return _Questions(naming, name.model_copy(update={"label": label}), quiz)

    def prompts(self) -> list[Prompt]:
        """All that can be put so far, answered or not."""
        questions = map(self._questions, self.evidence)
        return [prompt for one in questions for prompt in (one.naming, one.quiz) if prompt]

    def unanswered(self) -> list[Prompt]:
        return [prompt for prompt in self.prompts() if not self.answers.get(prompt)]

    def labels(self) -> list[dict[str, Any]]:
        """A row of the label set for each feature that has been named."""
        rows = []
        origin = f"model:{self.answers.model}{SWAPPED if self._swapped else ''}"
        for feature, evidence in self.evidence.items():
            naming, name, quiz = self._questions(feature)
            if name is None:
                continue
            row: dict[str, Any] = {"id": feature, "dictionary": naming.dictionary, "origin": origin}
            picks = self.answers.get(quiz) if quiz else None
            if isinstance(picks, Picks):
                row["score"] = prompts.balanced_accuracy(feature, evidence, picks)
            rows.append(row | name.model_dump(include={"label"} if name.label == UNEXPLAINED else None))
        return rows

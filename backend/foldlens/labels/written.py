"""Labels that a language model writes, as one more set in an atlas."""

import hashlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from foldlens.atlas import layout
from foldlens.atlas.manifest import read_manifest
from foldlens.atlas.reader import Atlas
from foldlens.errors import Refusal
from foldlens.labels import prompts
from foldlens.labels.answers import Answers
from foldlens.labels.concepts import write_concepts
from foldlens.labels.prompts import PairName, Picks, Prompt, ResidueName
from foldlens.results.labels import SWAPPED, UNEXPLAINED
from foldlens.results.taps import Track, parse_feature

_READ_TOGETHER = 1024


def choose_features(
    atlas: Atlas, query: str = "", track: Track | None = None, blocks: Collection[int] = (), *, shuffled: bool = False
) -> list[str]:
    """The shuffled order depends on the features' ids alone, so a smaller sample is always part of a larger one."""
    found = [one.id for one in atlas.features(query, track, limit=2**31).items if not blocks or one.block in blocks]
    if not found:
        filters = [f"the search {query!r}"] if query else []
        filters += [f"the {track} track"] if track else []
        filters += [f"block {' or '.join(map(str, blocks))}"] if blocks else []
        raise Refusal(f"No feature matches {' and '.join(filters)}." if filters else "The atlas has no features.")
    return sorted(found, key=lambda name: hashlib.sha256(name.encode()).digest()) if shuffled else found


class Interview:
    """Two questions a feature. The second can be put only when the first has been answered."""

    def __init__(
        self, atlas: Atlas, answers: Answers, features: list[str], limit: int | None = None, *, swapped: bool = False
    ) -> None:
        """Takes the first `limit` features that can be named. A `swapped` name is a control, and is not scored."""
        self.atlas, self.answers, self._swapped = atlas, answers, swapped
        read = (
            row
            for first in range(0, len(features), _READ_TOGETHER)
            for row in atlas.evidence(features[first : first + _READ_TOGETHER]).items()
        )
        self.evidence = dict(sorted(islice((row for row in read if prompts.can_name(row[1])), limit)))
        if not self.evidence:
            raise Refusal(
                f"The {len(features):,} chosen feature(s) have too little evidence to be named: each needs "
                f"{prompts.FEWEST_SITES} strong sites in the atlas's own proteins. Choose other features, or build "
                "the atlas from more proteins."
            )

    def _rounds(self) -> Iterator[tuple[Prompt, ResidueName | PairName | None, Prompt | None]]:
        checksums = self.atlas.manifest.provenance.dictionaries
        for feature, evidence in self.evidence.items():
            naming = prompts.naming(feature, checksums[str(parse_feature(feature)[0])], evidence, self._swapped)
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
        rows, origin = [], f"model:{self.answers.model}{SWAPPED if self._swapped else ''}"
        for naming, name, quiz in self._rounds():
            if name:
                picks, feature = quiz and self.answers.get(quiz), naming.feature
                row = {"id": feature, "dictionary": naming.dictionary, "origin": origin}
                if isinstance(picks, Picks):
                    row["score"] = prompts.balanced_accuracy(feature, self.evidence[feature], picks)  # type: ignore[assignment]
                rows.append(row | name.model_dump(include={"label"} if name.label == UNEXPLAINED else None))
        return rows


def add_label_set(atlas: Atlas, rows: list[dict[str, Any]]) -> None:
    """The atlas changes only when its manifest is swapped, after the new tables are whole."""
    table, folder = pa.Table.from_pylist(rows, layout.LABEL_SCHEMA), atlas.folder
    with FileLock(folder / layout.LOCK):
        manifest = read_manifest(folder)
        number = len(manifest.label_sets)
        if pq.read_table(layout.label_set(folder, number - 1)).equals(table):
            return
        layout.write_table(layout.label_set(folder, number), table)
        grown = manifest.model_copy(update={"label_sets": [*manifest.label_sets, rows[0]["origin"]]})
        write_concepts(folder, number, Atlas(folder).leading_labels(number + 1))
        grown.write(folder)

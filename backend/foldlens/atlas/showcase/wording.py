"""Phrases that several stories use."""

from collections.abc import Iterable, Sequence

from foldlens.atlas.records import ProteinEntry
from foldlens.atlas.showcase.records import StoryStep
from foldlens.features.records import Feature
from foldlens.provenance import ModelInfo


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def residues(sequence: str, positions: Iterable[int]) -> str:
    return listed([f"{sequence[at - 1]}{at}" for at in positions])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def depth_of(feature: Feature) -> str:
    if feature.track == "lm":
        return f"layer {feature.block} of the language model"
    return f"block {feature.block} of the trunk"


def fold_step(model: ModelInfo, protein: ProteinEntry) -> StoryStep:
    return StoryStep(
        heading="The fold",
        text=f"From these {protein.length} residues alone, the model {model.folder.name} predicts this structure. "
        f"Its confidence averages {protein.confidence:.0f} out of 100, and the colours show where it is surest.",
        protein=protein.id,
    )

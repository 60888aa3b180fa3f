"""How a hairpin forms: its two strands, the pair feature that joins them, what feeds that, and each block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldlens.atlas.showcase.drawings import draw
from foldlens.atlas.showcase.records import GuidedStory, Mark, PaintedFeature, StoryStep
from foldlens.atlas.showcase.subjects import Subjects, legibility
from foldlens.atlas.showcase.wording import counted, depth_of
from foldlens.features.records import Example, Feature
from foldlens.proteins.geometry import CA, Points, distances

_ACROSS = 6.0  # The most Å between the Cα of two residues that face each other in a sheet.
_EXTENDED = 6.0  # The least Å between the Cα on either side of a residue in a strand. In a helix it is 5.5.
_TURNS = range(2, 7)
_FEWEST_RUNGS = 4
_WEIGHED_FEATURES = 16

Rungs = list[tuple[int, int]]
"""The residues that face each other across a hairpin, from its turn outward."""


def hairpins(ca: Points) -> Iterator[Rungs]:
    """From Cα alone, since a small model's hydrogen bonds are too loose for DSSP's rule."""
    apart = distances(ca)
    extended = np.pad(np.diagonal(apart, 2) > _EXTENDED, 1)
    # A residue is also near its partner's neighbours, which would give the same hairpin out of register.
    nearest = apart <= np.minimum(np.roll(apart, 1, axis=1), np.roll(apart, -1, axis=1))
    facing = (apart < _ACROSS) & (nearest | nearest.T) & extended & extended[:, None]
    for turn in _TURNS:
        for first in np.flatnonzero(np.diagonal(facing, turn + 1)).tolist():
            last = first + turn + 1
            if turn - 2 in _TURNS and facing[first + 1, last - 1]:
                continue  # It is part of a hairpin with a shorter turn.
            count = 0
            while facing[first - count, last + count]:  # A chain's end is never extended, so this stops there.
                count += 1
            if count >= _FEWEST_RUNGS:
                yield [(first + 1 - step, last + 1 + step) for step in range(count)]


class _Candidate(NamedTuple):
    feature: Feature
    example: Example
    rungs: Rungs

    @property
    def lit(self) -> Rungs:
        """The rungs that are among the feature's stored pairs, either way round."""
        sites = self.example.activations
        fired = {frozenset(pair) for pair in zip(sites.i, sites.j or [], strict=True)}
        return [rung for rung in self.rungs if frozenset(rung) in fired]


def _candidates(subjects: Subjects) -> Iterator[_Candidate]:
    found: dict[str, list[Rungs]] = {}
    for feature in subjects.well_labelled("beta-sheet pairing")[:_WEIGHED_FEATURES]:
        for example in subjects.strong_examples(feature):
            if example.protein not in found:
                found[example.protein] = list(hairpins(subjects.proteins.atoms(example.protein)[:, CA]))
            yield from (_Candidate(feature, example, rungs) for rungs in found[example.protein])


def _feeders(subjects: Subjects, feature: Feature) -> list[Feature]:
    """Back from a feature, each time along the heaviest edge that raises it. The earliest comes first."""
    raising = [edge for edge in subjects.circuits.edges(feature.id, "in").items if edge.weight > 0]
    if not raising:
        return []
    (source,) = subjects.features.by_id([raising[0].source]).values()
    return [*_feeders(subjects, source), source]


def _steps(subjects: Subjects, chosen: _Candidate) -> Iterator[StoryStep]:
    feature, example, rungs = chosen
    protein = example.protein
    turn_start, turn_end = rungs[0]
    start, end = rungs[-1]
    strands = Mark(name="The hairpin's strands", positions=sorted(at for rung in rungs for at in rung), pairs=rungs)
    turn = Mark(name="Its turn", positions=list(range(turn_start + 1, turn_end)))
    painted = PaintedFeature(id=feature.id, activations=example.activations)
    why = {"contact": "{}-{}".format(*chosen.lit[-1])}
    yield StoryStep(
        heading="The hairpin",
        text=f"In the fold that the model {subjects.model.name} predicts, the chain runs out along residues {start} to "
        f"{turn_start}, turns in {len(turn.positions)} residues, and runs back along {turn_end} to {end}. That sets "
        f"{len(rungs)} pairs of residues side by side, like the rungs of a ladder.",
        protein=protein,
        marks=[strands, turn],
    )
    yield StoryStep(
        heading="A feature for the rungs",
        text=f"The trunk keeps a state for every pair of residues. At {depth_of(feature)}, this feature of that state "
        f"fires on some of them. The rods are its strongest pairs, and they include {len(chosen.lit)} of the "
        f"hairpin's {len(rungs)} rungs.",
        protein=protein,
        painted=painted,
        features=[feature.id],
        why=why,
    )
    if feeders := _feeders(subjects, feature):
        yield StoryStep(
            heading="What feeds it",
            text=f"Its heaviest input, and then that one's, lead back through {counted(len(feeders), 'feature')} to "
            f"{depth_of(feeders[0])}. These edges are averages over the proteins that were traced, so they tell how "
            "the feature usually arises, which need not be how it did here.",
            protein=protein,
            painted=painted,
            features=[*(one.id for one in feeders), feature.id],
            why=why,
        )
    yield StoryStep(
        heading="Block by block",
        text="The model's last layer reads contacts from the pair state. Turned on earlier blocks, it shows how early "
        "the rungs can be read there. It was trained on the last block alone, so it may miss what an earlier one "
        "holds.",
        protein=protein,
        marks=[strands, turn],
        contacts_by_depth=True,
        why=why,
    )


def hairpin_story(subjects: Subjects) -> GuidedStory | None:
    """A hairpin qualifies if a feature that is labelled as strand pairing fires on at least half of its rungs."""
    qualified = [one for one in _candidates(subjects) if 2 * len(one.lit) >= len(one.rungs)]
    if not qualified:
        return None
    chosen = max(qualified, key=lambda one: len(one.lit) ** 0.5 * legibility(subjects.entry(one.example.protein)))
    start, end = chosen.rungs[-1]
    return GuidedStory(
        name="hairpin",
        title="How a hairpin forms",
        protein=subjects.entry(chosen.example.protein),
        drawing=draw(subjects.proteins, chosen.example.protein, range(start, end + 1), chosen.rungs),
        steps=list(_steps(subjects, chosen)),
    )

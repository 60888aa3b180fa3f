"""Check a language model's labels against what its prompts left out. Measured labels would pass by construction."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from foldlens import bootstrap
from foldlens.atlas.atlas import Atlas
from foldlens.features.label_records import SWAPPED, UNEXPLAINED
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking, spread
from foldlens.studies.probes import probe
from foldlens.studies.properties import pairs_with
from foldlens.studies.samples import Relation
from foldlens.taps import Tap, parse_feature

_GEOMETRY = ("contact", "burial")
_SEQUENCE = ("chemical", "positional")
_FEWEST = 3
_RANDOM_GROUPS = 5
_STRAND = re.compile(r"β|\bbeta|strand|sheet|hairpin", re.I)
_HELIX = re.compile(r"(?<!non-)heli[xc]", re.I)
_CONTACT = re.compile(r"(?<!non-)(?<!not in )(?<!no )contact", re.I)
_RELATIONS: tuple[Relation, ...] = ("strand pairing", "helix i to i+4")


class Named(NamedTuple):
    tap: Tap
    feature: int
    label: str
    topic: str
    """One of the residues' categories, on either track."""
    identity: bool
    purity: float | None
    annotation_density: float | None


def _named(atlas: Atlas, swapped: bool) -> list[Named]:
    rows = [row for row in atlas.features.written_labels() if row["origin"].endswith(SWAPPED) == swapped]
    newest = {row["id"]: row for row in rows if not row["id"].startswith("lm")}
    return [
        Named(
            *parse_feature(name),
            row["label"],
            row["topic"] or row["category"],
            row["kind"] == "identity",
            row["purity"],
            row["annotation_density"],
        )
        for name, row in newest.items()
        if row["label"] != UNEXPLAINED
    ]


def _written(context: StudyContext) -> list[Named]:
    if not (named := _named(context.atlas, swapped=False)):
        raise Lacking("It needs a language model's labels, from `foldlens label`.")
    origins = [origin for origin in context.atlas.manifest.label_sets[1:] if not origin.endswith(SWAPPED)]
    context.data = f"{len(named):,} labels, by {', '.join(dict.fromkeys(origins))}"
    return named


def withheld_checks(named: Sequence[Named]) -> Findings:
    single = [one for one in named if one.tap.track == "single"]
    checks = {
        "purity predicts identity": [(one.purity, one.identity) for one in single],
        "annotation density predicts functional site": [
            (one.annotation_density, one.topic == "functional site") for one in single
        ],
    }
    for item, rows in checks.items():
        scores, truth = np.array([row for row in rows if row[0] is not None], float).reshape(-1, 2).T
        if (fewest := int(min(truth.sum(), (1 - truth).sum()))) < _FEWEST:
            yield Lacking(f"Whether {item} needs {_FEWEST} labels of each kind, and has {fewest}.")
        else:
            yield Finding(
                "withheld", item, "", bootstrap.interval(bootstrap.auroc(scores, truth > 0), np.arange(len(truth)))
            )


def withheld(context: StudyContext) -> Findings:
    yield from withheld_checks(_written(context))


def geometry_share(named: Sequence[Named]) -> bootstrap.Estimate:
    """Among the labels whose topic is clearly geometry or clearly sequence."""
    geometric = np.array([one.topic in _GEOMETRY for one in named if one.topic in _GEOMETRY + _SEQUENCE], bool)
    return bootstrap.mean(geometric, np.arange(len(geometric)))


def shares(context: StudyContext) -> Findings:
    named = _written(context)
    for track in ("single", "pair"):
        yield Finding("shares", f"{track} track", "", geometry_share([one for one in named if one.tap.track == track]))
        for tap in sorted({one.tap for one in named if one.tap.track == track}):
            yield Finding("shares", tap, "", geometry_share([one for one in named if one.tap == tap]))


def swapped_prompts(context: StudyContext) -> Findings:
    own = _written(context)
    swapped = _named(context.atlas, swapped=True)
    if not (both := {one[:2] for one in own} & {one[:2] for one in swapped}):
        raise Lacking("It needs the same features named again, by `foldlens label --swapped`.")
    context.data = f"{len(both):,} features with both labels"
    for track in ("single", "pair"):
        for series, named in (("its own question", own), ("the other track's", swapped)):
            some = [one for one in named if one.tap.track == track and one[:2] in both]
            yield Finding("swapped", f"{track} track", series, geometry_share(some))


def label_groups(labels: Mapping[int, str]) -> dict[str, list[int]]:
    """A label that names both a strand and a helix is in neither group."""
    strand, helix, contact = (
        {feature for feature, label in labels.items() if words.search(label)} for words in (_STRAND, _HELIX, _CONTACT)
    )
    groups = {
        "strand labels": strand - helix,
        "helix labels": helix - strand,
        "contact labels": contact - strand - helix,
    }
    return {name: sorted(features) for name, features in groups.items()}


def dissociation_at(cohort: Cohort, tap: Tap, labels: Mapping[int, str]) -> Findings:
    groups = label_groups(labels)
    code = cohort.code(tap)
    random = np.random.default_rng(0)
    yield from (Lacking(f"{tap} has no {name}.") for name, features in groups.items() if not features)
    for relation in _RELATIONS:
        item = f"{tap}, {relation}"
        rows, truth, clusters = pairs_with(cohort, relation)
        columns = code[rows].tocsc()

        def scored(features: Sequence[int] | np.ndarray) -> bootstrap.Statistic:
            return bootstrap.auroc(probe([columns[:, features]], truth, clusters), truth)  # noqa: B023

        for name, features in groups.items():
            if features:
                yield Finding("dissociation", item, name, bootstrap.interval(scored(features), clusters))
                if name != "contact labels":
                    drawn = (random.choice(list(labels), len(features), replace=False) for _ in range(_RANDOM_GROUPS))
                    estimate = spread([scored(some)(np.ones(len(truth))) for some in drawn])
                    yield Finding("dissociation", item, f"as many at random as {name}", estimate)
        yield Finding(
            "dissociation", item, "whole dictionary", bootstrap.interval(scored(range(code.shape[1])), clusters)
        )


def dissociation(context: StudyContext) -> Findings:
    if not (named := [one for one in _written(context) if one.tap.track == "pair"]):
        raise Lacking("It needs a language model's labels of pair features.")
    cohort = context.cohort("structures")
    for tap in sorted({one.tap for one in named}):
        yield from dissociation_at(cohort, tap, {one.feature: one.label for one in named if one.tap == tap})


PARTS = {withheld: ["withheld"], shares: ["shares"], swapped_prompts: ["swapped"], dissociation: ["dissociation"]}

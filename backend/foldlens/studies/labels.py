"""Check a language model's labels against what its prompts left out. Measured labels would pass by construction."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foldlens import bootstrap
from foldlens.atlas.atlas import Atlas
from foldlens.features.label_records import SWAPPED, UNEXPLAINED
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult, mean_and_range
from foldlens.studies.probes import probe
from foldlens.studies.properties import ProbeTask, pairs_with
from foldlens.studies.samples import Relation
from foldlens.taps import Tap, parse_feature

_GEOMETRY_TOPICS = ("contact", "burial")
_SEQUENCE_TOPICS = ("chemical", "positional")
_FEWEST_LABELS = 3
_RANDOM_GROUPS = 5
_STRAND = re.compile(r"β|\bbeta|strand|sheet|hairpin", re.I)
_HELIX = re.compile(r"(?<!non-)heli[xc]", re.I)
_CONTACT = re.compile(r"(?<!non-)(?<!not in )(?<!no )contact", re.I)
_RELATIONS: tuple[Relation, ...] = ("strand pairing", "helix i to i+4")


class WrittenLabel(NamedTuple):
    tap: Tap
    feature: int
    label: str
    topic: str
    """One of the residues' categories, on either track."""
    identity: bool
    purity: float | None
    annotation_density: float | None


def _read_labels(atlas: Atlas, swapped: bool) -> list[WrittenLabel]:
    rows = [row for row in atlas.features.written_labels() if row["origin"].endswith(SWAPPED) == swapped]
    newest = {row["id"]: row for row in rows if not row["id"].startswith("lm")}
    return [
        WrittenLabel(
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


def _required_labels(atlas: Atlas) -> list[WrittenLabel]:
    labels = _read_labels(atlas, swapped=False)
    if not labels:
        raise MissingData("It needs a language model's labels, from `foldlens label`.")
    return labels


def _describe_labels(atlas: Atlas, labels: Sequence[WrittenLabel]) -> str:
    origins = [origin for origin in atlas.manifest.label_sets[1:] if not origin.endswith(SWAPPED)]
    return f"{len(labels):,} labels, by {', '.join(dict.fromkeys(origins))}"


def withheld_checks(labels: Sequence[WrittenLabel]) -> Findings:
    single = [one for one in labels if one.tap.track == "single"]
    checks = {
        "purity predicts identity": [(one.purity, one.identity) for one in single],
        "annotation density predicts functional site": [
            (one.annotation_density, one.topic == "functional site") for one in single
        ],
    }
    for item, rows in checks.items():
        scores = np.array([score for score, _ in rows if score is not None], float)
        truth = np.array([answer for score, answer in rows if score is not None], bool)
        fewest = min(truth.sum(), (~truth).sum())
        if fewest < _FEWEST_LABELS:
            yield MissingData(f"Whether {item} needs {_FEWEST_LABELS} labels of each kind, and has {fewest}.")
        else:
            estimate = bootstrap.interval(bootstrap.auroc(scores, truth), np.arange(len(truth)))
            yield Finding("withheld", item, "", estimate)


def withheld(context: StudyContext) -> PartResult:
    labels = _required_labels(context.atlas)
    return PartResult(_describe_labels(context.atlas, labels), withheld_checks(labels), uses_proteins=False)


def geometry_share(labels: Sequence[WrittenLabel]) -> bootstrap.Estimate:
    """The share about geometry, among the labels whose topic is clearly geometry or clearly sequence."""
    topics = [label.topic for label in labels if label.topic in _GEOMETRY_TOPICS + _SEQUENCE_TOPICS]
    geometric = np.array([topic in _GEOMETRY_TOPICS for topic in topics], bool)
    return bootstrap.mean(geometric, np.arange(len(geometric)))


def shares(context: StudyContext) -> PartResult:
    labels = _required_labels(context.atlas)
    findings = []
    for track in ("single", "pair"):
        on_track = [label for label in labels if label.tap.track == track]
        findings.append(Finding("shares", f"{track} track", "", geometry_share(on_track)))
        for tap in sorted({label.tap for label in on_track}):
            at_tap = [label for label in on_track if label.tap == tap]
            findings.append(Finding("shares", tap, "", geometry_share(at_tap)))
    return PartResult(_describe_labels(context.atlas, labels), findings, uses_proteins=False)


def swapped_prompts(context: StudyContext) -> PartResult:
    plain = _required_labels(context.atlas)
    swapped = _read_labels(context.atlas, swapped=True)
    in_both = {(one.tap, one.feature) for one in plain} & {(one.tap, one.feature) for one in swapped}
    if not in_both:
        raise MissingData("It needs the same features named again, by `foldlens label --swapped`.")
    findings = []
    for track in ("single", "pair"):
        for series, labels in (("its own question", plain), ("the other track's", swapped)):
            compared = [one for one in labels if one.tap.track == track and (one.tap, one.feature) in in_both]
            findings.append(Finding("swapped", f"{track} track", series, geometry_share(compared)))
    return PartResult(f"{len(in_both):,} features with both labels", findings, uses_proteins=False)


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


def _probe_auroc(code: sparse.csc_array, task: ProbeTask, features: Sequence[int] | np.ndarray) -> bootstrap.Statistic:
    return bootstrap.auroc(probe([code[:, features]], task.truth, task.groups), task.truth)


def dissociation_at(cohort: Cohort, tap: Tap, labels: Mapping[int, str]) -> Findings:
    """Probe each relation with each group of labels, with as many features at random, and with all the features."""
    groups = label_groups(labels)
    code = cohort.code(tap)
    random = np.random.default_rng(0)
    yield from (MissingData(f"{tap} has no {name}.") for name, features in groups.items() if not features)
    for relation in _RELATIONS:
        item = f"{tap}, {relation}"
        task = pairs_with(cohort, relation)
        auroc_of = partial(_probe_auroc, code[task.rows].tocsc(), task)
        equal_weights = np.ones(len(task.truth))
        for name, features in groups.items():
            if not features:
                continue
            yield Finding("dissociation", item, name, bootstrap.interval(auroc_of(features), task.groups))
            if name != "contact labels":
                controls = [random.choice(list(labels), len(features), replace=False) for _ in range(_RANDOM_GROUPS)]
                estimate = mean_and_range([auroc_of(control)(equal_weights) for control in controls])
                yield Finding("dissociation", item, f"as many at random as {name}", estimate)
        whole = auroc_of(range(code.shape[1]))
        yield Finding("dissociation", item, "whole dictionary", bootstrap.interval(whole, task.groups))


def _dissociations(cohort: Cohort, labels: Sequence[WrittenLabel]) -> Findings:
    for tap in sorted({one.tap for one in labels}):
        yield from dissociation_at(cohort, tap, {one.feature: one.label for one in labels if one.tap == tap})


def dissociation(context: StudyContext) -> PartResult:
    labels = [label for label in _required_labels(context.atlas) if label.tap.track == "pair"]
    if not labels:
        raise MissingData("It needs a language model's labels of pair features.")
    proteins, description = context.select.from_input("structures")
    return PartResult(description, _dissociations(context.cohort(proteins), labels))


PARTS = {withheld: ["withheld"], shares: ["shares"], swapped_prompts: ["swapped"], dissociation: ["dissociation"]}

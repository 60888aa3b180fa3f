"""Regress the distance between two Cα on each representation of the pair."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldlens import bootstrap
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings
from foldlens.studies.probes import Block, bounded, probe, require_groups
from foldlens.taps import Tap


def distances(cohort: Cohort, taps: Sequence[Tap]) -> Findings:
    rows = cohort.pairs_of("any")
    apart = cohort["apart"]
    rows = bounded(rows[np.isfinite(apart[rows])])
    apart = apart[rows]
    groups = cohort.groups("ends")[rows]
    separation = np.diff(cohort["ends"][rows])
    require_groups("distance", groups)

    def predictors() -> Iterator[tuple[Tap | str, str, Block]]:
        for tap in taps:
            yield tap, "code", cohort.code(tap)[rows]
            yield tap, "raw state", cohort[f"{tap} state"][rows]
        yield "language model", "", cohort.pairwise_language(rows)
        yield "separation alone", "", separation

    for item, series, block in predictors():
        predicted = probe([block], apart, groups)
        yield Finding("distance", item, series, bootstrap.interval(bootstrap.r_squared(predicted, apart), groups))


def distance(context: StudyContext) -> Findings:
    taps = context.taps("pair")
    yield from distances(context.cohort("structures"), taps)


PARTS = {distance: ["distance"]}

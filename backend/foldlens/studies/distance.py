"""Regress the distance between two Cα on each representation of the pair."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldlens import bootstrap
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, PartResult
from foldlens.studies.probes import Predictor, probe, require_groups, subsample_rows
from foldlens.taps import Tap


def distances(cohort: Cohort, taps: Sequence[Tap]) -> Findings:
    rows = cohort.pairs_of("any")
    apart = cohort["apart"]
    rows = subsample_rows(rows[np.isfinite(apart[rows])])
    apart = apart[rows]
    groups = cohort.groups("ends")[rows]
    separation = np.diff(cohort["ends"][rows])
    require_groups("distance", groups)

    def predictors() -> Iterator[tuple[Tap | str, str, Predictor]]:
        for tap in taps:
            yield tap, "code", cohort.code(tap)[rows]
            yield tap, "raw state", cohort[f"{tap} state"][rows]
        yield "language model", "", cohort.pairwise_language(rows)
        yield "separation alone", "", separation

    for item, series, predictor in predictors():
        predicted = probe([predictor], apart, groups)
        yield Finding("distance", item, series, bootstrap.interval(bootstrap.r_squared(predicted, apart), groups))


def distance(context: StudyContext) -> PartResult:
    taps = context.taps("pair")
    proteins, description = context.select.from_input("structures")
    return PartResult(description, distances(context.cohort(proteins), taps))


PARTS = {distance: ["distance"]}

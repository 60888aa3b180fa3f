"""What a probe is asked of a residue or of a pair."""

from typing import Literal, NamedTuple

import numpy as np

from foldlens.features.residue_properties import BURIED, STRAND
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.studies.cohort import Cohort
from foldlens.studies.probes import require_groups, subsample_rows
from foldlens.studies.samples import POINT_SITES, Relation

Property = Literal["strand", "burial", "functional site", "active site", "metal binding", "ligand binding"]


class ProbeTask(NamedTuple):
    rows: np.ndarray
    """Among the cohort's sampled residues, or its sampled pairs."""
    truth: np.ndarray
    groups: np.ndarray


def residues_with(cohort: Cohort, name: Property) -> ProbeTask:
    if name in ("strand", "burial"):
        truth = cohort["shape"] == STRAND if name == "strand" else cohort["exposure"] < BURIED
        has_answer = cohort["placed"]
        always_included = np.zeros_like(truth)
    else:
        kinds = POINT_SITES if name == "functional site" else [SITE_TYPES.index(name.replace(" ", "_"))]
        truth = np.asarray(cohort["marks"][:, kinds].any(1))
        always_included = truth  # Sites are too rare to leave any to chance.
        has_answer = np.asarray(cohort["covered"][:, kinds].all(1))
    chosen = cohort.rows("chosen")
    rows = np.flatnonzero(has_answer[chosen])
    at_random = subsample_rows(rows[cohort["even"][rows]])
    rows = np.union1d(at_random, rows[always_included[chosen[rows]]])
    task = ProbeTask(rows, truth[chosen[rows]], cohort.groups("chosen")[rows])
    require_groups(name, task.groups, task.truth)
    return task


def pairs_with(cohort: Cohort, relation: Relation) -> ProbeTask:
    rows = subsample_rows(cohort.pairs_of(relation))
    task = ProbeTask(rows, cohort["truth"][rows], cohort.groups("ends")[rows])
    require_groups(relation, task.groups, task.truth)
    return task

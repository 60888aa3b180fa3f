"""What a probe is asked of a residue or of a pair."""

from typing import Literal, NamedTuple

import numpy as np

from foldlens.features.residue_properties import BURIED, STRAND
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.studies.cohort import Cohort
from foldlens.studies.probes import bounded, require_groups
from foldlens.studies.samples import POINT_SITES, Relation

Property = Literal["strand", "burial", "functional site", "active site", "metal binding", "ligand binding"]


class Task(NamedTuple):
    rows: np.ndarray
    """Among the cohort's sampled residues, or its sampled pairs."""
    truth: np.ndarray
    groups: np.ndarray


def residues_with(cohort: Cohort, name: Property) -> Task:
    if name in ("strand", "burial"):
        truth = cohort["shape"] == STRAND if name == "strand" else cohort["exposure"] < BURIED
        told = cohort["placed"]
        extra = np.zeros_like(truth)
    else:
        kinds = POINT_SITES if name == "functional site" else [SITE_TYPES.index(name.replace(" ", "_"))]
        extra = truth = np.asarray(cohort["marks"][:, kinds].any(1))
        told = np.asarray(cohort["covered"][:, kinds].all(1))
    chosen = cohort.rows("chosen")
    rows = np.flatnonzero(told[chosen])
    rows = np.union1d(bounded(rows[cohort["even"][rows]]), rows[extra[chosen[rows]]])
    task = Task(rows, truth[chosen[rows]], cohort.groups("chosen")[rows])
    require_groups(name, task.groups, task.truth)
    return task


def pairs_with(cohort: Cohort, relation: Relation) -> Task:
    rows = bounded(cohort.pairs_of(relation))
    task = Task(rows, cohort["truth"][rows], cohort.groups("ends")[rows])
    require_groups(relation, task.groups, task.truth)
    return task

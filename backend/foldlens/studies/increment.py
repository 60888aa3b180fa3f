"""What a probe gains when the trunk's code is added to the language model's last layer."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from foldlens import bootstrap
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking, spread
from foldlens.studies.probes import probe
from foldlens.studies.properties import Property, Task, pairs_with, residues_with
from foldlens.studies.samples import Relation
from foldlens.taps import Tap

_SHUFFLES = 4
_RELATIONS: tuple[Relation, ...] = ("residue contact", "ladder continuation", "strand orientation")


def increments(figure: str, item: str, language: np.ndarray, code: sparse.csr_array, task: Task) -> Findings:
    _, truth, groups = task

    def scored(*more: sparse.csr_array) -> bootstrap.Statistic:
        return bootstrap.auroc(probe([language, *more], truth, groups), truth)

    alone = scored()
    both = scored(code)
    random = np.random.default_rng(0)
    once = np.ones(len(truth))
    yield Finding(figure, item, "language model", bootstrap.interval(alone, groups))
    yield Finding(figure, item, "with the trunk's code", bootstrap.interval(both, groups))
    yield Finding(f"{figure}_gain", item, "gain", bootstrap.interval(bootstrap.difference(both, alone), groups))
    shuffled = [scored(code[random.permutation(len(truth))])(once) - alone(once) for _ in range(_SHUFFLES)]
    yield Finding(f"{figure}_gain", item, "shuffled code", spread(shuffled))


def of_relations(cohort: Cohort, tap: Tap, relations: Sequence[Relation]) -> Findings:
    code = cohort.code(tap)
    for relation in relations:
        try:
            task = pairs_with(cohort, relation)
        except Lacking as lacking:
            yield lacking
            continue
        yield from increments("relations", relation, cohort.pairwise_language(task.rows), code[task.rows], task)
        if relation == "strand orientation":
            by_distance = bootstrap.auroc(probe([cohort["apart"][task.rows]], task.truth, task.groups), task.truth)
            yield Finding("relations", relation, "distance alone", bootstrap.interval(by_distance, task.groups))


def of_residues(figure: str, cohort: Cohort, layer: Tap, tap: Tap, names: Sequence[Property]) -> Findings:
    language = cohort[f"{layer} state"]
    code = cohort.code(tap)[cohort.rows("chosen")]
    for name in names:
        try:
            task = residues_with(cohort, name)
        except Lacking as lacking:
            yield lacking
            continue
        yield from increments(figure, name, language[task.rows], code[task.rows], task)


def relations(context: StudyContext) -> Findings:
    tap = context.taps("pair")[-1]
    yield from of_relations(context.cohort("structures"), tap, _RELATIONS)


def _last_taps(context: StudyContext) -> tuple[Tap, Tap]:
    tap = context.taps("single")[-1]
    return Tap("lm", context.analyzer.encoder.model.layers), tap


def shapes(context: StudyContext) -> Findings:
    yield from of_residues("shapes", context.cohort("structures"), *_last_taps(context), ("strand", "burial"))


def sites(context: StudyContext) -> Findings:
    names: tuple[Property, ...] = ("metal binding", "active site", "ligand binding")
    yield from of_residues("sites", context.cohort("annotated"), *_last_taps(context), names)


PARTS = {
    relations: ["relations", "relations_gain"],
    shapes: ["shapes", "shapes_gain"],
    sites: ["sites", "sites_gain"],
}

"""What a probe gains when the trunk's code is added to the language model's last layer."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from foldlens import bootstrap
from foldlens.proteins.sequences import Protein
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult, mean_and_range
from foldlens.studies.probes import probe
from foldlens.studies.properties import ProbeTask, Property, pairs_with, residues_with
from foldlens.studies.samples import Relation
from foldlens.taps import Tap

_SHUFFLES = 4
_RELATIONS: tuple[Relation, ...] = ("residue contact", "ladder continuation", "strand orientation")


def increments(figure: str, item: str, language: np.ndarray, code: sparse.csr_array, task: ProbeTask) -> Findings:
    _, truth, groups = task

    def probe_auroc(*more: sparse.csr_array) -> bootstrap.Statistic:
        return bootstrap.auroc(probe([language, *more], truth, groups), truth)

    alone = probe_auroc()
    both = probe_auroc(code)
    random = np.random.default_rng(0)
    equal_weights = np.ones(len(truth))
    yield Finding(figure, item, "language model", bootstrap.interval(alone, groups))
    yield Finding(figure, item, "with the trunk's code", bootstrap.interval(both, groups))
    yield Finding(f"{figure}_gain", item, "gain", bootstrap.interval(bootstrap.difference(both, alone), groups))
    shuffled = [probe_auroc(code[random.permutation(len(truth))]) for _ in range(_SHUFFLES)]
    gains = [auroc(equal_weights) - alone(equal_weights) for auroc in shuffled]
    yield Finding(f"{figure}_gain", item, "shuffled code", mean_and_range(gains))


def relation_increments(cohort: Cohort, tap: Tap, relations: Sequence[Relation]) -> Findings:
    code = cohort.code(tap)
    for relation in relations:
        try:
            task = pairs_with(cohort, relation)
        except MissingData as missing:
            yield missing
            continue
        yield from increments("relations", relation, cohort.pairwise_language(task.rows), code[task.rows], task)
        if relation == "strand orientation":
            by_distance = bootstrap.auroc(probe([cohort["apart"][task.rows]], task.truth, task.groups), task.truth)
            yield Finding("relations", relation, "distance alone", bootstrap.interval(by_distance, task.groups))


def residue_increments(figure: str, cohort: Cohort, layer: Tap, tap: Tap, names: Sequence[Property]) -> Findings:
    language = cohort[f"{layer} state"]
    code = cohort.code(tap)[cohort.rows("chosen")]
    for name in names:
        try:
            task = residues_with(cohort, name)
        except MissingData as missing:
            yield missing
            continue
        yield from increments(figure, name, language[task.rows], code[task.rows], task)


def relations(context: StudyContext) -> PartResult:
    tap = context.taps("pair")[-1]
    proteins, description = context.select.from_input("structures")
    return PartResult(description, relation_increments(context.cohort(proteins), tap, _RELATIONS))


def _at_last_taps(context: StudyContext, figure: str, proteins: list[Protein], names: Sequence[Property]) -> Findings:
    tap = context.taps("single")[-1]
    layer = Tap("lm", context.analyzer.encoder.model.layers)
    yield from residue_increments(figure, context.cohort(proteins), layer, tap, names)


def shapes(context: StudyContext) -> PartResult:
    proteins, description = context.select.from_input("structures")
    return PartResult(description, _at_last_taps(context, "shapes", proteins, ("strand", "burial")))


def sites(context: StudyContext) -> PartResult:
    names: tuple[Property, ...] = ("metal binding", "active site", "ligand binding")
    proteins, description = context.select.from_input("annotated")
    return PartResult(description, _at_last_taps(context, "sites", proteins, names))


PARTS = {
    relations: ["relations", "relations_gain"],
    shapes: ["shapes", "shapes_gain"],
    sites: ["sites", "sites_gain"],
}

"""Read a fold's confidence and accuracy from the code, and attribute its distogram to concepts."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse
from torch import Tensor

from foldlens import bootstrap
from foldlens.circuits.attribution import AttributionPath, gauss_legendre
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.features.search import Search
from foldlens.models.model import FoldingModel
from foldlens.proteins.sequences import Protein
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult
from foldlens.studies.observations import Arrays
from foldlens.studies.probes import probe, require_groups, subsample_rows
from foldlens.taps import Tap, parse_feature

_ATTRIBUTED_PROTEINS = 40
_STEPS = 6


def _residues_with_lddt(cohort: Cohort) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows, lDDTs and homology clusters of the residues that an experimental structure shows."""
    accuracy = cohort["lddt"]
    rows = subsample_rows(np.flatnonzero(np.isfinite(accuracy)))
    groups = cohort.groups()[rows]
    require_groups("accuracy", groups)
    return rows, accuracy[rows], groups


def quality_probes(cohort: Cohort, taps: Sequence[Tap]) -> Findings:
    rows, accuracy, groups = _residues_with_lddt(cohort)
    confidence = cohort["plddt"][rows]
    for figure, target in (("confidence", confidence), ("accuracy", accuracy)):
        for tap in taps:
            for series, predictor in (("code", cohort.code(tap)[rows]), ("magnitude", cohort[f"{tap} norm"][rows])):
                statistic = bootstrap.r_squared(probe([predictor], target, groups), target)
                yield Finding(figure, tap, series, bootstrap.interval(statistic, groups))
    correlation = bootstrap.interval(bootstrap.spearman(confidence, accuracy), groups)
    yield Finding("concepts", "the fold's own confidence", "", correlation)


def _by_concept(values: sparse.csr_array | np.ndarray, concepts: Mapping[int, str]) -> dict[str, np.ndarray]:
    """The sum of the features' columns within each concept."""
    members = {
        name: [feature for feature in concepts if concepts[feature] == name] for name in sorted(set(concepts.values()))
    }
    return {name: values[:, features].sum(1) for name, features in members.items()}


def _ranked(findings: list[Finding]) -> list[Finding]:
    return sorted((one for one in findings if np.isfinite(one.estimate.value)), key=lambda one: -one.estimate.value)


def concepts_by_accuracy(cohort: Cohort, tap: Tap, concepts: Mapping[int, str]) -> Findings:
    rows, accuracy, groups = _residues_with_lddt(cohort)
    yield from _ranked(
        [
            Finding("concepts", name, "", bootstrap.interval(bootstrap.spearman(strength, accuracy), groups))
            for name, strength in _by_concept(cohort.code(tap)[rows], concepts).items()
            if strength.any()
        ]
    )


def _concepts_at(context: StudyContext, tap: Tap) -> dict[int, str]:
    features = context.atlas.features.search(Search(track=tap.track, block=tap.block), limit=2**31).items
    return {parse_feature(feature.id)[1]: feature.concept for feature in features if feature.concept}


def probes(context: StudyContext) -> PartResult:
    taps = context.taps("single")
    proteins, description = context.select.from_input("structures")
    cohort = context.cohort(proteins)
    by_concept = concepts_by_accuracy(cohort, taps[-1], _concepts_at(context, taps[-1]))
    return PartResult(description, chain(quality_probes(cohort, taps), by_concept))


class DistogramLikelihood(NamedTuple):
    """The mean log-likelihood of the real pass's distogram. Unlike coordinates, it has a gradient in every model."""

    tap: Tap
    model: FoldingModel
    probabilities: Tensor

    def read(self, state: Tensor, dictionary: Dictionary) -> Tensor:
        return (self.probabilities * self.model.distogram(state).logits.float().log_softmax(-1)).sum(-1).mean()


def attribute_output(encoder: Encoder, source: Tap, protein: Protein) -> Arrays:
    model = encoder.model
    _, fold, codes = encoder.encode(protein)
    output = DistogramLikelihood(Tap("pair", len(model.blocks) - 1), model, fold.distogram.logits.float().softmax(-1))
    path = AttributionPath(model.blocks, encoder.dictionaries, fold.states, source, [output])
    edges = path.edges(gauss_legendre(_STEPS))
    return {"mass": edges[0].cpu().numpy(), "activation": codes[source].matrix(edges.shape[1]).sum(0)}


def mass_over_share(masses: np.ndarray, activations: np.ndarray, concepts: Mapping[int, str]) -> Findings:
    """Each concept's share of attribution over its share of activation. Rows are proteins, and columns features."""
    mass, activation = (
        _by_concept(values / values.sum(1, keepdims=True).clip(1e-12), concepts)
        for values in (abs(masses), activations)
    )
    proteins = np.arange(len(masses))
    yield from _ranked(
        [Finding("attribution", name, "", bootstrap.ratio(mass[name], activation[name], proteins)) for name in mass]
    )


def attribution(context: StudyContext) -> PartResult:
    taps = context.taps("single")
    encoder = context.analyzer.encoder
    source = taps[(len(taps) - 1) // 2]
    last = Tap("pair", len(encoder.model.blocks) - 1)
    if last not in context.sizes or source.block == last.block:
        raise MissingData(f"It needs dictionaries at {last} and on the single track before it.")
    proteins, description = context.select.from_any_input(_ATTRIBUTED_PROTEINS)
    results = [
        context.cache.arrays(f"output {source} {protein.sequence}", partial(attribute_output, encoder, source, protein))
        for protein in context.with_progress("Attributing", proteins)
    ]
    masses = np.stack([result["mass"] for result in results])
    activations = np.stack([result["activation"] for result in results])
    findings = mass_over_share(masses, activations, _concepts_at(context, source))
    return PartResult(f"{source}, on {description}", findings)


PARTS = {probes: ["confidence", "accuracy", "concepts"], attribution: ["attribution"]}

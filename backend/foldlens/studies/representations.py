"""How alike layers and blocks are, how little recycling changes them, and what can be read from each."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations, product

import numpy as np
from torch import Tensor
from torch.nn import functional

from foldlens import bootstrap
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import Encoder
from foldlens.proteins.sequences import Protein
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult, mean_and_range, means_over_proteins
from foldlens.studies.observations import Arrays, language_taps
from foldlens.studies.probes import probe, require_groups
from foldlens.studies.properties import Property, residues_with
from foldlens.taps import Tap

_CKA_RESIDUES = 9000
_SUBSAMPLES = 5
_RECYCLED_PROTEINS = 20


def linear_cka(states: Mapping[Tap, np.ndarray]) -> dict[tuple[Tap, Tap], float]:
    """Centred kernel alignment between each two taps, keyed in the order that they were given."""
    centred = {tap: rows - rows.mean(0) for tap, rows in states.items()}
    sizes = {tap: np.linalg.norm((rows.T @ rows).astype(float)) for tap, rows in centred.items()}
    return {
        (one, other): np.square(centred[one].T @ centred[other], dtype=float).sum() / (sizes[one] * sizes[other])
        for one, other in combinations(states, 2)
    }


def similarities(cohort: Cohort, layers: Sequence[Tap], blocks: Sequence[Tap]) -> Findings:
    require_groups("CKA", cohort.clusters)
    states = {tap: cohort[f"{tap} state"] for tap in (*layers, *blocks)}
    random = np.random.default_rng(0)
    even = np.flatnonzero(cohort["even"])
    subsamples = (random.permutation(even)[: min(_CKA_RESIDUES, len(even) // 2)] for _ in range(_SUBSAMPLES))
    tables = [linear_cka({tap: rows[subsample] for tap, rows in states.items()}) for subsample in subsamples]
    summaries = {
        "layers and blocks, on average": list(product(layers, blocks)),
        "last layer and first block": [(layers[-1], blocks[0])],
        "blocks and blocks, on average": list(combinations(blocks, 2)),
        "the middle blocks, at most": list(combinations(blocks[1:-1], 2)),
    }
    for item, pairs in summaries.items():
        if pairs:
            summary = np.max if item.endswith("at most") else np.mean
            yield Finding(
                "cka", item, "", mean_and_range([float(summary([one[pair] for pair in pairs])) for one in tables])
            )
    for block, layer in product(blocks, layers):
        yield Finding("cka_by_depth", block, str(layer), mean_and_range([table[layer, block] for table in tables]))


def cka(context: StudyContext) -> PartResult:
    blocks = context.taps("single")
    proteins, description = context.select.from_any_input()
    layers = language_taps(context.analyzer.encoder.model.layers)
    return PartResult(description, similarities(context.cohort(proteins), layers, blocks))


def agreement(dictionary: Dictionary, one: Tensor, other: Tensor) -> np.ndarray:
    """Means over residues: the states' cosine, and the Jaccard index of their active features."""
    first, second = (dictionary.encode(state).matrix(dictionary.features).sign() for state in (one, other))
    both = first.multiply(second).sum(1)
    jaccard = both / (first.sum(1) + second.sum(1) - both).clip(1)
    return np.array([float(functional.cosine_similarity(one, other).mean()), jaccard.mean()])


def _agreement_across_recycles(encoder: Encoder, taps: Sequence[Tap], sequence: str) -> Arrays:
    folds = [encoder.model.fold(sequence, recycles, map(str, taps)) for recycles in (1, 3)]
    return {str(tap): agreement(encoder.dictionaries[tap], *(one.states[str(tap)] for one in folds)) for tap in taps}


def recycling(context: StudyContext) -> PartResult:
    taps = context.taps("single")
    encoder = context.analyzer.encoder
    if not encoder.model.default_recycles:
        raise MissingData(f"It needs a model that recycles, and {context.atlas.model.name} folds in one pass.")
    proteins, description = context.select.from_any_input(_RECYCLED_PROTEINS)
    scores = []
    for protein in context.with_progress("Recycling", proteins):
        compute = partial(_agreement_across_recycles, encoder, taps, protein.sequence)
        scores.append(context.cache.arrays(f"recycles {protein.sequence}", compute))
    return PartResult(description, means_over_proteins("recycles", taps, ("cosine", "Jaccard"), scores))


def by_depth(figure: str, cohort: Cohort, name: Property, taps: Sequence[Tap]) -> Findings:
    rows, truth, groups = residues_with(cohort, name)
    for tap in taps:
        predicted = probe([cohort[f"{tap} state"][rows]], truth, groups)
        yield Finding(figure, tap, "", bootstrap.interval(bootstrap.auroc(predicted, truth), groups))


def _at_every_depth(context: StudyContext, figure: str, proteins: list[Protein], name: Property) -> Findings:
    blocks = context.taps("single")
    layers = language_taps(context.analyzer.encoder.model.layers)
    yield from by_depth(figure, context.cohort(proteins), name, [*layers, *blocks])


def sites_by_depth(context: StudyContext) -> PartResult:
    proteins, description = context.select.from_input("annotated")
    return PartResult(description, _at_every_depth(context, "sites_by_depth", proteins, "functional site"))


def burial_by_depth(context: StudyContext) -> PartResult:
    proteins, description = context.select.from_input("structures")
    return PartResult(description, _at_every_depth(context, "burial_by_depth", proteins, "burial"))


PARTS = {
    cka: ["cka", "cka_by_depth"],
    recycling: ["recycles"],
    sites_by_depth: ["sites_by_depth"],
    burial_by_depth: ["burial_by_depth"],
}

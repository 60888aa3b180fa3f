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
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking, spread
from foldlens.studies.observations import Arrays, language_taps
from foldlens.studies.probes import probe, require_groups
from foldlens.studies.properties import Property, residues_with
from foldlens.taps import Tap

_CKA_RESIDUES = 9000
_SUBSAMPLES = 5
_RECYCLED_PROTEINS = 20


def linear_cka(states: Mapping[Tap, np.ndarray]) -> dict[tuple[Tap, Tap], float]:
    """Between each two taps, in their order."""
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
    draws = (random.permutation(even)[: min(_CKA_RESIDUES, len(even) // 2)] for _ in range(_SUBSAMPLES))
    tables = [linear_cka({tap: rows[drawn] for tap, rows in states.items()}) for drawn in draws]
    summaries = {
        "layers and blocks, on average": list(product(layers, blocks)),
        "last layer and first block": [(layers[-1], blocks[0])],
        "blocks and blocks, on average": list(combinations(blocks, 2)),
        "the middle blocks, at most": list(combinations(blocks[1:-1], 2)),
    }
    for item, pairs in summaries.items():
        if pairs:
            summary = np.max if item.endswith("at most") else np.mean
            yield Finding("cka", item, "", spread([float(summary([one[pair] for pair in pairs])) for one in tables]))
    for block, layer in product(blocks, layers):
        yield Finding("cka_by_depth", block, str(layer), spread([table[layer, block] for table in tables]))


def cka(context: StudyContext) -> Findings:
    blocks = context.taps("single")
    cohort = context.observed(context.any_proteins())
    yield from similarities(cohort, language_taps(context.analyzer.encoder.model.layers), blocks)


def agreement(dictionary: Dictionary, one: Tensor, other: Tensor) -> np.ndarray:
    """Means over residues: the states' cosine, and the Jaccard index of their active features."""
    first, second = (dictionary.encode(state).matrix(dictionary.features).sign() for state in (one, other))
    both = first.multiply(second).sum(1)
    jaccard = both / (first.sum(1) + second.sum(1) - both).clip(1)
    return np.array([float(functional.cosine_similarity(one, other).mean()), jaccard.mean()])


def _recycled(encoder: Encoder, taps: Sequence[Tap], sequence: str) -> Arrays:
    folds = [encoder.model.fold(sequence, recycles, map(str, taps)) for recycles in (1, 3)]
    return {str(tap): agreement(encoder.dictionaries[tap], *(one.states[str(tap)] for one in folds)) for tap in taps}


def recycling(context: StudyContext) -> Findings:
    taps = context.taps("single")
    encoder = context.analyzer.encoder
    if not encoder.model.default_recycles:
        raise Lacking(f"It needs a model that recycles, and {context.atlas.model.name} folds in one pass.")
    scores = [
        context.kept(f"recycles {protein.sequence}", partial(_recycled, encoder, taps, protein.sequence))
        for protein in context.each("Recycling", context.any_proteins(_RECYCLED_PROTEINS))
    ]
    for tap in taps:
        for series, column in zip(("cosine", "Jaccard"), np.stack([one[str(tap)] for one in scores]).T, strict=True):
            yield Finding("recycles", tap, series, bootstrap.mean(column, np.arange(len(column))))


def by_depth(figure: str, cohort: Cohort, name: Property, taps: Sequence[Tap]) -> Findings:
    rows, truth, groups = residues_with(cohort, name)
    for tap in taps:
        predicted = probe([cohort[f"{tap} state"][rows]], truth, groups)
        yield Finding(figure, tap, "", bootstrap.interval(bootstrap.auroc(predicted, truth), groups))


def _depths(context: StudyContext) -> list[Tap]:
    blocks = context.taps("single")
    return [*language_taps(context.analyzer.encoder.model.layers), *blocks]


def sites_by_depth(context: StudyContext) -> Findings:
    yield from by_depth("sites_by_depth", context.cohort("annotated"), "functional site", _depths(context))


def burial_by_depth(context: StudyContext) -> Findings:
    yield from by_depth("burial_by_depth", context.cohort("structures"), "burial", _depths(context))


PARTS = {
    cka: ["cka", "cka_by_depth"],
    recycling: ["recycles"],
    sites_by_depth: ["sites_by_depth"],
    burial_by_depth: ["burial_by_depth"],
}

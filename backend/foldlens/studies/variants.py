"""Rank labelled variants by the code and by likelihood; and see how much of a scan's predictability is leakage."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from foldlens import bootstrap
from foldlens.analysis.analyzer import Analyzer
from foldlens.dictionaries.dictionary import Code
from foldlens.mutations.comparison import disruption
from foldlens.mutations.landscapes import log_likelihood_ratio
from foldlens.proteins.homology import clusters
from foldlens.proteins.variants import Substitution, mutate
from foldlens.sites.auroc import mean_auroc
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, Lacking
from foldlens.studies.inputs import Variant
from foldlens.studies.observations import Arrays, seeded
from foldlens.studies.probes import bounded, probe, require_groups, split
from foldlens.taps import Tap

_A_CLASS = 5  # Variants of each class in a protein. Each takes a fold.
_FOLDS = 3


def _some(sequence: str, variants: Sequence[Variant]) -> list[Variant]:
    shuffled = [variants[index] for index in seeded(sequence).permutation(len(variants))]
    return [one for harmful in (True, False) for one in [one for one in shuffled if one.harmful == harmful][:_A_CLASS]]


def _score(analyzer: Analyzer, taps: Mapping[str, Tap], sequence: str, changes: Sequence[Substitution]) -> Arrays:
    encoder = analyzer.encoder
    trunk = taps["trunk code disruption"]

    def encoded(letters: str) -> dict[Tap, Code]:
        states = encoder.model.fold(letters, encoder.provenance.recycles, map(str, taps.values())).states
        return {tap: encoder.dictionaries[tap].encode(states[str(tap)]) for tap in taps.values()}

    wild = encoded(sequence)
    rows = []
    for change in changes:
        mutant = encoded(mutate(sequence, [change]))
        row = {"feature density": float(wild[trunk].values[change.position - 1].sum())}
        row |= {name: disruption(encoder.dictionaries, wild, mutant, [tap]) for name, tap in taps.items()}
        rows.append(row | {"masked likelihood": -log_likelihood_ratio(analyzer.scorer, sequence, [change])})
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def ranked_variants(scores: Arrays, truth: np.ndarray, proteins: np.ndarray, groups: np.ndarray) -> Findings:
    require_groups("ranking", groups, truth)
    mixed = [rows for rows in (proteins == np.unique(proteins)[:, None]) if 0 < truth[rows].mean() < 1]
    for name, values in scores.items():
        yield Finding("variants", name, "pooled", bootstrap.interval(bootstrap.auroc(values, truth), groups))
        within = [bootstrap.auroc(values[rows], truth[rows])(np.ones(rows.sum())) for rows in mixed]
        owners = np.array([groups[rows][0] for rows in mixed])
        yield Finding("variants", name, "within a protein", bootstrap.mean(np.array(within), owners))


def labelled(context: StudyContext) -> Findings:
    taps = {"trunk code disruption": context.taps("single")[-1]}
    try:
        taps["language-model code disruption"] = context.taps("lm")[-1]
    except Lacking as lacking:
        yield lacking
    sequences = [protein.sequence for protein in context.proteins("variants")]
    chosen = {sequence: _some(sequence, context.inputs.variants["variants"][sequence]) for sequence in sequences}
    parts = []
    scorer = context.analyzer.scorer.info.model_dump_json()
    for sequence in context.each("Folding variants", sequences):
        changes = [variant.change for variant in chosen[sequence]]
        compute = partial(_score, context.analyzer, taps, sequence, changes)
        parts.append(context.kept(f"variants {scorer} {sequence} {changes}", compute))
    truth = np.array([variant.harmful for some in chosen.values() for variant in some])
    proteins = np.arange(len(chosen)).repeat([len(some) for some in chosen.values()])
    context.data = f"{len(truth):,} variants in {context.data}"
    scores = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    yield from ranked_variants(scores, truth, proteins, clusters(sequences)[proteins])


def _best_feature(code: sparse.csr_array, truth: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Each fold is scored by the feature, and the sign, that the other folds choose."""
    columns = code.tocsc()
    scores = np.zeros(len(truth))
    folds = split(apart, _FOLDS)
    for held in folds == np.arange(_FOLDS)[:, None]:
        if (merits := mean_auroc(columns, truth, np.where(held, -1, 0))) is not None:
            best = np.abs(merits - 0.5).argmax()
            scores[held] = np.sign(merits[best] - 0.5) * columns[:, [best]].toarray()[held, 0]
    return scores


def predicted_scans(code: sparse.csr_array, truth: np.ndarray, groups: np.ndarray) -> Findings:
    """`code` is the wild type's, at each substitution's position."""
    require_groups("prediction", groups, truth)
    for series, apart in (("plain split", np.arange(len(truth))), ("grouped by protein", groups)):
        predictions = {"best feature": _best_feature(code, truth, apart), "all features": probe([code], truth, apart)}
        for item, scores in predictions.items():
            yield Finding("scans", item, series, bootstrap.interval(bootstrap.auroc(scores, truth), groups))


def scans(context: StudyContext) -> Findings:
    tap = context.taps("single")[-1]
    cohort = context.cohort("scans")
    firsts = np.cumsum([0, *(len(protein.sequence) for protein in cohort.proteins)])
    found = [
        (first + variant.change.position - 1, variant.harmful)
        for first, protein in zip(firsts, cohort.proteins, strict=False)
        for variant in context.inputs.variants["scans"][protein.sequence]
    ]
    rows, truth = np.array(found)[bounded(np.arange(len(found)))].T
    context.data = f"{len(rows):,} substitutions in {context.data}"
    yield from predicted_scans(cohort.code(tap)[rows], truth > 0, cohort.groups()[rows])


PARTS = {labelled: ["variants"], scans: ["scans"]}

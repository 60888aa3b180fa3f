"""Rank labelled variants by the code and by likelihood; and see how much of a scan's predictability is leakage."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from scipy import sparse

from foldlens import bootstrap
from foldlens.analysis.analyzer import Analyzer
from foldlens.dictionaries.dictionary import Code
from foldlens.mutations.comparison import disruption
from foldlens.mutations.landscapes import log_likelihood_ratio
from foldlens.proteins.homology import clusters
from foldlens.proteins.substitutions import Substitution, mutate
from foldlens.sites.auroc import mean_auroc
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult
from foldlens.studies.inputs import LabelledVariant
from foldlens.studies.observations import Arrays, join_arrays, random_seeded_by
from foldlens.studies.probes import probe, require_groups, split, subsample_rows
from foldlens.taps import Tap

_VARIANTS_PER_CLASS = 5  # In each protein. They are few because each has to be folded.
_FOLDS = 3


def _sample_variants(sequence: str, variants: Sequence[LabelledVariant]) -> list[LabelledVariant]:
    shuffled = [variants[index] for index in random_seeded_by(sequence).permutation(len(variants))]
    harmful = [variant for variant in shuffled if variant.harmful]
    harmless = [variant for variant in shuffled if not variant.harmful]
    return harmful[:_VARIANTS_PER_CLASS] + harmless[:_VARIANTS_PER_CLASS]


def _score_variants(
    analyzer: Analyzer, taps: Mapping[str, Tap], sequence: str, changes: Sequence[Substitution]
) -> Arrays:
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


def labelled(context: StudyContext) -> PartResult:
    taps = {"trunk code disruption": context.taps("single")[-1]}
    proteins, description = context.select.from_input("variants")
    missing = []
    try:
        taps["language-model code disruption"] = context.taps("lm")[-1]
    except MissingData as no_dictionary:
        missing.append(no_dictionary)
    sequences = [protein.sequence for protein in proteins]
    given = context.inputs.variants["variants"]
    chosen = {sequence: _sample_variants(sequence, given[sequence]) for sequence in sequences}
    scorer = context.analyzer.scorer.info.model_dump_json()
    scores = []
    for sequence in context.with_progress("Folding variants", sequences):
        changes = [variant.change for variant in chosen[sequence]]
        compute = partial(_score_variants, context.analyzer, taps, sequence, changes)
        scores.append(context.cache.arrays(f"variants {scorer} {sequence} {changes}", compute))

    truth = np.array([variant.harmful for variants in chosen.values() for variant in variants])
    protein_indices = np.arange(len(chosen)).repeat([len(variants) for variants in chosen.values()])
    findings = ranked_variants(join_arrays(scores), truth, protein_indices, clusters(sequences)[protein_indices])
    return PartResult(f"{len(truth):,} variants in {description}", chain(missing, findings))


def _best_feature(code: sparse.csr_array, truth: np.ndarray, split_by: np.ndarray) -> np.ndarray:
    """Each fold is scored by the feature, and the sign, that the other folds choose."""
    columns = code.tocsc()
    scores = np.zeros(len(truth))
    folds = split(split_by, _FOLDS)
    for fold in range(_FOLDS):
        held = folds == fold
        if (aurocs := mean_auroc(columns, truth, np.where(held, -1, 0))) is not None:
            best = np.abs(aurocs - 0.5).argmax()
            scores[held] = np.sign(aurocs[best] - 0.5) * columns[:, [best]].toarray()[held, 0]
    return scores


def predicted_scans(code: sparse.csr_array, truth: np.ndarray, groups: np.ndarray) -> Findings:
    """`code` is the wild type's, at each substitution's position."""
    require_groups("prediction", groups, truth)
    for series, split_by in (("plain split", np.arange(len(truth))), ("grouped by protein", groups)):
        predictions = {
            "best feature": _best_feature(code, truth, split_by),
            "all features": probe([code], truth, split_by),
        }
        for item, scores in predictions.items():
            yield Finding("scans", item, series, bootstrap.interval(bootstrap.auroc(scores, truth), groups))


def scans(context: StudyContext) -> PartResult:
    tap = context.taps("single")[-1]
    proteins, description = context.select.from_input("scans")
    cohort = context.cohort(proteins)
    substitutions = [
        (first_row + variant.change.position - 1, variant.harmful)
        for first_row, protein in zip(cohort.first_rows(), proteins, strict=True)
        for variant in context.inputs.variants["scans"][protein.sequence]
    ]
    rows, truth = np.array(substitutions)[subsample_rows(np.arange(len(substitutions)))].T
    findings = predicted_scans(cohort.code(tap)[rows], truth > 0, cohort.groups()[rows])
    return PartResult(f"{len(rows):,} substitutions in {description}", findings)


PARTS = {labelled: ["variants"], scans: ["scans"]}

"""Give each protein the class of its nearest neighbour by pooled code: the trunk's, and the language model's."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from foldlens import bootstrap
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult
from foldlens.studies.probes import require_groups
from foldlens.taps import Tap


def pooled_descriptors(code: sparse.csr_array, lengths: Sequence[int]) -> dict[str, np.ndarray]:
    stops = np.cumsum(lengths)
    parts = [code[start:stop] for start, stop in zip(stops - lengths, stops, strict=True)]
    means = np.stack([part.mean(0) for part in parts])
    peaks = np.stack([part.max(0).toarray() for part in parts])
    centre = code.mean(0)
    scale = np.sqrt((code.power(2).mean(0) - centre**2).clip(1e-12))
    return {
        "mean and max": np.hstack([means, peaks]),
        "standardised": np.hstack([(means - centre) / scale, (peaks - centre) / scale]),
        "binary": peaks > 0,
    }


def retrieval_accuracy(cohort: Cohort, taps: tuple[Tap, Tap], classes: Sequence[Mapping[str, str]]) -> Findings:
    """`taps` are the trunk's and the language model's. `classes` has each protein's label at each level."""
    lengths = [len(protein.sequence) for protein in cohort.proteins]
    descriptors = [pooled_descriptors(cohort.code(tap), lengths) for tap in taps]
    for level, unrelated in product(sorted({level for labels in classes for level in labels}), (False, True)):
        rows = np.flatnonzero([level in labels for labels in classes])
        labels = np.array([classes[row][level] for row in rows.tolist()])
        groups = cohort.clusters[rows]
        figure = "unrelated" if unrelated else "gap"
        allowed = groups != groups[:, None] if unrelated else rows != rows[:, None]
        same = (labels == labels[:, None]) & allowed
        has_match = same.any(1)
        try:
            require_groups(level, groups[has_match])
        except MissingData as missing:
            yield missing
            continue
        for pooling in descriptors[0]:
            cosines = (np.where(allowed, cosine_similarity(one[pooling][rows]), -2) for one in descriptors)
            trunk, language = (labels[has_match] == labels[one[has_match].argmax(1)] for one in cosines)
            if unrelated:
                yield Finding(figure, level, f"trunk, {pooling}", bootstrap.mean(trunk, groups[has_match]))
                yield Finding(figure, level, f"language model, {pooling}", bootstrap.mean(language, groups[has_match]))
            else:
                yield Finding(figure, level, pooling, bootstrap.mean(1.0 * trunk - language, groups[has_match]))
        if unrelated:
            chance = bootstrap.mean(same[has_match].sum(1) / allowed[has_match].sum(1), groups[has_match])
            yield Finding(figure, level, "a random neighbour", chance)


def retrieval(context: StudyContext) -> PartResult:
    taps = (context.taps("single")[-1], context.taps("lm")[-1])
    proteins, description = context.select.from_input("classes")
    classes = [context.inputs.classes[protein.sequence] for protein in proteins]
    return PartResult(description, retrieval_accuracy(context.cohort(proteins), taps, classes))


PARTS = {retrieval: ["gap", "unrelated"]}

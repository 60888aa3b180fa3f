"""Single features as detectors of known sites, beside baselines; and the atlas's calls where no site is known."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain

import numpy as np

from foldlens import bootstrap
from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.landscapes import residue_entropy
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.detector_scores import SiteDetection
from foldlens.studies.findings import Finding, Findings, MissingData, PartResult
from foldlens.studies.observations import Arrays, join_arrays, random_seeded_by
from foldlens.studies.samples import POINT_SITES
from foldlens.taps import Tap

_CONFIDENT = 70
_MASKED_SITES = 8
_MASKED_OTHERS = 10


def _detections(cohort: Cohort, columns: list[int]) -> Iterator[SiteDetection | MissingData]:
    for column in columns:
        try:
            yield SiteDetection(cohort, SITE_TYPES[column])
        except MissingData as missing:
            yield missing


def best_features(cohort: Cohort, tap: Tap) -> Findings:
    code = cohort.code(tap)
    for task in _detections(cohort, list(range(len(SITE_TYPES)))):
        if isinstance(task, MissingData):
            yield task
            continue
        yield Finding("raw", task.name, "residue type alone", task.auroc(task.type_prior()))
        for series, within_type in (("chosen by raw AUROC", False), ("chosen within type", True)):
            scores = task.best_feature(code, within_type)
            yield Finding("raw", task.name, series, task.auroc(scores))
            yield Finding("within_type", task.name, series, task.auroc(scores, within_type=True))
            if not within_type:
                yield Finding("localisation", task.name, "IoU", task.overlap(scores))
                yield Finding("localisation", task.name, "share significant", task.significant(scores))


def features(context: StudyContext) -> PartResult:
    tap = context.taps("single")[-1]
    proteins, description = context.select.from_input("annotated")
    return PartResult(description, best_features(context.cohort(proteins), tap))


def _conservation(scorer: SequenceModel, sequence: str, sites: np.ndarray) -> Arrays:
    """Each residue costs a masked pass, so only a sample is scored, and the rest are NaN.

    The raw comparison uses some sites and some random residues. The one within type adds residues of the sites' types.
    """
    random = random_seeded_by(sequence)
    letters = np.array(list(sequence))
    sampled_sites = random.permutation(np.flatnonzero(sites))[:_MASKED_SITES]
    others = random.permutation(np.flatnonzero(~sites))
    raw_sample = np.append(sampled_sites, others[:_MASKED_OTHERS])
    same_type = [others[letters[others] == letter][:2] for letter in set(letters[sampled_sites])]
    scored = np.unique(np.concatenate([raw_sample, *same_type]))

    scores = np.full(len(sequence), np.nan)
    logits = scorer.masked_logits(sequence, (scored + 1).tolist())
    scores[scored] = -residue_entropy(logits, scorer.info.vocabulary).numpy()
    in_raw_sample = np.isin(np.arange(len(sequence)), raw_sample)
    return {"within type": scores, "raw": np.where(in_raw_sample, scores, np.nan)}


def _by_confidence(confident: np.ndarray) -> dict[str, np.ndarray]:
    return {f"confidence ≥ {_CONFIDENT}": confident, f"confidence < {_CONFIDENT}": ~confident}


def beside_baselines(cohort: Cohort, taps: Mapping[str, Tap], conservation: Arrays) -> Findings:
    central = np.concatenate([-np.linalg.norm(ca - ca.mean(0), axis=1) for ca in cohort.per_protein("ca")])
    confident = np.array([plddt.mean() >= _CONFIDENT for plddt in cohort.per_protein("plddt")])[
        cohort.protein_indices()
    ]
    for task in _detections(cohort, POINT_SITES):
        if isinstance(task, MissingData):
            yield task
            continue
        for comparison, within_type in (("raw", False), ("within type", True)):
            scores = {series: task.best_feature(cohort.code(tap), within_type) for series, tap in taps.items()}
            scores |= {"nearness to the centroid": central, "conservation": conservation[comparison]}
            for series, values in scores.items():
                yield Finding("panel", f"{task.name}, {comparison}", series, task.auroc(values, within_type))
            if not within_type:
                for side, rows in _by_confidence(confident).items():
                    estimate = task.auroc(np.where(rows, scores["trunk feature"], np.nan))
                    yield Finding("panel", f"{task.name}, raw", f"trunk feature, {side}", estimate)


def panel(context: StudyContext) -> PartResult:
    taps = {"trunk feature": context.taps("single")[-1]}
    proteins, description = context.select.from_input("panel")
    cohort = context.cohort(proteins)
    missing = []
    try:
        taps["language-model feature"] = context.taps("lm")[-1]
    except MissingData as no_dictionary:
        missing.append(no_dictionary)
    scorer = context.analyzer.scorer
    conservation = []
    for protein in context.with_progress("Masking", proteins):
        sites = np.asarray(protein.known.marks(len(protein.sequence))[:, POINT_SITES].any(1))
        key = f"conservation {scorer.info.model_dump_json()} {protein.sequence} {np.flatnonzero(sites).tolist()}"
        conservation.append(context.cache.arrays(key, partial(_conservation, scorer, protein.sequence, sites)))
    return PartResult(description, chain(missing, beside_baselines(cohort, taps, join_arrays(conservation))))


def checked_calls(cohort: Cohort) -> Findings:
    kinds = cohort["call_type"]
    passed = cohort["call_passed"]
    groups = cohort.groups("call_type")
    confident = cohort["call_plddt"] >= _CONFIDENT
    called = np.array([len(part) > 0 for part in cohort.per_protein("call_type")])
    yield Finding("calls", "proteins with any call", "", bootstrap.mean(called, cohort.clusters))
    sides = {"all calls": np.isfinite(passed), **_by_confidence(confident)}
    for kind in ("disulfide", "signal_peptide", "glycosylation"):
        name = kind.replace("_", " ")
        checked = (kinds == SITE_TYPES.index(kind)) & np.isfinite(passed)
        if not checked.any():
            yield MissingData(f"The atlas's detectors made no {name} call that has a check.")
            continue
        for series, side in sides.items():
            yield Finding("calls", name, series, bootstrap.mean(passed[checked & side], groups[checked & side]))
        if kind == "disulfide":
            paired = np.array([part.sum() for part in cohort.per_protein("paired")])
            cysteines = np.array([protein.sequence.count("C") for protein in cohort.proteins])
            yield Finding("calls", name, "every cysteine", bootstrap.ratio(paired, cysteines, cohort.clusters))


def calls(context: StudyContext) -> PartResult:
    if not any(detector.called for detector in context.atlas.sites.detectors.items):
        raise MissingData("The atlas calls no type of site.")
    proteins, description = context.select.from_input("unannotated")
    return PartResult(description, checked_calls(context.cohort(proteins)))


PARTS = {features: ["raw", "within_type", "localisation"], panel: ["panel"], calls: ["calls"]}

"""Single features as detectors of known sites, beside baselines; and the atlas's calls where no site is known."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from foldlens import bootstrap
from foldlens.models.sequence_model import SequenceModel
from foldlens.mutations.landscapes import residue_entropy
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.studies.cohort import Cohort
from foldlens.studies.context import StudyContext
from foldlens.studies.detector_scores import Detection
from foldlens.studies.findings import Finding, Findings, Lacking
from foldlens.studies.observations import Arrays, seeded
from foldlens.studies.samples import POINT_SITES
from foldlens.taps import Tap

_CONFIDENT = 70
_MASKED_SITES = 8
_MASKED_OTHERS = 10


def _detections(cohort: Cohort, columns: list[int]) -> Iterator[Detection | Lacking]:
    for column in columns:
        try:
            yield Detection(cohort, SITE_TYPES[column])
        except Lacking as lacking:
            yield lacking


def best_features(cohort: Cohort, tap: Tap) -> Findings:
    code = cohort.code(tap)
    for task in _detections(cohort, list(range(len(SITE_TYPES)))):
        if isinstance(task, Lacking):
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


def features(context: StudyContext) -> Findings:
    tap = context.taps("single")[-1]
    yield from best_features(context.cohort("annotated"), tap)


def _conservation(scorer: SequenceModel, sequence: str, sites: np.ndarray) -> Arrays:
    """A masked pass a residue is dear, so this scores some sites, others of their types, and an even draw."""
    random = seeded(sequence)
    letters = np.array(list(sequence))
    known, others = (random.permutation(np.flatnonzero(side)) for side in (sites, ~sites))
    even = np.append(known[:_MASKED_SITES], others[:_MASKED_OTHERS])
    alike = [others[letters[others] == letter][:2] for letter in set(letters[known[:_MASKED_SITES]])]
    scored = np.unique(np.concatenate([even, *alike]))
    scores = np.full(len(sequence), np.nan)
    logits = scorer.masked_logits(sequence, (scored + 1).tolist())
    scores[scored] = -residue_entropy(logits, scorer.info.vocabulary).numpy()
    return {"within type": scores, "raw": np.where(np.isin(np.arange(len(sequence)), even), scores, np.nan)}


def beside_baselines(cohort: Cohort, taps: Mapping[str, Tap], conservation: Arrays) -> Findings:
    central = np.concatenate([-np.linalg.norm(ca - ca.mean(0), axis=1) for ca in cohort.parts("ca")])
    confident = np.array([plddt.mean() >= _CONFIDENT for plddt in cohort.parts("plddt")])[cohort.owners()]
    for task in _detections(cohort, POINT_SITES):
        if isinstance(task, Lacking):
            yield task
            continue
        for how, within_type in (("raw", False), ("within type", True)):
            scores = {series: task.best_feature(cohort.code(tap), within_type) for series, tap in taps.items()}
            for series, values in (
                scores | {"nearness to the centroid": central, "conservation": conservation[how]}
            ).items():
                yield Finding("panel", f"{task.name}, {how}", series, task.auroc(values, within_type))
            if not within_type:
                for side, rows in (
                    (f"confidence ≥ {_CONFIDENT}", confident),
                    (f"confidence < {_CONFIDENT}", ~confident),
                ):
                    estimate = task.auroc(np.where(rows, scores["trunk feature"], np.nan))
                    yield Finding("panel", f"{task.name}, raw", f"trunk feature, {side}", estimate)


def panel(context: StudyContext) -> Findings:
    taps = {"trunk feature": context.taps("single")[-1]}
    cohort = context.cohort("panel")
    try:
        taps["language-model feature"] = context.taps("lm")[-1]
    except Lacking as lacking:
        yield lacking
    scorer = context.analyzer.scorer
    parts = []
    for protein in context.each("Masking", cohort.proteins):
        sites = np.asarray(protein.known.marks(len(protein.sequence))[:, POINT_SITES].any(1))
        name = f"conservation {scorer.info.model_dump_json()} {protein.sequence} {np.flatnonzero(sites).tolist()}"
        parts.append(context.kept(name, partial(_conservation, scorer, protein.sequence, sites)))
    yield from beside_baselines(cohort, taps, {how: np.concatenate([one[how] for one in parts]) for how in parts[0]})


def checked_calls(cohort: Cohort) -> Findings:
    kinds = cohort["call_type"]
    passed = cohort["call_passed"]
    groups = cohort.groups("call_type")
    confident = cohort["call_plddt"] >= _CONFIDENT
    called = np.array([len(part) > 0 for part in cohort.parts("call_type")])
    yield Finding("calls", "proteins with any call", "", bootstrap.mean(called, cohort.clusters))
    sides = {
        "all calls": np.isfinite(passed),
        f"confidence ≥ {_CONFIDENT}": confident,
        f"confidence < {_CONFIDENT}": ~confident,
    }
    for kind in ("disulfide", "signal_peptide", "glycosylation"):
        name = kind.replace("_", " ")
        checked = (kinds == SITE_TYPES.index(kind)) & np.isfinite(passed)
        if not checked.any():
            yield Lacking(f"The atlas's detectors made no {name} call that has a check.")
            continue
        for series, side in sides.items():
            yield Finding("calls", name, series, bootstrap.mean(passed[checked & side], groups[checked & side]))
        if kind == "disulfide":
            sequences = [protein.sequence for protein in cohort.proteins]
            paired = [part.sum() for part in cohort.parts("paired")]
            cysteines = [sequence.count("C") for sequence in sequences]
            yield Finding(
                "calls", name, "every cysteine", bootstrap.ratio(np.array(paired), np.array(cysteines), cohort.clusters)
            )


def calls(context: StudyContext) -> Findings:
    if not any(detector.called for detector in context.atlas.sites.detectors.items):
        raise Lacking("The atlas calls no type of site.")
    yield from checked_calls(context.cohort("unannotated"))


PARTS = {features: ["raw", "within_type", "localisation"], panel: ["panel"], calls: ["calls"]}

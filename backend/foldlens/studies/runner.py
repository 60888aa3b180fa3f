"""Run a study's parts, set the paper's figures beside their rows, and add the result to the atlas."""

import math
import tomllib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from foldlens.atlas.study_records import STUDIES, Figure, Reported, Row, Study
from foldlens.atlas.study_store import StudyStore, without_thin_rows
from foldlens.files import write_text
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.manifest import StudyName
from foldlens.studies.context import StudyContext
from foldlens.studies.findings import Finding, MissingData, PartResult
from foldlens.taps import Tap

FIGURES: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("figures.toml").read_text("utf-8"))


Part = Callable[[StudyContext], PartResult]


def parts_of(name: StudyName) -> dict[Part, list[str]]:
    """A study's parts, each with the names of the figures that it makes."""
    parts: dict[Part, list[str]] = import_module(f"foldlens.studies.{name}").PARTS
    return parts


def _papers_taps(context: StudyContext) -> dict[str, str]:
    """The paper's tap at the same depth as each of the atlas's, where it has one."""
    if context.atlas.model.architecture == "language":
        return {}
    ours = context.analyzer.encoder.model.default_taps
    theirs = [str(Tap(track, block)) for track in ("single", "pair") for block in (0, 12, 24, 36, 47)]
    return dict(zip(ours, [*theirs, "lm.36"], strict=True)) if len(ours) == len(theirs) + 1 else {}


def _reported(finding: Finding, paper: dict[str, Any], taps: dict[str, str]) -> Reported | None:
    """The paper's figure for the same row. `figures.toml` gives a value, a range, or a value and then its range."""
    subject, *qualifiers = str(finding.item).split(", ")
    if subject.startswith(("single.", "pair.", "lm.")):
        if subject not in taps:
            return None
        subject = taps[subject]
    item = ", ".join([subject, *qualifiers])
    match paper.get(f"{item}: {finding.series}" if finding.series else item):
        case float(value) | [value]:
            return Reported(value=value)
        case [low, high]:
            return Reported(low=low, high=high)
        case [value, low, high]:
            return Reported(value=value, low=low, high=high)
    return None


def _row(finding: Finding, reported: Reported | None) -> Row:
    rounded = {name: value and round(value, 5) for name, value in finding.estimate._asdict().items()}
    return Row(figure=finding.figure, item=str(finding.item), series=finding.series, **rounded, paper=reported)


def _run_part(part: Part, context: StudyContext) -> PartResult:
    """The part's result, with its findings computed. If it stopped for lack of data, the last of them says why."""
    try:
        result = part(context)
    except MissingData as missing:
        return PartResult(missing.description, [missing])
    findings: list[Finding | MissingData] = []
    try:
        for finding in result.findings:
            findings.append(finding)
    except MissingData as missing:
        findings.append(missing)
    return result._replace(findings=findings)


def _figure(context: StudyContext, study: StudyName, name: str, result: PartResult) -> tuple[Figure, list[Row]]:
    captions = dict(FIGURES[study][name])
    paper = captions.pop("paper", {})
    rows = []
    undefined = []
    for finding in result.findings:
        if not isinstance(finding, Finding) or finding.figure != name:
            continue
        if math.isfinite(finding.estimate.value):
            rows.append(_row(finding, _reported(finding, paper, _papers_taps(context))))
        else:
            undefined.append(f"{finding.item}, {finding.series}" if finding.series else str(finding.item))

    missing = list(dict.fromkeys(str(one) for one in result.findings if isinstance(one, MissingData)))
    if undefined:
        missing.append(f"No case was found for: {'; '.join(undefined)}.")
    if not rows and not missing:
        missing.append("The inputs held no case of it.")
    data = result.description if rows or result.uses_proteins else ""
    return Figure(name=name, **captions, data=data, missing=missing), rows


def run_study(context: StudyContext, name: StudyName) -> Study:
    figures = []
    rows = []
    for part, figure_names in parts_of(name).items():
        result = _run_part(part, context)
        for figure_name in figure_names:
            figure, figure_rows = _figure(context, name, figure_name, result)
            figures.append(figure)
            rows += figure_rows
    study = Study(name=name, title=STUDIES[name], model=context.atlas.model.name, figures=figures, rows=rows)
    return without_thin_rows(study)


def _merge_with_earlier(old: Study, new: Study) -> Study:
    """A figure that was given no data this time keeps what an earlier run found."""
    kept = {row.figure for row in old.rows} - {figure.name for figure in new.figures if figure.data}
    earlier = {figure.name: figure for figure in old.figures if figure.name in kept}
    figures = [earlier.get(figure.name, figure) for figure in new.figures]
    rows = []
    for figure in figures:
        source = old if figure.name in kept else new
        rows += [row for row in source.rows if row.figure == figure.name]
    return new.model_copy(update={"figures": figures, "rows": rows})


def add_study(folder: Path, study: Study) -> Study:
    """Returns the study as the atlas now has it."""
    with FileLock(folder / layout.LOCK):
        files = AtlasFolder(folder)
        manifest = files.manifest
        old = StudyStore(files).one(study.name)
        study = _merge_with_earlier(old, study)
        if study != old:
            number = manifest.studies.get(study.name, -1) + 1
            write_text(layout.study_file(folder, study.name, number), study.model_dump_json(indent=1) + "\n")
            manifest.model_copy(update={"studies": manifest.studies | {study.name: number}}).write(folder)
    return study

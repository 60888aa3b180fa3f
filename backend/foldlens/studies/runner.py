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
from foldlens.studies.findings import Finding, Findings, Lacking
from foldlens.taps import Tap

FIGURES: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("figures.toml").read_text("utf-8"))


def parts_of(name: StudyName) -> dict[Callable[[StudyContext], Findings], list[str]]:
    """Each with the figures that it makes."""
    parts: dict[Callable[[StudyContext], Findings], list[str]] = import_module(f"foldlens.studies.{name}").PARTS
    return parts


def _papers_taps(context: StudyContext) -> dict[str, str]:
    """The paper's tap at the same depth as each of the atlas's, where it has one."""
    if context.atlas.model.architecture == "language":
        return {}
    ours = context.analyzer.encoder.model.default_taps
    theirs = [str(Tap(track, block)) for track in ("single", "pair") for block in (0, 12, 24, 36, 47)]
    return dict(zip(ours, [*theirs, "lm.36"], strict=True)) if len(ours) == len(theirs) + 1 else {}


def _row(finding: Finding, paper: dict[str, Any], taps: dict[str, str]) -> Row:
    first, *rest = str(finding.item).split(", ")
    item = ", ".join([taps.get(first, "?" if first.startswith(("single.", "pair.", "lm.")) else first), *rest])
    given = paper.get(f"{item}: {finding.series}" if finding.series else item)
    numbers = [given] if isinstance(given, float) else given or []
    names = {0: (), 1: ("value",), 2: ("low", "high"), 3: ("value", "low", "high")}[len(numbers)]
    return Row(
        figure=finding.figure,
        item=str(finding.item),
        series=finding.series,
        **{name: value and round(value, 5) for name, value in finding.estimate._asdict().items()},
        paper=Reported.model_validate(dict(zip(names, numbers, strict=True))) if numbers else None,
    )


def run_study(context: StudyContext, name: StudyName) -> Study:
    figures = []
    rows = []
    for part, made in parts_of(name).items():
        context.data = ""
        context.drawn = False
        found: list[Finding | Lacking] = []
        try:
            for finding in part(context):
                found.append(finding)
        except Lacking as lacking:
            found.append(lacking)
        missing = list(dict.fromkeys(str(one) for one in found if isinstance(one, Lacking)))
        for figure in made:
            described = dict(FIGURES[name][figure])
            paper = described.pop("paper", {})
            own = [one for one in found if isinstance(one, Finding) and one.figure == figure]
            empty = [
                f"{one.item}{one.series and ', '}{one.series}" for one in own if not math.isfinite(one.estimate.value)
            ]
            own = [one for one in own if math.isfinite(one.estimate.value)]
            rows += [_row(one, paper, _papers_taps(context)) for one in own]
            lacks = missing + [f"No case was found for: {'; '.join(empty)}."] * bool(empty)
            lacks = lacks or ["The inputs held no case of it."] * (not own)
            data = context.data if own or context.drawn else ""
            figures.append(Figure(name=figure, **described, data=data, missing=lacks))
    study = Study(name=name, title=STUDIES[name], model=context.atlas.model.name, figures=figures, rows=rows)
    return without_thin_rows(study)


def _keeping(old: Study, new: Study) -> Study:
    """A figure that was given no data this time keeps what an earlier run found."""
    kept = {row.figure for row in old.rows} - {figure.name for figure in new.figures if figure.data}
    earlier = {figure.name: figure for figure in old.figures if figure.name in kept}
    figures = [earlier.get(figure.name, figure) for figure in new.figures]
    rows = [row for one in figures for row in (old if one.name in kept else new).rows if row.figure == one.name]
    return new.model_copy(update={"figures": figures, "rows": rows})


def add_study(folder: Path, study: Study) -> Study:
    """Returns the study as the atlas now has it."""
    with FileLock(folder / layout.LOCK):
        files = AtlasFolder(folder)
        manifest = files.manifest
        old = StudyStore(files).one(study.name)
        if (study := _keeping(old, study)) != old:
            number = manifest.studies.get(study.name, -1) + 1
            write_text(layout.study_file(folder, study.name, number), study.model_dump_json(indent=1) + "\n")
            manifest.model_copy(update={"studies": manifest.studies | {study.name: number}}).write(folder)
    return study

"""Read an atlas's studies."""

import re
from pathlib import Path

from foldlens.atlas import layout
from foldlens.atlas.manifest import Manifest
from foldlens.errors import Refusal
from foldlens.results.studies import FEWEST_GROUPS, STUDIES, Row, Study, StudyName


def _is_thin(row: Row) -> bool:
    return row.groups is not None and row.groups < FEWEST_GROUPS


def without_thin_rows(study: Study) -> Study:
    """A row of too few groups is taken out, and its figure says so."""
    figures = []
    for figure in study.figures:
        thin = [
            f"{row.item}{row.series and ', '}{row.series} has {row.groups}"
            for row in study.rows
            if row.figure == figure.name and _is_thin(row)
        ]
        reason = f"A result needs {FEWEST_GROUPS} homology clusters or other independent groups: {'; '.join(thin)}."
        figures.append(figure.model_copy(update={"missing": [*figure.missing, reason]}) if thin else figure)
    return study.model_copy(update={"figures": figures, "rows": [row for row in study.rows if not _is_thin(row)]})


def _with_confidence_named(study: Study) -> Study:
    """Studies stored by earlier versions call every model's confidence pLDDT, in the names of their series."""

    def renamed(text: str) -> str:
        return re.sub(r"pLDDT(?= [≥<])", "confidence", text)

    figures = [one.model_copy(update={"missing": list(map(renamed, one.missing))}) for one in study.figures]
    rows = [row.model_copy(update={"series": renamed(row.series)}) for row in study.rows]
    return study.model_copy(update={"figures": figures, "rows": rows})


def read_study(folder: Path, manifest: Manifest, name: StudyName) -> Study:
    if name not in manifest.studies:
        return Study(name=name, title=STUDIES[name], model=manifest.provenance.model.name, figures=[], rows=[])
    try:
        stored = Study.model_validate_json(layout.study_file(folder, name, manifest.studies[name]).read_bytes())
    except (OSError, ValueError) as error:
        raise Refusal(f"The study {name} of {folder} is damaged: {error}") from error
    return without_thin_rows(_with_confidence_named(stored))

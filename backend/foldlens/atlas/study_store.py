"""Read an atlas's studies."""

import re

from foldlens.atlas.study_records import FEWEST_GROUPS, STUDIES, Row, Study
from foldlens.errors import Refusal
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder
from foldlens.storage.manifest import StudyName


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


class StudyStore:
    def __init__(self, folder: AtlasFolder) -> None:
        self._folder = folder

    def one(self, name: StudyName) -> Study:
        """A study that has not been run has no figures."""
        folder = self._folder.path
        manifest = self._folder.manifest
        if name not in manifest.studies:
            return Study(name=name, title=STUDIES[name], model=manifest.provenance.model.name, figures=[], rows=[])
        try:
            stored = Study.model_validate_json(layout.study_file(folder, name, manifest.studies[name]).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The study {name} of {folder} is damaged: {error}") from error
        return without_thin_rows(_with_confidence_named(stored))

    def all(self) -> list[Study]:
        return [self.one(name) for name in STUDIES]

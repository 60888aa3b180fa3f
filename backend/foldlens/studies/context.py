"""What every study works with: the atlas, its model, the inputs, and folds that are made once and kept."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from filelock import FileLock
from rich.progress import Progress

from foldlens.analysis.analyzer import Analyzer
from foldlens.atlas.fitted_proteins import SHORTEST
from foldlens.files import write_arrays
from foldlens.proteins.homology import clusters
from foldlens.proteins.sequences import Protein, corpus_checksum
from foldlens.provenance import installed_version
from foldlens.studies.cohort import Cohort
from foldlens.studies.exclusion import FittedProteins
from foldlens.studies.findings import Lacking
from foldlens.studies.inputs import Inputs, Role
from foldlens.studies.observations import Arrays, observe, seeded
from foldlens.studies.samples import sample_proteins
from foldlens.taps import Tap, Track

Item = TypeVar("Item")

_NEEDS: dict[Role, str] = {
    "structures": "--structures: experimental structures",
    "annotated": "--annotated: a UniProt export with its sites",
    "unannotated": "--annotated: a UniProt export in which some entries have no site",
    "panel": "--panel: proteins with known sites, such as M-CSA's enzymes",
    "variants": "--variants: a table of pathogenic and benign variants",
    "scans": "--scans: tables of mutational scans",
    "classes": "--classes: a table of EC, CATH or SCOP codes",
}
_WITH_A_FOLD = 40


def _column(paths: Sequence[Path], name: str) -> Iterator[np.ndarray]:
    for path in paths:
        with np.load(path) as stored:
            yield stored[name]


class Draw(NamedTuple):
    proteins: list[Protein]
    fitted: int
    """How many more were drawn, and left out as fitted proteins or their homologues."""


class StudyContext:
    def __init__(
        self,
        analyzer: Analyzer,
        inputs: Inputs,
        fitted: FittedProteins | None,
        cache: Path,
        progress: Progress,
        most: int = 500,
        longest: int = 400,
    ) -> None:
        """Up to `most` proteins are taken from each input, of up to `longest` residues, less the `fitted`."""
        self.analyzer = analyzer
        atlas = analyzer.atlas
        self._fitted = fitted
        self.atlas = atlas
        self.inputs = inputs
        self._cache = cache
        self._progress = progress
        self._most = most
        self._longest = min(longest, atlas.model.max_length)
        self.sizes = {Tap.parse(name): info.features for name, info in atlas.manifest.dictionaries.items()}
        self.data = ""
        """Describes the proteins that were last asked for."""
        self.drawn = False
        """Whether those were given, even if all were then left out."""
        self._chosen: dict[Role, Draw] = {}
        self._cohorts: dict[tuple[int, ...], Cohort] = {}
        for role, proteins in inputs.proteins.items():
            # A bare sequence that another input has too can share that one's fold.
            known = {one.sequence: one for some in self._chosen.values() for one in some.proteins}
            draw = self._draw(proteins)
            if role in ("variants", "scans", "classes"):
                draw = draw._replace(proteins=[known.get(one.sequence, one) for one in draw.proteins])
            self._chosen[role] = draw

    def _draw(self, proteins: Sequence[Protein]) -> Draw:
        usable = [protein for protein in proteins if SHORTEST <= len(protein.sequence) <= self._longest]
        in_turn = sample_proteins(usable, len(usable), seeded("proteins"))
        if self._fitted is None:
            return Draw(in_turn[: self._most], 0)
        return Draw(*self._fitted.first_unrelated(in_turn, self._most))

    @cached_property
    def _own(self) -> Draw:
        return self._draw([Protein(*row) for row in self.atlas.proteins.sequences()])

    def taps(self, track: Track) -> list[Tap]:
        if not (found := sorted(tap for tap in self.sizes if tap.track == track)):
            raise Lacking(f"The atlas has no {track} dictionary.")
        return found

    def each(self, title: str, items: Sequence[Item]) -> Iterator[Item]:
        task = self._progress.add_task(title, total=len(items))
        for item in items:
            yield item
            self._progress.advance(task)
        self._progress.remove_task(task)

    @cached_property
    def _folder(self) -> Path:
        made_by = self.analyzer.encoder.provenance.model_dump_json() + self.atlas.sites.detectors.model_dump_json()
        return self._cache / f"{installed_version()}-{hashlib.sha256(made_by.encode()).hexdigest()[:16]}"

    def _keep(self, name: str, compute: Callable[[], Arrays]) -> Path:
        path = self._folder / f"{hashlib.sha256(name.encode()).hexdigest()[:32]}.npz"
        if not path.exists():
            with FileLock(path.with_suffix(".lock")):  # Studies may run side by side.
                if not path.exists():
                    write_arrays(path, compute())
        return path

    def kept(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """`name` must hold all that the result depends on, beyond the model and the dictionaries."""
        with np.load(self._keep(name, compute)) as stored:
            return dict(stored)

    def _left_out(self, fitted: int, rows: Sequence[str]) -> str:
        if self._fitted is None:
            counts = list(rows)
            cautions = ["Proteins that the dictionaries were fitted on were not left out"]
        else:
            counts = [*rows, f"{fitted:,} protein(s) that the dictionaries were fitted on, or homologues of those"]
            cautions = [f"Not checked against {what}" for what in self._fitted.unchecked]
        return ". ".join([f"Left out: {'; '.join(counts)}", *cautions] if counts else cautions)

    def _describe(self, draw: Draw, source: str, role: Role) -> list[Protein]:
        """Sets `data`. `role` is the input to ask for if there is no protein."""
        self.drawn = bool(draw.proteins or draw.fitted)
        if not draw.proteins and draw.fitted:
            self.data = f"no protein, from {source}. {self._left_out(draw.fitted, [])}"
            raise Lacking(
                f"Every protein was fitted on, or is a homologue of one that was. It needs others, in {_NEEDS[role]}."
            )
        if not draw.proteins:
            raise Lacking(f"It needs {_NEEDS[role]}, of {SHORTEST} to {self._longest} residues.")
        lengths = [len(protein.sequence) for protein in draw.proteins]
        self.data = (
            f"{len(lengths):,} proteins of {min(lengths)} to {max(lengths)} residues, from {source}. "
            f"{self._left_out(draw.fitted, self.inputs.left_out.get(role, []))}"
        )
        return draw.proteins

    def proteins(self, role: Role) -> list[Protein]:
        return self._describe(self._chosen.get(role, Draw([], 0)), ", ".join(self.inputs.files.get(role, [])), role)

    def any_proteins(self, shortest: int | None = None) -> list[Protein]:
        """For what needs no labels: those given, or else the atlas's own. The `shortest` are unrelated."""
        given = {role: draw for role, draw in self._chosen.items() if draw.proteins or draw.fitted}
        roles: list[Role] = [role for role in ("structures", "annotated") if role in given]
        source = ", ".join(name for role in roles for name in self.inputs.files[role]) or "the atlas's own corpus"
        draws = [given[role] for role in roles] or [self._own]
        proteins = [protein for draw in draws for protein in draw.proteins]
        if shortest and proteins:
            # Those with a structure lead, since a peptide that has none may have no fold to speak of.
            proteins = sorted(
                proteins, key=lambda one: (len(one.sequence) < _WITH_A_FOLD, not one.structure, len(one.sequence))
            )[: 3 * shortest]
            firsts = np.unique(clusters([protein.sequence for protein in proteins]), return_index=True)[1]
            proteins = [proteins[index] for index in sorted(firsts)[:shortest]]
        return self._describe(Draw(proteins, sum(draw.fitted for draw in draws)), source, "structures")

    def observed(self, proteins: list[Protein]) -> Cohort:
        if (key := tuple(map(id, proteins))) not in self._cohorts:
            paths = [
                self._keep(
                    corpus_checksum([protein]), partial(observe, self.analyzer.encoder, self.analyzer.caller, protein)
                )
                for protein in self.each("Folding", proteins)
            ]
            related = clusters([protein.sequence for protein in proteins])
            self._cohorts[key] = Cohort(proteins, related, partial(_column, paths), self.sizes)
        return self._cohorts[key]

    def cohort(self, role: Role) -> Cohort:
        return self.observed(self.proteins(role))

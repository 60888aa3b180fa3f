"""Choose the proteins that a study runs on, and describe the choice for its figures."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from foldlens.atlas.atlas import Atlas
from foldlens.atlas.fitted_proteins import SHORTEST
from foldlens.proteins.homology import first_of_each_cluster
from foldlens.proteins.sequences import Protein
from foldlens.studies.exclusion import FittedProteins
from foldlens.studies.findings import MissingData
from foldlens.studies.inputs import Inputs, Role
from foldlens.studies.observations import random_seeded_by
from foldlens.studies.samples import sample_proteins

_OPTION_FOR: dict[Role, str] = {
    "structures": "--structures: experimental structures",
    "annotated": "--annotated: a UniProt export with its sites",
    "unannotated": "--annotated: a UniProt export in which some entries have no site",
    "panel": "--panel: proteins with known sites, such as M-CSA's enzymes",
    "variants": "--variants: a table of pathogenic and benign variants",
    "scans": "--scans: tables of mutational scans",
    "classes": "--classes: a table of EC, CATH or SCOP codes",
}
_SHORTEST_WITH_A_FOLD = 40
_CANDIDATES_PER_PROTEIN = 3


class Selection(NamedTuple):
    proteins: list[Protein]
    description: str
    """How many they are, where they came from and what was left out."""


class _Sample(NamedTuple):
    proteins: list[Protein]
    excluded: int
    """How many more were sampled, and left out as fitted proteins or their homologues."""

    @property
    def was_given(self) -> bool:
        return bool(self.proteins or self.excluded)


def _short_and_unrelated(proteins: Sequence[Protein], count: int) -> list[Protein]:
    def preference(protein: Protein) -> tuple[bool, bool, int]:
        # A short peptide may have no fold to speak of, and a protein with a structure is known to have one.
        length = len(protein.sequence)
        return length < _SHORTEST_WITH_A_FOLD, not protein.structure, length

    candidates = sorted(proteins, key=preference)[: _CANDIDATES_PER_PROTEIN * count]
    unrelated = first_of_each_cluster([protein.sequence for protein in candidates])
    return [candidates[index] for index in unrelated[:count]]


class ProteinSelector:
    def __init__(
        self, atlas: Atlas, inputs: Inputs, fitted: FittedProteins | None, max_proteins: int, max_length: int
    ) -> None:
        """Takes up to `max_proteins` from each input, and leaves out the `fitted` proteins and their homologues."""
        self._atlas = atlas
        self._inputs = inputs
        self._fitted = fitted
        self._max_proteins = max_proteins
        self._max_length = min(max_length, atlas.model.max_length)
        self._samples: dict[Role, _Sample] = {}
        for role, proteins in inputs.proteins.items():
            sample = self._sample(proteins)
            if role in ("variants", "scans", "classes"):
                # These tables give bare sequences. One that another input has too can share that protein's fold.
                earlier = {one.sequence: one for other in self._samples.values() for one in other.proteins}
                sample = sample._replace(proteins=[earlier.get(one.sequence, one) for one in sample.proteins])
            self._samples[role] = sample

    def _sample(self, proteins: Sequence[Protein]) -> _Sample:
        usable = [protein for protein in proteins if SHORTEST <= len(protein.sequence) <= self._max_length]
        ordered = sample_proteins(usable, len(usable), random_seeded_by("proteins"))
        if self._fitted is None:
            return _Sample(ordered[: self._max_proteins], 0)
        return _Sample(*self._fitted.first_unrelated(ordered, self._max_proteins))

    @cached_property
    def _atlas_sample(self) -> _Sample:
        return self._sample([Protein(*row) for row in self._atlas.proteins.sequences()])

    def _describe_left_out(self, excluded: int, row_counts: Sequence[str]) -> str:
        counts = list(row_counts)
        if self._fitted is None:
            cautions = ["Proteins that the dictionaries were fitted on were not left out"]
        else:
            counts.append(f"{excluded:,} protein(s) that the dictionaries were fitted on, or homologues of those")
            cautions = [f"Not checked against {what}" for what in self._fitted.unchecked]
        sentences = [f"Left out: {'; '.join(counts)}"] if counts else []
        return ". ".join(sentences + cautions)

    def _selection(self, sample: _Sample, source: str, role: Role) -> Selection:
        """`role` is the input to ask for if the sample is empty."""
        option = _OPTION_FOR[role]
        if not sample.was_given:
            raise MissingData(f"It needs {option}, of {SHORTEST} to {self._max_length} residues.")
        if not sample.proteins:
            raise MissingData(
                f"Every protein was fitted on, or is a homologue of one that was. It needs others, in {option}.",
                description=f"no protein, from {source}. {self._describe_left_out(sample.excluded, [])}",
            )
        lengths = [len(protein.sequence) for protein in sample.proteins]
        left_out = self._describe_left_out(sample.excluded, self._inputs.left_out.get(role, []))
        description = f"{len(lengths):,} proteins of {min(lengths)} to {max(lengths)} residues, from {source}."
        return Selection(sample.proteins, f"{description} {left_out}")

    def from_input(self, role: Role) -> Selection:
        sample = self._samples.get(role, _Sample([], 0))
        return self._selection(sample, ", ".join(self._inputs.files.get(role, [])), role)

    def from_any_input(self, count: int | None = None) -> Selection:
        """For a part that needs no labels: the proteins given, or else the atlas's own.

        With a `count`, it takes that many of the shortest, no two of them related.
        """
        wanted: tuple[Role, ...] = ("structures", "annotated")
        roles = [role for role in wanted if role in self._samples and self._samples[role].was_given]
        source = ", ".join(name for role in roles for name in self._inputs.files[role]) or "the atlas's own corpus"
        samples = [self._samples[role] for role in roles] or [self._atlas_sample]
        proteins = [protein for sample in samples for protein in sample.proteins]
        if count:
            proteins = _short_and_unrelated(proteins, count)
        excluded = sum(sample.excluded for sample in samples)
        return self._selection(_Sample(proteins, excluded), source, "structures")

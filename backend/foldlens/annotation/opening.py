"""The atlas that Python users hold: it browses at once, and loads its model when first asked to annotate."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from foldlens.atlas import requests
from foldlens.atlas.reader import Atlas
from foldlens.proteins.paths import read_input
from foldlens.proteins.reading import Reading
from foldlens.proteins.sequences import Protein
from foldlens.proteins.variants import parse_variant
from foldlens.results.annotation import Annotation, Inspection
from foldlens.results.circuit import Change, EdgeTest, Explanation
from foldlens.results.labels import Edit
from foldlens.results.mutations import MAX_LENGTH, Mutations, Variants
from foldlens.settings import Settings

if TYPE_CHECKING:
    from foldlens.annotation.annotator import Annotator
    from foldlens.catalog.edits import Edits
    from foldlens.models.sequence_model import SequenceModel

Given = Protein | str | Path
"""One of the atlas's proteins by id, or any input of `annotate`."""
Progress = Callable[[float], None]


def _ignore(_: float) -> None:
    pass


class OpenAtlas(Atlas):
    def __init__(
        self, folder: str | Path | None, model: str | None, scorer: str | None, precision: str, device: str
    ) -> None:
        super().__init__(folder)
        self._loading = model, precision, device
        self._scorer = scorer or self.manifest.scorer
        self._settings = Settings()
        self.edits = lambda: self._read_edits.current() if self._settings.has_catalog else {}

    @cached_property
    def _read_edits(self) -> "Edits":
        from foldlens.catalog.database import read_catalog  # Those who have no catalog should not wait for SQLAlchemy.
        from foldlens.catalog.edits import Edits

        return Edits(read_catalog(self._settings), self)

    @cached_property
    def _edits(self) -> "Edits":
        from foldlens.catalog.database import open_catalog
        from foldlens.catalog.edits import Edits

        return Edits(open_catalog(self._settings), self)

    def edit_label(self, feature: str, label: str | None, author: str = "") -> None:
        """Record a label in the catalog. With None, the feature goes back to the atlas's own."""
        self._edits.add(feature, label, author)

    def label_history(self, feature: str) -> list[Edit]:
        return self._edits.history(feature)

    @cached_property
    def annotator(self) -> "Annotator":
        from foldlens.annotation.annotator import Annotator  # Browsing should not wait for torch.

        return Annotator(self, *self._loading)

    def forget(self) -> None:
        """Drop the last protein's fold, which is otherwise kept for the next question about it."""
        if "annotator" in vars(self):
            self.annotator.forget()

    @cached_property
    def scorer(self) -> "SequenceModel":
        from foldlens.models.sequence_model import SequenceModel

        return SequenceModel(self._scorer, precision=self._loading[1], device=self._loading[2])

    def read(self, given: str | Path, *, chain: str | None = None, force_protein: bool = False) -> Reading:
        """The proteins of an input that this atlas's model can fold."""
        reading = read_input(given, chain=chain, force_protein=force_protein)
        return reading.within(self.model.name, self.model.max_length).required()

    def annotate(self, given: str | Path, *, chain: str | None = None, force_protein: bool = False) -> Annotation:
        """Annotate a file, a UniProt accession, a PDB id, a sequence, or a file's contents given as text."""
        reading = self.read(given, chain=chain, force_protein=force_protein)
        return self.annotator.annotate(reading)

    def _sequences(self, given: Given, chain: str | None = None, force_protein: bool = False) -> Reading:
        if isinstance(given, str) and not chain and not os.path.exists(given) and self.has_protein(given):
            given = requests.indexed_protein(self, given)
        if isinstance(given, Protein):
            return Reading([given])
        return read_input(given, chain=chain, force_protein=force_protein, structures=False)

    def _one(self, given: Given, chain: str | None = None, force_protein: bool = False) -> Protein:
        return self._sequences(given, chain, force_protein).only(self.model.name, self.model.max_length)

    def mutations(
        self, given: Given, *, chain: str | None = None, force_protein: bool = False, on_progress: Progress = _ignore
    ) -> Mutations:
        """Score every substitution. It takes one pass of the language model for each residue."""
        reading = self._sequences(given, chain, force_protein).within(self._scorer, MAX_LENGTH).required()
        from foldlens.annotation.mutations import score_mutations

        return score_mutations(self.scorer, reading, on_progress)

    def variants(
        self,
        given: Given,
        variants: str | Sequence[str],
        *,
        chain: str | None = None,
        force_protein: bool = False,
        on_progress: Progress = _ignore,
    ) -> Variants:
        """Fold each variant, such as `G12D`, and compare it with the wild type."""
        protein = self._one(given, chain, force_protein)
        changes = [
            parse_variant(one, protein.sequence) for one in ([variants] if isinstance(variants, str) else variants)
        ]
        from foldlens.annotation.mutations import compare_variants

        return compare_variants(self.annotator, self.scorer, protein, changes, on_progress)

    def inspect(
        self, protein: Given, features: Sequence[str] = (), site: requests.Place | None = None, *, depth: bool = False
    ) -> Inspection:
        """On one protein: all the sites of some features, all that fires at a site, or each block's contacts."""
        from foldlens.annotation.inspecting import inspect

        requests.check_inspection(self, features, site, chosen := self._one(protein))
        return inspect(self.annotator, chosen, features, site, depth)

    def explain(self, protein: Given, feature: str, site: requests.Place | None = None) -> Explanation:
        """Attribute a feature on one protein, at all its sites or at one, to the features before it."""
        from foldlens.annotation.experiments import explain

        return explain(self.annotator, self._one(protein), feature, site)

    def ablate(self, source: str, target: str, *proteins: Given) -> EdgeTest:
        """Test an edge against its controls, by default on up to three of the atlas's proteins."""
        from foldlens.annotation.experiments import ablate_edge

        requests.check_edge(self, source, target)
        chosen = list(map(self._one, proteins)) or requests.proteins_for_edge(self, source, target)
        return ablate_edge(self.annotator, chosen, source, target)

    def steer(self, protein: Given, scalings: Mapping[str, float] | Sequence[requests.Scaling]) -> Change:
        """Scale features and finish the fold. A `Scaling` can name the sites to scale at."""
        from foldlens.annotation.experiments import steer

        if isinstance(scalings, Mapping):
            scalings = [requests.Scaling(feature=feature, scale=scale) for feature, scale in scalings.items()]
        requests.check_scalings(self, scalings, chosen := self._one(protein))
        return steer(self.annotator, chosen, scalings)


def open_atlas(
    folder: str | Path | None = None,
    *,
    model: str | None = None,
    scorer: str | None = None,
    precision: str = "auto",
    device: str = "auto",
) -> OpenAtlas:
    """Open an atlas, by default the bundled one.

    `model` says where its weights are, if they have moved. `scorer` is the language model that scores mutations.
    """
    return OpenAtlas(folder, model, scorer, precision, device)

"""A folded protein, and the same with its features."""

from pathlib import Path

from foldlens.files import write_text
from foldlens.results.features import Activations
from foldlens.results.provenance import Provenance, Record
from foldlens.results.sites import Coverage, Site
from foldlens.results.taps import Track


class FoldedProtein(Record):
    id: str
    name: str
    sequence: str
    plddt: list[float]
    """From 0 to 100. The model's `confidence` says what it measures."""
    ca: list[list[float]]
    """x, y and z of each Cα, in Å."""
    mmcif: str
    contacts: Activations
    """Pairs with i < j whose Cβ atoms are within 8 Å with a probability over 0.2, and that probability."""
    notes: list[str]


class RankedFeature(Record):
    id: str
    tap: str
    track: Track
    label: str
    label_origin: str | None
    label_score: float | None
    max: float
    prevalence: float
    """The share of this protein's residues, or pairs, where it fires."""
    atlas_max: float | None
    """Its strongest activation in the atlas; null if it fires nowhere there."""
    activations: Activations


class AnnotatedProtein(FoldedProtein):
    features: list[RankedFeature]
    """For each tap, the ten strongest features and the ten most prevalent, in order of strength."""
    sites: list[Site]


class Annotation(Record):
    provenance: Provenance
    detectors: list[Coverage]
    """Which types of site were looked for, and how well they are found."""
    proteins: list[AnnotatedProtein]
    refused: list[str]
    """Records that were not annotated, each with its cause."""

    def save(self, folder: Path) -> None:
        """Write `annotation.json`, and one mmCIF file a protein."""
        for protein in self.proteins:
            write_text(folder / f"{protein.id}.cif", protein.mmcif)
        write_text(folder / "annotation.json", self.model_dump_json())

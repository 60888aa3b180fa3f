"""Fold proteins as an atlas's own were folded, and rank the features that fire on them."""

from collections.abc import Callable, Mapping
from typing import Any

from foldlens.annotation.batch import one_by_one
from foldlens.annotation.comparing import Encoded
from foldlens.annotation.folded import folded_protein
from foldlens.annotation.given import given_structure, numbering
from foldlens.annotation.ranking import pooled, rank, ranked_sites
from foldlens.annotation.sites import SiteCaller
from foldlens.atlas.layout import dictionary_folder
from foldlens.atlas.neighbours import pooling_tap
from foldlens.atlas.reader import Atlas
from foldlens.dictionaries.firing import Firing
from foldlens.dictionaries.saelens import load_dictionary
from foldlens.models.loading import shared_model
from foldlens.models.trunk import Splice
from foldlens.proteins.reading import Reading
from foldlens.proteins.sequences import Protein
from foldlens.results.annotation import AnnotatedProtein, Annotation, RankedFeature
from foldlens.results.labels import UNEXPLAINED
from foldlens.results.provenance import installed_version
from foldlens.results.taps import TRUNK_TRACKS, Tap


class Annotator:
    """An atlas with its model and dictionaries loaded."""

    def __init__(self, atlas: Atlas, model: str | None = None, precision: str = "auto", device: str = "auto") -> None:
        """`model` says where the atlas's weights are now, if they have moved. Any other weights are refused."""
        self.atlas = atlas
        built = atlas.manifest.provenance
        folders = {tap: dictionary_folder(atlas.folder, tap) for tap in map(Tap.parse, atlas.manifest.dictionaries)}
        loaded = {tap: load_dictionary(folder) for tap, folder in folders.items()}
        atlas.check_dictionaries()
        self.caller = SiteCaller(atlas)
        self.model = shared_model(model or built.model.source, built.model.revision, precision, device)
        self.dictionaries = {tap: dictionary.to(self.model.device) for tap, dictionary in loaded.items()}
        self._last: Encoded | None = None
        self.provenance = built.model_copy(
            update={"foldlens": installed_version(), "model": self.model.info, "precision": self.model.precision}
        )

    def encode(self, protein: Protein, splices: Mapping[str, Splice] | None = None) -> Encoded:
        """The fold holds both trunk tracks at each tapped block, as resuming from there needs.

        The last plain fold is kept, since the next question is nearly always about the same protein.
        """
        if self._last and not splices and self._last.fold.sequence == protein.sequence:
            return self._last._replace(protein=protein)
        if not splices:
            self.forget()  # Its memory is freed before the next is taken.
        taps = self.dictionaries
        both = {Tap(track, tap.block) for tap in taps if tap.track != "lm" for track in TRUNK_TRACKS}
        fold = self.model.fold(protein.sequence, self.provenance.recycles, map(str, both.union(taps)), splices)
        encoded = Encoded(protein, fold, {tap: taps[tap].encode(fold.states[str(tap)]) for tap in taps})
        if not splices:
            self._last = encoded
        return encoded

    def forget(self) -> None:
        """Drop the kept fold."""
        self._last = None

    def annotate_one(self, protein: Protein) -> Annotation:
        _, fold, codes = self.encode(protein)
        firings = {tap: Firing(code, self.dictionaries[tap].features) for tap, code in codes.items()}
        # Each dictionary is ranked alone: activations are in its own state's units, which differ from tap to tap.
        rankings = {tap: rank(tap, firing) for tap, firing in firings.items()}
        sites = self.caller.sites(fold, codes, protein.structure)
        annotated = AnnotatedProtein(
            **dict(folded_protein(protein.noted(*self.caller.notes), fold)),
            features=self.describe([row for tap in firings for row in ranked_sites(tap, firings[tap], rankings[tap])]),
            rankings=list(rankings.values()),
            sites=sites,
            numbering=numbering(protein.structure) if protein.structure else None,
            structure=given_structure(protein.structure, fold) if protein.structure else None,
            similar=self.atlas.similar(pooled(firings[pooling_tap(firings)])),
        )
        return Annotation(provenance=self.provenance, detectors=self.caller.coverage, proteins=[annotated], refused=[])

    def annotate(self, reading: Reading, on_progress: Callable[[float], None] = lambda _: None) -> Annotation:
        reading = reading.within(self.model.info.name, self.model.info.max_length).required()
        results = list(one_by_one(reading, self.annotate_one, on_progress))
        proteins = [result.proteins[0] for result in results]
        return results[0].model_copy(update={"proteins": proteins, "refused": reading.refused})

    def describe(self, found: list[dict[str, Any]]) -> list[RankedFeature]:
        """Add what the atlas knows of each feature."""
        known = self.atlas.features_by_id([row["id"] for row in found])
        return [
            RankedFeature(
                **row,
                label=feature.label,
                label_origin=feature.label_origin,
                label_score=feature.label_score,
                atlas_max=feature.max,
            )
            if (feature := known.get(row["id"]))
            else RankedFeature(**row, label=UNEXPLAINED, label_origin=None, label_score=None, atlas_max=None)
            for row in found
        ]

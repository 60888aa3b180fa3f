"""Fold proteins as an atlas's own were folded, and rank the features that fire on them."""

from collections.abc import Callable, Collection, Mapping

from foldlens.annotation.batch import one_by_one
from foldlens.annotation.comparing import Encoded
from foldlens.annotation.folded import folded_protein
from foldlens.annotation.given import given_structure, numbering
from foldlens.annotation.ranking import pooled, rank, ranked_sites
from foldlens.annotation.sites import SiteCaller
from foldlens.atlas.layout import DICTIONARY_WEIGHTS, dictionary_folder
from foldlens.atlas.neighbours import pooling_tap
from foldlens.atlas.reader import Atlas
from foldlens.dictionaries.firing import Firing
from foldlens.dictionaries.saelens import load_dictionary
from foldlens.errors import Refusal
from foldlens.files import checksum
from foldlens.models.loading import load_model
from foldlens.models.trunk import Splice
from foldlens.proteins.reading import Reading
from foldlens.proteins.sequences import Protein
from foldlens.results.annotation import AnnotatedProtein, Annotation, RankedFeature, Ranking, Recorded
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
        for tap, folder in folders.items():
            if checksum(folder / DICTIONARY_WEIGHTS) != built.dictionaries.get(str(tap)):
                raise Refusal(f"The dictionary in {folder} is not the one that the atlas was built with.")
        self.caller = SiteCaller(atlas)
        self.model = load_model(
            model or built.model.source, precision=precision, device=device, revision=built.model.revision
        )
        self.dictionaries = {tap: dictionary.to(self.model.device) for tap, dictionary in loaded.items()}
        self.provenance = built.model_copy(
            update={"foldlens": installed_version(), "model": self.model.info, "precision": self.model.precision}
        )

    def encode(
        self, protein: Protein, taps: Collection[Tap] | None = None, splices: Mapping[str, Splice] | None = None
    ) -> Encoded:
        """The fold holds both trunk tracks at each block that is asked for, as resuming from there needs."""
        taps = self.dictionaries if taps is None else taps
        both = {Tap(track, tap.block) for tap in taps if tap.track != "lm" for track in TRUNK_TRACKS}
        fold = self.model.fold(protein.sequence, self.provenance.recycles, map(str, both.union(taps)), splices)
        return Encoded(protein, fold, {tap: self.dictionaries[tap].encode(fold.states[str(tap)]) for tap in taps})

    def annotate_one(self, protein: Protein) -> Annotation:
        _, fold, codes = self.encode(protein)
        firings = {tap: Firing(code, self.dictionaries[tap].features) for tap, code in codes.items()}
        rankings = {tap: rank(tap, firing) for tap, firing in firings.items()}
        sites = self.caller.sites(fold, codes)
        annotated = AnnotatedProtein(
            **dict(folded_protein(protein.noted(*self.caller.notes(sites)), fold)),
            features=self._describe(firings, rankings),
            rankings=list(rankings.values()),
            sites=sites,
            known_sites=[Recorded(**site._asdict()) for site in protein.known.sites],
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

    def _describe(self, firings: Mapping[Tap, Firing], rankings: Mapping[Tap, Ranking]) -> list[RankedFeature]:
        """Each dictionary is ranked alone: activations are in its own state's units, which differ from tap to tap."""
        found = [row for tap, firing in firings.items() for row in ranked_sites(tap, firing, rankings[tap])]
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

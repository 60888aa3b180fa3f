"""An atlas's detectors and heads, and which of them makes each type of call."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from foldlens.errors import Refusal
from foldlens.files import checksum
from foldlens.proteins.known_regions import REGION_TYPES, RegionType
from foldlens.proteins.known_sites import SiteType
from foldlens.sites.head_records import Heads, RegionDetector, SiteDetector
from foldlens.sites.records import Coverage, Detector, Detectors, Rule
from foldlens.storage import layout
from foldlens.storage.folder import AtlasFolder


def _head_coverage(kind: SiteType | RegionType, detectors: Sequence[SiteDetector | RegionDetector]) -> Coverage:
    """A type has a detector for each of its ligands or sources. Its figures are of those that are called."""
    called = [one for one in detectors if one.called]
    if not called:
        reason = detectors[0].scores.shortfall() if detectors else "the reference had too few to learn from"
        return Coverage(type=kind, called=False, reason=reason, precision=None, recall=None)
    ligands = [one.ligand for one in called if isinstance(one, SiteDetector) and one.ligand]
    # A detector for any ligand already counts the sites of the named ones, so the two are never added together.
    general = [one for one in called if not (isinstance(one, SiteDetector) and one.ligand)]
    named = [one for one in called if one not in general]
    counted = max(general, named, key=lambda some: sum(one.scores.held_out.right for one in some))
    outcomes = [one.scores.held_out for one in counted]
    right = sum(one.right for one in outcomes)
    return Coverage(
        type=kind,
        called=True,
        reason=None,
        precision=right / sum(one.calls for one in outcomes),
        recall=right / sum(one.known for one in outcomes),
        ligands=None if general else ligands,
        only_in_regions=all(isinstance(one, SiteDetector) and one.penalty is None for one in called),
    )


def _rule_coverage(detector: Detector) -> Coverage:
    held = detector.report.held_out if detector.report and detector.called else None
    return Coverage(
        type=detector.type,
        called=detector.called,
        reason=detector.reason,
        precision=held.precision if held else None,
        recall=held.recall if held else None,
    )


class SiteStore:
    def __init__(self, folder: AtlasFolder) -> None:
        self._folder = folder

    @cached_property
    def detectors(self) -> Detectors:
        """Each is called or withheld by today's rule, whatever the build that stored it decided."""
        path = self._folder.path
        try:
            stored = Detectors.model_validate_json((path / layout.DETECTORS).read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The detectors of {path} are damaged: {error}") from error
        if not stored.dictionaries.items() <= self._folder.manifest.provenance.dictionaries.items():
            raise Refusal(f"The detectors in {path} belong to other dictionaries than its own.")
        return stored.model_copy(update={"items": [detector.judged() for detector in stored.items]})

    @cached_property
    def heads(self) -> Heads | None:
        manifest = self._folder.manifest
        if manifest.heads is None:
            return None
        try:
            heads = Heads.model_validate_json(layout.head_files(self._folder.path, manifest.heads)[1].read_bytes())
        except (OSError, ValueError) as error:
            raise Refusal(f"The heads of {self._folder.path} are damaged: {error}") from error
        if manifest.provenance.dictionaries.get(heads.tap) != heads.dictionary:
            raise Refusal(f"The heads in {self._folder.path} belong to another dictionary than its {heads.tap}.")
        return heads

    def head_weights(self, heads: Heads) -> Path:
        path = self._folder.file(layout.head_files(self._folder.path, self._folder.manifest.heads or 0)[0])
        if checksum(path) != heads.weights:
            raise Refusal(f"The atlas is damaged: {path} is not the file that was scored.")
        return path

    @cached_property
    def rules(self) -> dict[SiteType, Rule]:
        """The sparse detectors that make calls: those that passed, for the types that no head calls."""
        by_head = {one.type for one in self.heads.sites if one.called} if self.heads else set()
        return {
            one.type: one.rule for one in self.detectors.items if one.called and one.rule and one.type not in by_head
        }

    @cached_property
    def coverage(self) -> list[Coverage]:
        """Every type of site and, if there are heads, of region."""
        heads = self.heads
        if heads is None:
            return list(map(_rule_coverage, self.detectors.items))
        sites = [
            _rule_coverage(detector)
            if detector.type in self.rules
            else _head_coverage(detector.type, [one for one in heads.sites if one.type == detector.type])
            for detector in self.detectors.items
        ]
        return sites + [
            _head_coverage(kind, [one for one in heads.regions if one.type == kind]) for kind in REGION_TYPES
        ]

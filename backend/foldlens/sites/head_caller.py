"""The calls of an atlas's heads on one protein, each with the features that argue for it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foldlens.dictionaries.dictionary import Code, Dictionary
from foldlens.dictionaries.encoder import EncodedFold
from foldlens.features.store import FeatureStore
from foldlens.sites.candidates import Calls, SiteCandidates, strongest_causes
from foldlens.sites.head import Head, load_head
from foldlens.sites.head_candidates import (
    Surroundings,
    called_regions,
    covered_by,
    detector_candidates,
    region_candidates,
    seems_exported,
)
from foldlens.sites.head_records import Heads
from foldlens.sites.records import Region
from foldlens.taps import Tap


def _joined(calls: Calls) -> Calls:
    """Neighbouring residues as one span, with the highest of their logits."""
    firsts = np.flatnonzero(np.append(True, calls.starts[1:] != calls.stops[:-1]))[: len(calls.starts)]
    lasts = np.append(firsts[1:], len(calls.starts))[: len(firsts)] - 1
    return Calls(calls.starts[firsts], calls.stops[lasts], np.maximum.reduceat(calls.logits, firsts))


class HeadCaller:
    def __init__(
        self, heads: Heads, weights: Path, dictionaries: Mapping[Tap, Dictionary], features: FeatureStore
    ) -> None:
        self._heads = heads
        self._tap = Tap.parse(heads.tap)
        self._dictionary = dictionaries[self._tap]
        self._features = features
        self._site_head = load_head(weights, "sites")
        self._region_head = load_head(weights, "regions") if heads.families else None

    def _causes(self, head: Head, output: int, encoded: EncodedFold, start: int, stop: int) -> dict[str, Any]:
        """The fields `features` and `remainder` of a call."""
        states = encoded.fold.states[str(self._tap)][start:stop]
        code = Code(*(part[start:stop] for part in encoded.codes[self._tap]))
        by_index, remainder = head.attribute(output, states, code, self._dictionary)
        logits = {self._tap.feature(index): logit for index, logit in by_index.items()}
        return {"features": strongest_causes(self._features, logits), "remainder": round(remainder, 2)}

    def sites(self, encoded: EncodedFold, regions: Sequence[Region]) -> Iterator[SiteCandidates]:
        sequence = encoded.fold.sequence
        in_region = covered_by(len(sequence), ((region.start - 1, region.end) for region in regions))
        logits = self._site_head.logits(encoded.fold.states[str(self._tap)])
        fingers = ((region.start - 1, region.end) for region in regions if region.type == "zinc_finger")
        around = Surroundings(in_region, seems_exported(logits), covered_by(len(sequence), fingers))
        for output, detector in enumerate(self._heads.sites):
            if detector.called:
                calls = detector_candidates(detector, sequence, logits[:, output], around)
                made = calls.where(detector.probabilities(calls.logits) >= detector.threshold)
                yield SiteCandidates(
                    type=detector.type,
                    ligand=detector.ligand,
                    calibration=detector,
                    every=calls,
                    made=_joined(made) if detector.type == "ligand_binding" else made,
                    causes=partial(self._causes, self._site_head, output, encoded),
                )

    def regions(self, encoded: EncodedFold) -> list[Region]:
        head = self._region_head
        if head is None:
            return []
        families = self._heads.families
        found = region_candidates(families, head.logits(encoded.fold.states[str(self._tap)]))
        regions = []
        for call, score in called_regions(families, self._heads.regions, found):
            family = families[call.family]
            region = Region(
                type=family.type,
                name=family.name,
                pfam=family.pfam,
                start=call.start + 1,
                end=call.stop,
                score=round(score, 3),
                **self._causes(head, call.family, encoded, call.start, call.stop),
            )
            regions.append(region)
        return sorted(regions, key=lambda region: (region.start, -region.end))

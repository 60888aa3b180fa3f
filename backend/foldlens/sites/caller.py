"""Call functional sites on a fold, and test each call in a way that does not use its detector."""

import re
from collections.abc import Mapping

import numpy as np

from foldlens.dictionaries.dictionary import Code
from foldlens.features.store import FeatureStore
from foldlens.models.fold import Fold
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import residue_ids
from foldlens.sites.calls import Codes, candidates, probabilities
from foldlens.sites.disulfides import pair_cysteines
from foldlens.sites.records import Check, Contribution, Coverage, Site
from foldlens.sites.store import SiteStore
from foldlens.storage.manifest import Manifest
from foldlens.taps import Tap

_SIGNAL_REACH = 35
_SHOWN_FEATURES = 5


def check_site(kind: SiteType, start: int, end: int, sequence: str, partner: int | None) -> Check | None:
    if kind == "disulfide":
        return Check(name="a partner cysteine within bonding reach", passed=partner is not None)
    if kind == "signal_peptide":
        return Check(name=f"within the first {_SIGNAL_REACH} residues", passed=end <= _SIGNAL_REACH)
    if kind == "glycosylation" and sequence[start - 1] == "N":
        return Check(name="an N-X-[ST] sequon", passed=bool(re.match("N[^P][ST]", sequence[start - 1 :])))
    return None


class SiteCaller:
    def __init__(self, manifest: Manifest, sites: SiteStore, features: FeatureStore) -> None:
        self._sizes = manifest.dictionaries
        self._features = features
        detectors = sites.detectors.items
        self._rules = {one.type: one.rule for one in detectors if one.called and one.rule}
        self.coverage = [
            Coverage(
                type=one.type,
                called=one.called,
                reason=one.reason,
                precision=one.report.held_out.precision if one.report and one.called else None,
                recall=one.report.held_out.recall if one.report and one.called else None,
            )
            for one in detectors
        ]
        silent = ", ".join(one.type.replace("_", " ") for one in detectors if not one.called)
        self.notes = [f"Not looked for, as this atlas cannot call them precisely: {silent}."] if silent else []

    def _calls(
        self,
        kind: SiteType,
        fold: Fold,
        structure: Coordinates | None,
        codes: Codes,
        labels: Mapping[str, str],
    ) -> list[Site]:
        rule = self._rules[kind]
        calls = candidates(kind, codes.logits(rule), codes.positions)
        calls = calls.where(probabilities(rule, calls) >= rule.threshold)
        partners = pair_cysteines(fold, structure) if kind == "disulfide" and len(calls.starts) else {}
        parts = codes.contributions(rule).toarray()
        names = list(rule.weights)
        sites = []
        for start, stop, chance in zip(
            calls.starts.tolist(), calls.stops.tolist(), probabilities(rule, calls), strict=True
        ):
            logits = parts[start:stop].mean(0)
            behind = [column for column in np.argsort(-logits, kind="stable")[:_SHOWN_FEATURES] if logits[column] > 0]
            partner = partners.get(stop)
            site = Site(
                type=kind,
                start=start + 1,
                end=stop,
                score=round(chance, 3),
                plddt=round(float(fold.plddt[start:stop].mean()), 1),
                partner=partner.position if partner else None,
                partner_source=partner.source if partner else None,
                partner_score=partner.score if partner else None,
                check=check_site(kind, start + 1, stop, fold.sequence, partner.position if partner else None),
                features=[
                    Contribution(id=names[at], label=labels[names[at]], logit=round(logits[at], 2)) for at in behind
                ],
            )
            sites.append(site)
        return sites

    def sites(self, fold: Fold, by_tap: Mapping[Tap, Code], structure: Coordinates | None) -> list[Site]:
        if not self._rules:
            return []
        sizes = self._sizes
        matrices = {tap: code.matrix(sizes[str(tap)].features) for tap, code in by_tap.items() if tap.track != "pair"}
        codes = Codes.of(matrices, np.array(residue_ids(fold.sequence)), np.arange(len(fold.sequence)) + 1)
        labels = self._features.shown_labels([feature for rule in self._rules.values() for feature in rule.weights])
        found = [site for kind in self._rules for site in self._calls(kind, fold, structure, codes, labels)]
        return sorted(found, key=lambda site: (site.start, site.type))

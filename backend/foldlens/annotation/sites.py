"""Call functional sites on a fold, and test each call in a way that does not use its detector."""

import re
from collections.abc import Mapping

import numpy as np

from foldlens.atlas.reader import Atlas
from foldlens.dictionaries.dictionary import Code
from foldlens.labels.calls import Codes, candidates, probabilities
from foldlens.models.fold import Fold
from foldlens.proteins.geometry import beta_carbons, distances
from foldlens.proteins.known import SiteType
from foldlens.proteins.sequences import residue_ids
from foldlens.results.sites import PRECISION, Check, Contribution, Coverage, Report, Rule, Site
from foldlens.results.taps import Tap

_PARTNER_DISTANCE = 6.5
_SIGNAL_REACH = 35
_SHOWN_FEATURES = 5
_TELLING_CALLS = 10


def pair_cysteines(sequence: str, beta: np.ndarray) -> dict[int, int]:
    """Each cysteine's partner, by position: the closest Cβ are paired first, and none is paired twice."""
    cysteines = np.array([at for at, letter in enumerate(sequence) if letter == "C"], int)
    apart = distances(beta[cysteines])
    close = np.argwhere((apart < _PARTNER_DISTANCE) & (cysteines - cysteines[:, None] > 1))
    partners: dict[int, int] = {}
    for one, other in (cysteines[close[apart[*close.T].argsort(kind="stable")]] + 1).tolist():
        if one not in partners and other not in partners:
            partners |= {one: other, other: one}
    return partners


def check_site(kind: SiteType, start: int, end: int, sequence: str, partner: int | None) -> Check | None:
    if kind == "disulfide":
        return Check(name=f"a cysteine's Cβ within {_PARTNER_DISTANCE} Å", passed=partner is not None)
    if kind == "signal_peptide":
        return Check(name=f"within the first {_SIGNAL_REACH} residues", passed=end <= _SIGNAL_REACH)
    if kind == "glycosylation" and sequence[start - 1] == "N":
        return Check(name="an N-X-[ST] sequon", passed=bool(re.match("N[^P][ST]", sequence[start - 1 :])))
    return None


def _caution(kind: SiteType, report: Report) -> str | None:
    rows = [(one.right / one.calls, origin) for origin, one in report.by_origin.items() if one.calls >= _TELLING_CALLS]
    precision, origin = min(rows, default=(1, ""))
    if precision >= PRECISION:
        return None
    return (
        f"How often a {kind.replace('_', ' ')} call is right depends on the kind of protein: on held-out proteins "
        f"from {origin}, only {precision:.0%} matched a known site, so the score can be too high."
    )


class SiteCaller:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas, detectors = atlas, atlas.detectors.items
        self._rules = {one.type: one.rule for one in detectors if one.called and one.rule}
        self.coverage = [
            Coverage(
                type=one.type,
                called=one.called,
                reason=one.reason,
                precision=one.report.held_out.precision if one.report and one.called else None,
                recall=one.report.held_out.recall if one.report and one.called else None,
                caution=_caution(one.type, one.report) if one.report and one.called else None,
            )
            for one in detectors
        ]
        silent = ", ".join(one.type.replace("_", " ") for one in detectors if not one.called)
        self._notes = [f"Not looked for, as this atlas cannot call them precisely: {silent}."] if silent else []

    def notes(self, sites: list[Site]) -> list[str]:
        types = {site.type for site in sites}
        return self._notes + [one.caution for one in self.coverage if one.caution and one.type in types]

    def _calls(self, kind: SiteType, rule: Rule, fold: Fold, codes: Codes, labels: Mapping[str, str]) -> list[Site]:
        calls = candidates(kind, codes.logits(rule), codes.positions)
        calls = calls.where(probabilities(rule, calls) >= rule.threshold)
        beta = beta_carbons(fold.atoms[:, :5].numpy(), fold.sequence)
        partners = pair_cysteines(fold.sequence, beta) if kind == "disulfide" else {}
        parts, names, sites = codes.contributions(rule).toarray(), list(rule.weights), []
        for start, stop, chance in zip(
            calls.starts.tolist(), calls.stops.tolist(), probabilities(rule, calls), strict=True
        ):
            logits = parts[start:stop].mean(0)
            behind = [column for column in np.argsort(-logits, kind="stable")[:_SHOWN_FEATURES] if logits[column] > 0]
            site = Site(
                type=kind,
                start=start + 1,
                end=stop,
                score=round(chance, 3),
                plddt=round(float(fold.plddt[start:stop].mean()), 1),
                partner=partners.get(stop),
                check=check_site(kind, start + 1, stop, fold.sequence, partners.get(stop)),
                features=[
                    Contribution(id=names[at], label=labels[names[at]], logit=round(logits[at], 2)) for at in behind
                ],
            )
            sites.append(site)
        return sites

    def sites(self, fold: Fold, by_tap: Mapping[Tap, Code]) -> list[Site]:
        if not self._rules:
            return []
        sizes = self._atlas.manifest.dictionaries
        matrices = {tap: code.matrix(sizes[str(tap)].features) for tap, code in by_tap.items() if tap.track != "pair"}
        codes = Codes.of(matrices, np.array(residue_ids(fold.sequence)), np.arange(len(fold.sequence)) + 1)
        labels = self._atlas.labels_of([feature for rule in self._rules.values() for feature in rule.weights])
        found = [site for kind, rule in self._rules.items() for site in self._calls(kind, rule, fold, codes, labels)]
        return sorted(found, key=lambda site: (site.start, site.type))

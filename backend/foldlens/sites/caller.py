"""Call sites and regions on a fold: gather the detectors' calls, settle their conflicts, and check each one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.sparse.csgraph import connected_components

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.dictionaries.encoder import EncodedFold
from foldlens.features.store import FeatureStore
from foldlens.proteins.known_sites import SiteType
from foldlens.proteins.sequences import residue_ids
from foldlens.sites.candidates import Codes, SiteCandidates, candidates, strongest_causes
from foldlens.sites.disulfides import pair_cysteines
from foldlens.sites.head_caller import HeadCaller
from foldlens.sites.records import Check, Region, Rule, Site
from foldlens.sites.store import SiteStore
from foldlens.taps import Tap

_SIGNAL_REACH = 35
_SAME_LOOP = 5  # Ligands this near in sequence are taken to share an ion, however unsure the fold is.
_ONE_ROLE_A_RESIDUE: tuple[SiteType, ...] = ("disulfide", "metal_binding")


class Called(NamedTuple):
    regions: list[Region]
    sites: list[Site]


def check_site(kind: SiteType, start: int, end: int, sequence: str, partner: int | None) -> Check | None:
    """A test of a call that does not use its detector."""
    if kind == "disulfide":
        return Check(name="a partner cysteine within bonding reach", passed=partner is not None)
    if kind == "signal_peptide":
        return Check(name=f"within the first {_SIGNAL_REACH} residues", passed=end <= _SIGNAL_REACH)
    if kind == "glycosylation" and sequence[start - 1] == "N":
        return Check(name="an N-X-[ST] sequon", passed=bool(re.match("N[^P][ST]", sequence[start - 1 :])))
    return None


def _partners(found: SiteCandidates, encoded: EncodedFold) -> dict[int, dict[str, Any]]:
    """By position, the fields of a disulfide's call that name its partner."""
    if found.type != "disulfide" or not len(found.made.starts):
        return {}
    bonded = dict(zip(found.every.stops.tolist(), found.calibration.probabilities(found.every.logits), strict=True))
    fields = {}
    for position, (partner, source, score) in pair_cysteines(encoded.fold, encoded.protein.structure).items():
        # The pairing takes it as given that the two are bonded at all.
        both = score and round(score * min(bonded.get(position, 0), bonded.get(partner, 0)), 3)
        fields[position] = {"partner": partner, "partner_source": source, "partner_score": both}
    return fields


def _as_sites(found: SiteCandidates, encoded: EncodedFold) -> Iterator[Site]:
    fold = encoded.fold
    partners = _partners(found, encoded)
    scores = found.calibration.probabilities(found.made.logits)
    for start, stop, score in zip(found.made.starts.tolist(), found.made.stops.tolist(), scores, strict=True):
        pairing = partners.get(stop, {"partner": None})
        yield Site(
            type=found.type,
            ligand=found.ligand,
            start=start + 1,
            end=stop,
            score=round(score, 3),
            plddt=round(float(fold.plddt[start:stop].mean()), 1),
            check=check_site(found.type, start + 1, stop, fold.sequence, pairing["partner"]),
            **pairing,
            **found.causes(start, stop),
        )


def without_conflicts(sites: Sequence[Site]) -> list[Site]:
    """A cysteine is in a disulfide or binds a metal, not both; and a residue binds one ligand, named if it can be."""

    def overlap(one: Site, other: Site) -> bool:
        return one.start <= other.end and other.start <= one.end

    def surest(kind: SiteType, site: Site) -> float:
        return max((other.score for other in sites if other.type == kind and overlap(site, other)), default=0)

    kept: list[Site] = []
    for site in sorted(sites, key=lambda site: (site.ligand is None, -site.score)):
        if site.type in _ONE_ROLE_A_RESIDUE and site.type != max(
            _ONE_ROLE_A_RESIDUE, key=lambda kind: surest(kind, site)
        ):
            continue
        if not any(other.type == site.type and overlap(site, other) for other in kept):
            kept.append(site)
    return sorted(kept, key=lambda site: (site.start, site.type))


def grouped_by_ion(sites: Sequence[Site], contacts: Float[np.ndarray, "residues residues"]) -> list[Site]:
    """The same sites, with the metal ligands numbered so that those which the fold brings together share a number."""
    ligands = [site for site in sites if site.type == "metal_binding"]
    rows = np.array([site.start - 1 for site in ligands], int)
    together = (contacts[np.ix_(rows, rows)] > 0.5) | (np.abs(rows - rows[:, None]) <= _SAME_LOOP)
    groups = iter(connected_components(together, directed=False)[1].tolist() if ligands else ())
    return [
        site.model_copy(update={"group": next(groups) + 1}) if site.type == "metal_binding" else site for site in sites
    ]


class SiteCaller:
    def __init__(self, store: SiteStore, features: FeatureStore, dictionaries: Mapping[Tap, Dictionary]) -> None:
        self._rules = store.rules
        self._features = features
        self._dictionaries = dictionaries
        heads = store.heads
        self._heads = HeadCaller(heads, store.head_weights(heads), dictionaries, features) if heads else None
        self.coverage = store.coverage
        silent = ", ".join(one.type.replace("_", " ") for one in self.coverage if not one.called)
        self.notes = [f"Not looked for, as this atlas cannot call them precisely: {silent}."] if silent else []
        if confined := ", ".join(one.type.replace("_", " ") for one in self.coverage if one.only_in_regions):
            self.notes.append(f"Looked for only where expected, such as inside a called domain: {confined}.")
        self.notes += [
            f"Of {one.type.replace('_', '-')} sites, only these were looked for: {', '.join(one.ligands)}."
            for one in self.coverage
            if one.ligands
        ]

    def _rule_causes(self, rule: Rule, contributions: np.ndarray, start: int, stop: int) -> dict[str, Any]:
        logits = dict(zip(rule.weights, contributions[start:stop].mean(0).tolist(), strict=True))
        return {"features": strongest_causes(self._features, logits)}

    def _by_rules(self, encoded: EncodedFold) -> Iterator[SiteCandidates]:
        if not self._rules:
            return
        sequence = encoded.fold.sequence
        residue_codes = {tap: code for tap, code in encoded.codes.items() if tap.track != "pair"}
        matrices = {tap: code.matrix(self._dictionaries[tap].features) for tap, code in residue_codes.items()}
        codes = Codes.of(matrices, np.array(residue_ids(sequence)), np.arange(len(sequence)) + 1)
        for kind, rule in self._rules.items():
            calls = candidates(kind, codes.logits(rule), codes.positions)
            made = calls.where(rule.probabilities(calls.logits) >= rule.threshold)
            causes = partial(self._rule_causes, rule, codes.contributions(rule).toarray())
            yield SiteCandidates(kind, None, rule, calls, made, causes)

    def calls(self, encoded: EncodedFold) -> Called:
        regions = self._heads.regions(encoded) if self._heads else []
        found = [*self._by_rules(encoded), *(self._heads.sites(encoded, regions) if self._heads else ())]
        sites = without_conflicts([site for one in found for site in _as_sites(one, encoded)])
        if any(site.type == "metal_binding" for site in sites):
            sites = grouped_by_ion(sites, encoded.fold.contacts.numpy())
        return Called(regions, sites)

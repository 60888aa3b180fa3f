"""Fit one detector for each type of site, and score it on unrelated proteins.

1. Fit the rule on the choosing side, and again on each two thirds of its clusters.
2. Those rules' calls on their other thirds calibrate the probability, and set the threshold.
3. Score the calls on the held-out side, which can only veto the type: pooled, or on any one kind of protein.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from foldlens.features.population import Population
from foldlens.proteins.known_sites import SITE_TYPES, SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.auroc import mean_auroc
from foldlens.sites.calibration import calibrate, outcome, right_spans
from foldlens.sites.candidates import WINDOWS, Calls, Codes, candidates
from foldlens.sites.records import Detector, Outcome, Report, Rule, SingleFeature
from foldlens.sites.sparse_regression import fit_rule

_FOLDS = 3
_FEWEST_CLUSTERS = 5


class _DetectorTrainer:
    """Fits and scores rules for one type of site. A `side` is a mask over the population's residues."""

    def __init__(self, kind: SiteType, population: Population, codes: Codes, seed: int) -> None:
        self.kind = kind
        self.population = population
        self.codes = codes
        self.seed = seed
        column = SITE_TYPES.index(kind)
        proteins = population.protein_of
        self.truth = population.residues.marks[:, column]
        covered = population.residues.covered[:, column]
        self.clusters = population.clusters[proteins]
        self.held = covered & population.held[proteins]
        self.choosing = covered & ~population.held[proteins]

    def clusters_with_sites(self, side: np.ndarray) -> np.ndarray:
        return np.unique(self.clusters[side & self.truth])

    @cached_property
    def spans(self) -> np.ndarray:
        """The first row of each known site, and the row after its last."""
        if self.kind not in WINDOWS:
            return np.flatnonzero(self.truth)[:, None] + np.arange(2)
        firsts = np.flatnonzero(self.codes.positions == 1)
        found = [
            (first + site.start - 1, first + site.end)
            for first, protein in zip(firsts, self.population.proteins, strict=True)
            for site in protein.known.sites
            if site.type == self.kind
        ]
        return np.array(found)

    def checked_calls(self, rule: Rule, side: np.ndarray) -> tuple[Calls, np.ndarray]:
        """The candidate calls on one side, and which are right. A known site makes only its best call right."""
        calls = candidates(self.kind, np.where(side, self.codes.logits(rule), -np.inf), self.codes.positions)
        if self.kind not in WINDOWS:
            return calls, self.truth[calls.starts]
        return calls, right_spans(calls, self.spans)

    def fit(self, allowed: np.ndarray) -> Rule:
        """A calibrated rule that uses only the features marked in `allowed`."""
        random = np.random.default_rng(self.seed)
        # Homologues are not independent examples, so the members of a large cluster weigh less.
        weights = (np.bincount(self.population.clusters) ** -0.5)[self.clusters]
        folds = random.integers(_FOLDS, size=self.clusters.max() + 1)
        with_sites = random.permutation(self.clusters_with_sites(self.choosing))
        folds[with_sites] = np.arange(len(with_sites)) % _FOLDS

        def fit_on(side: np.ndarray) -> Rule:
            return fit_rule(self.codes, self.truth, weights * side, allowed, WINDOWS.get(self.kind, 1), random)

        calls_by_fold = []
        right_by_fold = []
        for fold in range(_FOLDS):
            left_out = self.choosing & (folds[self.clusters] == fold)
            calls, right = self.checked_calls(fit_on(self.choosing & ~left_out), left_out)
            calls_by_fold.append(calls)
            right_by_fold.append(right)

        calibration = calibrate(
            np.concatenate([calls.logits for calls in calls_by_fold]), np.concatenate(right_by_fold)
        )
        return fit_on(self.choosing).model_copy(update=dict(calibration))

    def outcome(self, rule: Rule, side: np.ndarray) -> Outcome:
        """The rule's precision and recall on one side."""
        calls, right = self.checked_calls(rule, side)
        return outcome(rule, calls.logits, right, int(side[self.spans[:, 0]].sum()))

    def single_features(self) -> list[SingleFeature | None]:
        """The best single feature by AUROC within proteins, and the best within proteins and residue types."""
        proteins = self.population.protein_of
        groupings = proteins, proteins * len(ALPHABET) + self.codes.letters
        found: list[SingleFeature | None] = []
        for groups in groupings:
            if (scores := mean_auroc(self.codes.roots, self.truth, np.where(self.choosing, groups, -1))) is None:
                found.append(None)
                continue
            best = int(scores.argmax())
            column = self.codes.roots[:, [best]]
            raw, within = (self.held_auroc(column, groups) for groups in groupings)
            found.append(SingleFeature(id=self.codes.features[best], auroc=raw, within_type_auroc=within))
        return found

    def held_auroc(self, column: sparse.csc_array, groups: np.ndarray) -> float | None:
        scores = mean_auroc(column, self.truth, np.where(self.held, groups, -1))
        return None if scores is None else float(scores[0])

    def report(self, rule: Rule) -> Report:
        """The rule's held-out scores, beside those of simpler baselines."""
        trunk = np.array([not feature.startswith("lm") for feature in self.codes.features])
        origins = np.array([protein.origin for protein in self.population.proteins])
        sides = {name: self.held & (origins == name)[self.population.protein_of] for name in sorted(set(origins))}
        letters = self.codes.letters
        rates = np.bincount(letters, self.truth & self.choosing) / np.bincount(letters, self.choosing).clip(1)
        by_auroc, by_within_type = self.single_features()
        return Report(
            held_out=self.outcome(rule, self.held),
            by_origin={name: self.outcome(rule, side) for name, side in sides.items() if side.any()},
            without_lm=self.outcome(self.fit(trunk), self.held) if trunk.any() and not trunk.all() else None,
            residue_type_only=self.outcome(self.fit(np.zeros_like(trunk)), self.held),
            residue_type_auroc=self.held_auroc(sparse.csc_array(rates[letters, None]), self.population.protein_of),
            by_auroc=by_auroc,
            by_within_type_auroc=by_within_type,
        )


def fit_detector(kind: SiteType, population: Population, codes: Codes, seed: int) -> Detector:
    """The detector for one type of site. It has no rule if there are too few known sites to fit and score one."""
    trainer = _DetectorTrainer(kind, population, codes, seed)
    clusters = min(len(trainer.clusters_with_sites(side)) for side in (trainer.choosing, trainer.held))
    if clusters < _FEWEST_CLUSTERS:
        reason = f"each side of the split needs known sites in {_FEWEST_CLUSTERS} clusters, and one has {clusters}"
        return Detector(type=kind, called=False, reason=reason, rule=None, report=None)
    rule = trainer.fit(np.ones(len(trainer.codes.features), bool))
    return Detector(type=kind, called=False, reason=None, rule=rule, report=trainer.report(rule)).judged()

"""Fit one detector for each type of site, and score it on unrelated proteins.

1. Fit the rule on the choosing side, and again on each two thirds of its clusters.
2. Those rules' calls on their other thirds calibrate the probability, and set the threshold.
3. Score the calls on the held-out side, which can only veto the type: pooled, or on any one kind of protein.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from foldlens.labels.auroc import mean_auroc
from foldlens.labels.calls import WINDOWS, Calls, Codes, candidates, probabilities
from foldlens.labels.population import Population
from foldlens.labels.selection import fit_rule
from foldlens.proteins.known import SITE_TYPES, SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.results.sites import FEWEST_CALLS, PRECISION, Detector, Outcome, Report, Rule, SingleFeature

_FOLDS = 3
_AIM = 0.85  # Above the precision that is promised, since a threshold's own data flatter it.
_FEWEST_CLUSTERS = 5


def _ranked(calls: Calls, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each distinct logit, from the highest: itself, the calls at or above it, and how many of those are right."""
    logits, level = np.unique(-calls.logits, return_inverse=True)
    return -logits, np.bincount(level).cumsum(), np.bincount(level, right).cumsum()


class _Task:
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

    def judged(self, rule: Rule, side: np.ndarray) -> tuple[Calls, np.ndarray]:
        """The candidate calls on one side, and which are right. A known site makes only its best call right."""
        calls = candidates(self.kind, np.where(side, self.codes.logits(rule), -np.inf), self.codes.positions)
        if self.kind not in WINDOWS:
            return calls, self.truth[calls.starts]
        starts, stops = self.spans.T
        right = np.zeros(len(calls.starts), bool)
        free = np.ones(len(starts), bool)
        for call in np.argsort(-calls.logits, kind="stable"):
            start = calls.starts[call]
            stop = calls.stops[call]
            overlap = (
                free * (np.minimum(stops, stop) - np.maximum(starts, start)) / np.minimum(stops - starts, stop - start)
            )
            if overlap.max() >= 0.5:
                right[call] = True
                free[overlap.argmax()] = False
        return calls, right

    def fit(self, allowed: np.ndarray) -> Rule:
        random = np.random.default_rng(self.seed)
        # A family of a hundred toxins should not count as a hundred lessons.
        weights = (np.bincount(self.population.clusters) ** -0.5)[self.clusters]
        folds = random.integers(_FOLDS, size=self.clusters.max() + 1)
        with_sites = random.permutation(self.clusters_with_sites(self.choosing))
        folds[with_sites] = np.arange(len(with_sites)) % _FOLDS

        def on(side: np.ndarray) -> Rule:
            return fit_rule(self.codes, self.truth, weights * side, allowed, WINDOWS.get(self.kind, 1), random)

        thirds = [self.choosing & (folds[self.clusters] == fold) for fold in range(_FOLDS)]
        unseen, right = zip(*(self.judged(on(self.choosing & ~third), third) for third in thirds), strict=True)
        calls = Calls(*map(np.concatenate, zip(*unseen, strict=True)))
        return _calibrated(on(self.choosing), calls, np.concatenate(right))

    def outcome(self, rule: Rule, side: np.ndarray) -> Outcome:
        calls, right = self.judged(rule, side)
        made = probabilities(rule, calls) >= rule.threshold
        known = int(side[self.spans[:, 0]].sum())
        _, above, right_above = _ranked(calls, right)
        precisions = right_above / above
        return Outcome(
            known=known,
            calls=made.sum(),
            right=right[made].sum(),
            precision=right[made].mean() if made.any() else None,
            recall=right[made].sum() / known if known else None,
            best_recall=right_above[precisions >= PRECISION].max(initial=0) / known if known else None,
            average_precision=np.diff(right_above, prepend=0) @ precisions / known if known else None,
        )

    def single_features(self) -> list[SingleFeature | None]:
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


def _calibrated(rule: Rule, calls: Calls, right: np.ndarray) -> Rule:
    if len(right) < FEWEST_CALLS:
        return rule
    # One made-up call of each outcome keeps the fit finite when all the real ones are right.
    logits = np.append(calls.logits, [np.median(calls.logits)] * 2)[:, None]
    platt = LogisticRegression(solver="newton-cholesky").fit(logits, np.append(right, [False, True]))
    rule = rule.model_copy(
        update={"slope": max(1e-3, float(platt.coef_[0, 0])), "intercept": float(platt.intercept_[0])}
    )
    logits, above, right_above = _ranked(calls, right)
    chances = probabilities(rule, calls._replace(logits=logits))
    # A call that is likelier wrong than right is not made, however many good ones could carry it.
    precise = (right_above >= _AIM * above) & (above >= FEWEST_CALLS) & (chances >= 0.5)
    return rule.model_copy(update={"threshold": float(chances[precise].min(initial=1))})


def fit_detector(kind: SiteType, population: Population, codes: Codes, seed: int) -> Detector:
    task = _Task(kind, population, codes, seed)
    if (clusters := min(len(task.clusters_with_sites(side)) for side in (task.choosing, task.held))) < _FEWEST_CLUSTERS:
        reason = f"each side of the split needs known sites in {_FEWEST_CLUSTERS} clusters, and one has {clusters}"
        return Detector(type=kind, called=False, reason=reason, rule=None, report=None)
    rule = task.fit(np.ones(len(task.codes.features), bool))
    return Detector(type=kind, called=False, reason=None, rule=rule, report=task.report(rule)).judged()

"""Fit one detector for each type of site, and score it on unrelated proteins.

1. Fit the rule on the choosing side, and again on each two thirds of its clusters.
2. Those rules' calls on their other thirds calibrate the probability, and set the threshold.
3. Score the calls on the held-out side, which can only veto the type: pooled, or on any one kind of protein.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from foldlens.features.population import Population
from foldlens.proteins.known_sites import SITE_TYPES, SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.auroc import mean_auroc
from foldlens.sites.calls import WINDOWS, Calls, Codes, candidates, probabilities
from foldlens.sites.records import FEWEST_CALLS, PRECISION, Detector, Outcome, Report, Rule, SingleFeature
from foldlens.sites.sparse_regression import fit_rule

_FOLDS = 3
_TARGET_PRECISION = 0.85  # Above the promised precision, because a threshold does best on its own data.
_FEWEST_CLUSTERS = 5


def _cumulative_counts(calls: Calls, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct logit from the highest down, the number of calls at or above it, and how many are right."""
    logits, level = np.unique(-calls.logits, return_inverse=True)
    return -logits, np.bincount(level).cumsum(), np.bincount(level, right).cumsum()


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

        starts, stops = self.spans.T
        right = np.zeros(len(calls.starts), bool)
        unmatched = np.ones(len(starts), bool)
        for call in np.argsort(-calls.logits, kind="stable"):
            start = calls.starts[call]
            stop = calls.stops[call]
            shared = np.minimum(stops, stop) - np.maximum(starts, start)
            shorter = np.minimum(stops - starts, stop - start)
            overlap = unmatched * shared / shorter
            if overlap.max() >= 0.5:
                right[call] = True
                unmatched[overlap.argmax()] = False
        return calls, right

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

        all_calls = Calls(*map(np.concatenate, zip(*calls_by_fold, strict=True)))
        return _calibrate(fit_on(self.choosing), all_calls, np.concatenate(right_by_fold))

    def outcome(self, rule: Rule, side: np.ndarray) -> Outcome:
        """The rule's precision and recall on one side."""
        calls, right = self.checked_calls(rule, side)
        made = probabilities(rule, calls) >= rule.threshold
        known = int(side[self.spans[:, 0]].sum())
        _, above, right_above = _cumulative_counts(calls, right)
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


def _calibrate(rule: Rule, calls: Calls, right: np.ndarray) -> Rule:
    """The rule with a Platt scaling and a threshold, both fitted on calls that it was not trained on."""
    if len(right) < FEWEST_CALLS:
        return rule

    # One made-up call of each outcome keeps the fit finite when all the real ones are right.
    logits = np.append(calls.logits, [np.median(calls.logits)] * 2)[:, None]
    platt = LogisticRegression(solver="newton-cholesky").fit(logits, np.append(right, [False, True]))
    rule = rule.model_copy(
        update={"slope": max(1e-3, float(platt.coef_[0, 0])), "intercept": float(platt.intercept_[0])}
    )

    logits, above, right_above = _cumulative_counts(calls, right)
    call_probabilities = probabilities(rule, calls._replace(logits=logits))
    # A call that is likelier wrong than right is never made, even if the overall precision would allow it.
    precise = (right_above >= _TARGET_PRECISION * above) & (above >= FEWEST_CALLS) & (call_probabilities >= 0.5)
    return rule.model_copy(update={"threshold": float(call_probabilities[precise].min(initial=1))})


def fit_detector(kind: SiteType, population: Population, codes: Codes, seed: int) -> Detector:
    """The detector for one type of site. It has no rule if there are too few known sites to fit and score one."""
    trainer = _DetectorTrainer(kind, population, codes, seed)
    clusters = min(len(trainer.clusters_with_sites(side)) for side in (trainer.choosing, trainer.held))
    if clusters < _FEWEST_CLUSTERS:
        reason = f"each side of the split needs known sites in {_FEWEST_CLUSTERS} clusters, and one has {clusters}"
        return Detector(type=kind, called=False, reason=reason, rule=None, report=None)
    rule = trainer.fit(np.ones(len(trainer.codes.features), bool))
    return Detector(type=kind, called=False, reason=None, rule=rule, report=trainer.report(rule)).judged()

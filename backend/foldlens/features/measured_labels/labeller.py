"""Find the short description that best predicts where a feature fires, and test it on unrelated proteins.

1. A feature's strong sites are those in the top tenth of its activations, by a threshold set on the choosing side.
2. Of the terms that hold at most of them, try every one, two and three together.
3. Choose the one likeliest to hold on other proteins and then, among those, the one that says most in fewest terms.
4. Score it on the held-out side. If it fails there the feature is unexplained; nothing is chosen again.
"""

from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from foldlens.features.label_records import GOOD_ENRICHMENT, GOOD_FIT, UNEXPLAINED, Category, Measurement
from foldlens.features.measured_labels.term_table import TermTable, count, pack, pick
from foldlens.features.measured_labels.terms import IDENTITY, SEPARATION, describe
from foldlens.features.residue_properties import SOURCES

STRONG = 0.1
_ROUNDING = 1e-3
_MIN_FIT = 0.6
_MIN_ENRICHMENT = 2.0
_FEWEST_SITES = 8
_FEWEST_CLUSTERS = 3
_CHOOSING_SITES = 768
_BACKGROUND_SITES = 8192
_TERMS_TRIED = 20
_MOST_TERMS = 3


class Activity(NamedTuple):
    """Where one feature fires."""

    sites: np.ndarray
    values: np.ndarray

    def where(self, chosen: np.ndarray) -> "Activity":
        return Activity(self.sites[chosen], self.values[chosen])


def strong_threshold(activity: Activity, facts: TermTable) -> float:
    """The activation above which a site is among the feature's strongest tenth, on the choosing side."""
    sites, values = activity.where(~facts.sites.held[activity.sites])
    if not len(sites):
        return np.inf
    every = slice(None, None, len(sites) // 4096 + 1)
    weights = facts.sites.weights[sites[every]]
    quantile = float(np.quantile(values[every], 1 - STRONG, weights=weights, method="inverted_cdf"))
    # A feature of residue type alone fires equally at all its sites, and rounding must not make some of them weak.
    return quantile * (1 - _ROUNDING)


def _weighted_sample(sites: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """An evenly spaced sample, in which each site appears in proportion to its weight."""
    total = np.cumsum(weights[sites], dtype=np.float64)
    return np.asarray(sites[np.searchsorted(total, (np.arange(size) + 0.5) * total[-1] / size)])


@cache
def _term_sets(terms: int) -> np.ndarray:
    """Every set of up to three indices below `terms`, padded to three by repeating its first."""
    sets = (chosen for size in range(1, _MOST_TERMS + 1) for chosen in combinations(range(terms), size))
    return np.array([chosen + chosen[:1] * (_MOST_TERMS - len(chosen)) for chosen in sets])


class Labeller:
    """Chooses and scores a label for each feature that fires on one set of sites."""

    def __init__(self, facts: TermTable) -> None:
        self.facts = facts
        choosing = np.flatnonzero(~facts.sites.held)
        background_sites = _weighted_sample(choosing, facts.sites.weights, _BACKGROUND_SITES)
        self._background = pack(pick(facts.bits, background_sites))
        defined = self._background[facts.defined_row]
        holds = self._background[: len(facts.terms)] & defined
        self._background_rates = (count(holds) + 1) / (count(defined) + 1)

        self._classes = {name: pack(truth) for name, truth in facts.pairs.classes().items()} if facts.pairs else {}
        names = sorted({term.topic for term in facts.terms})
        self._topics = np.array([names.index(term.topic) for term in facts.terms])
        # A bit for each end of a pair that the term describes.
        self._ends = np.array([{"from": 1, "to": 2}.get(term.end, 3) for term in facts.terms])

    def _counts(self, bits: np.ndarray, sets: np.ndarray, known_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each set of terms, the number of sites where it holds, and the number where it is defined."""
        known = np.bitwise_and.reduce(bits[known_rows[sets]], axis=1)
        return count(np.bitwise_and.reduce(bits[sets], axis=1) & known), count(known)

    def _candidates(self, bits: np.ndarray) -> np.ndarray:
        """The sets of terms worth trying on these sites. No set has two terms of one topic about the same end."""
        holds, defined = self._counts(bits, np.arange(len(self.facts.terms))[:, None], self.facts.defined_row)
        fit = holds / defined.clip(1)
        log_enrichment = np.log(fit.clip(0.1) / self._background_rates)
        worth = np.where(fit >= _MIN_FIT, expit((fit - GOOD_FIT) / 0.05) * log_enrichment, 0)

        # Ranges of separation and distance overlap so much that one topic could crowd out all the rest.
        best = np.argsort(-worth, kind="stable")[: (worth > 0.02).sum()]
        topics = 4 * self._topics[best] + self._ends[best]
        rank_in_topic = np.tril(topics == topics[:, None]).sum(1)
        best = best[rank_in_topic <= 4][:_TERMS_TRIED]
        if not len(best):
            return np.empty((0, _MOST_TERMS), int)

        sets: np.ndarray = best[_term_sets(len(best))]
        for a, b in combinations(range(_MOST_TERMS), 2):
            one = sets[:, a]
            other = sets[:, b]
            clash = (self._topics[one] == self._topics[other]) & (self._ends[one] & self._ends[other] > 0)
            sets = sets[~clash | (one == other)]
        return sets

    def _choose(self, strong: np.ndarray) -> list[int]:
        """The indices of the terms that best describe the strong sites, or none if no set fits them."""
        facts = self.facts
        sample = _weighted_sample(strong, facts.sites.weights, min(len(strong), _CHOOSING_SITES))
        bits = pack(pick(facts.bits, sample))
        sets = self._candidates(bits)

        holds, defined = self._counts(bits, sets, facts.trusted_row)
        # A label must hold wherever it is defined, not only on the few proteins that have a trusted structure.
        holds_anywhere, defined_anywhere = self._counts(bits, sets, facts.defined_row)
        fit = np.minimum(holds / (defined + 1), holds_anywhere / (defined_anywhere + 1))
        kept = (fit >= _MIN_FIT) & (defined >= 2 * _FEWEST_SITES)
        if not kept.any():
            return []

        sets = sets[kept]
        fit = fit[kept]
        defined = defined[kept]
        background_holds, background_defined = self._counts(self._background, sets, facts.trusted_row)
        gain = np.log(fit * (background_defined + 1) / (background_holds + 1))

        # Sites of one family are not independent, and the held-out side has fewer of them.
        independent = defined * min(1, 3 * len(np.unique(facts.sites.clusters[sample])) / len(sample))
        uncertainty = 0.015 + np.sqrt(fit * (1 - fit) / independent)
        chance_to_replicate = expit((fit - GOOD_FIT) / uncertainty) * expit(
            (gain - np.log(GOOD_ENRICHMENT)) / (0.05 + uncertainty)
        )
        terms = 1 + (sets[:, 1:] != sets[:, :1]).sum(1)
        utility = chance_to_replicate * (fit * gain.clip(0)) ** 0.4 * 0.96**terms
        return sorted(set(sets[utility.argmax()].tolist()))

    def _score(self, chosen: list[int], held: Activity, threshold: float) -> Measurement | None:
        """How well the chosen terms fit the held-out sites, or None if there are too few to say."""
        facts = self.facts
        known_rows = facts.trusted_row[chosen].tolist()
        sites, values = held.where(facts.all_of(known_rows, held.sites))
        weights = facts.sites.weights[sites]
        fits = facts.all_of(chosen, sites)
        strong = values >= threshold
        clusters = len(np.unique(facts.sites.clusters[sites[strong]]))
        if strong.sum() < _FEWEST_SITES or clusters < _FEWEST_CLUSTERS or not fits.any():
            return None

        fitting = facts.held_weight(frozenset(chosen + known_rows))
        both = weights[fits].sum()
        structural = any(facts.terms[term].needs == "structure" for term in chosen)
        return Measurement(
            fit=np.average(fits[strong], weights=weights[strong]),
            background=fitting / facts.held_weight(frozenset(known_rows)),
            specificity=min(1, both / fitting),
            f1=min(1, 2 * both / (fitting + weights.sum())),
            sites=strong.sum(),
            clusters=clusters,
            scored_on=SOURCES[facts.sites.population.best_source] if structural else None,
        )

    def _category(self, chosen: list[int], strong: np.ndarray) -> Category:
        """A residue feature's category is that of its rarest term. A pair feature's is its first class of geometry."""
        if not self._classes:
            # A site or a shape says more of a residue than its type does, though the type may be as rare.
            terms = self.facts.terms
            rarest = min(chosen, key=lambda term: (terms[term].topic == IDENTITY, self._background_rates[term]))
            return terms[rarest].category

        weights = self.facts.sites.weights[strong]
        for name, bits in self._classes.items():
            if np.average(pick(bits, strong), weights=weights) >= 0.5:
                return name
        return "mixed/other"

    def label(self, activity: Activity, threshold: float) -> dict[str, Any]:
        """The fields of a `Label` that are measured."""
        held = self.facts.sites.held[activity.sites]
        strong = activity.sites[~held & (activity.values >= threshold)]
        chosen = self._choose(strong) if len(strong) else []
        score = self._score(chosen, activity.where(held), threshold) if chosen else None
        if not score or score.fit < max(_MIN_FIT, _MIN_ENRICHMENT * score.background):
            return {"label": UNEXPLAINED}
        terms = [self.facts.terms[term] for term in chosen]
        return {
            "label": describe(terms, self.facts.sites.are_pairs),
            "score": score.fit,
            "category": self._category(chosen, strong),
            "kind": "identity" if {term.topic for term in terms} == {IDENTITY} else "concept",
            "plain": {term.topic for term in terms} <= {IDENTITY, SEPARATION},
            "measurement": score.model_dump(),
        }

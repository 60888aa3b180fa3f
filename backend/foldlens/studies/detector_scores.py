"""One score as a detector of one type of site: within each protein, and within each residue type of each."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from foldlens import bootstrap
from foldlens.bootstrap import Estimate
from foldlens.proteins.known_sites import SITE_TYPES, SiteType
from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.auroc import mean_auroc
from foldlens.studies.cohort import Cohort
from foldlens.studies.probes import require_groups, split

_PERMUTATIONS = 200


def _auroc_from_ranks(ranks: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The AUROC of each row of `truth`."""
    positives = truth.sum(-1)
    return np.asarray((truth @ ranks - positives * (positives + 1) / 2) / (positives * (len(ranks) - positives)))


class SiteDetection:
    """Finding one type of site, in the proteins that have it.

    Their homology clusters are split in two, and each half is scored with the feature that the other half chose.
    """

    def __init__(self, cohort: Cohort, kind: SiteType) -> None:
        self.name = kind.replace("_", " ")
        column = SITE_TYPES.index(kind)
        self.proteins = cohort.protein_indices()
        self.groups = cohort.groups()
        self.letters = cohort["letter"]
        self.truth = cohort["marks"][:, column]
        has_site = np.bincount(self.proteins, self.truth) > 0
        self.used = cohort["covered"][:, column] & has_site[self.proteins]
        require_groups(self.name, self.groups[self.used & self.truth])

    @cached_property
    def _halves(self) -> list[np.ndarray]:
        half = split(self.groups, 2, self.used) == 0
        return [self.used & half, self.used & ~half]

    def _strata(self, within_type: bool) -> np.ndarray:
        """A number for each residue. Residues are compared only with those of the same number."""
        return np.asarray(self.proteins * len(ALPHABET) + self.letters * within_type)

    def best_feature(self, code: sparse.csr_array, within_type: bool) -> np.ndarray:
        """At each residue, the activation of the feature that did best in the other half."""
        columns = code.tocsc()
        scores = np.full(len(self.truth), np.nan)
        for choosing, scored in (self._halves, self._halves[::-1]):
            aurocs = mean_auroc(columns, self.truth, np.where(choosing, self._strata(within_type), -1))
            if aurocs is not None:
                scores[scored] = columns[:, [aurocs.argmax()]].toarray()[scored, 0]
        return scores

    def type_prior(self) -> np.ndarray:
        """At each residue, how often its amino acid is such a site in the other half."""
        scores = np.full(len(self.truth), np.nan)
        for choosing, scored in (self._halves, self._halves[::-1]):
            sites = np.bincount(self.letters, choosing & self.truth, len(ALPHABET))
            residues = np.bincount(self.letters, choosing, len(ALPHABET))
            scores[scored] = (sites / residues.clip(1))[self.letters[scored]]
        return scores

    def _strata_with_both_classes(self, scores: np.ndarray, within_type: bool = False) -> list[np.ndarray]:
        """The rows of each stratum that holds both classes, among the residues that have a score."""
        rows = np.flatnonzero(self.used & np.isfinite(scores))
        strata = self._strata(within_type)
        rows = rows[np.argsort(strata[rows], kind="stable")]
        parts = np.split(rows, np.flatnonzero(np.diff(strata[rows])) + 1)
        return [part for part in parts if 0 < self.truth[part].sum() < len(part)]

    def _mean(self, values: list[float], strata: list[np.ndarray]) -> Estimate:
        return bootstrap.mean(np.array(values), self.groups[[rows[0] for rows in strata]])

    def auroc(self, scores: np.ndarray, within_type: bool = False) -> Estimate:
        strata = self._strata_with_both_classes(scores, within_type)
        return self._mean(
            [float(_auroc_from_ranks(rankdata(scores[rows]), self.truth[rows])) for rows in strata], strata
        )

    def overlap(self, scores: np.ndarray) -> Estimate:
        """The IoU of the known residues with those where the score is over half its peak in that protein."""
        strata = self._strata_with_both_classes(scores)
        sets = ((scores[rows] > scores[rows].max() / 2, self.truth[rows]) for rows in strata)
        return self._mean([(fires & known).sum() / (fires | known).sum() for fires, known in sets], strata)

    def significant(self, scores: np.ndarray) -> Estimate:
        """The share of proteins whose AUROC has p < 0.05 when their residues are permuted."""
        strata = self._strata_with_both_classes(scores)
        random = np.random.default_rng(0)
        passed = []
        for rows in strata:
            ranks = rankdata(scores[rows])
            truth = self.truth[rows]
            null = _auroc_from_ranks(ranks, random.permuted(np.tile(truth, (_PERMUTATIONS, 1)), axis=1))
            as_high = (null >= _auroc_from_ranks(ranks, truth)).sum()
            p_value = (1 + as_high) / (1 + _PERMUTATIONS)
            passed.append(float(p_value < 0.05))
        return self._mean(passed, strata)

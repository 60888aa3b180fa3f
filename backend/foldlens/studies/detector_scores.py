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


def _ranks_won(ranks: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The AUROC of each row of `truth`."""
    positives = truth.sum(-1)
    return np.asarray((truth @ ranks - positives * (positives + 1) / 2) / (positives * (len(ranks) - positives)))


class Detection:
    """Of the proteins that have such a site. Each half of their clusters is scored with what the other half chose."""

    def __init__(self, cohort: Cohort, kind: SiteType) -> None:
        self.name = kind.replace("_", " ")
        column = SITE_TYPES.index(kind)
        self.proteins = cohort.owners()
        self.groups = cohort.groups()
        self.letters = cohort["letter"]
        self.truth = cohort["marks"][:, column]
        self.used = cohort["covered"][:, column] & (np.bincount(self.proteins, self.truth) > 0)[self.proteins]
        require_groups(self.name, self.groups[self.used & self.truth])

    @cached_property
    def _halves(self) -> list[np.ndarray]:
        half = split(self.groups, 2, self.used) == 0
        return [self.used & half, self.used & ~half]

    def _cells(self, within_type: bool) -> np.ndarray:
        return np.asarray(self.proteins * len(ALPHABET) + self.letters * within_type)

    def best_feature(self, code: sparse.csr_array, within_type: bool) -> np.ndarray:
        """Its activation at each residue."""
        columns = code.tocsc()
        scores = np.full(len(self.truth), np.nan)
        for choosing, scored in (self._halves, self._halves[::-1]):
            merits = mean_auroc(columns, self.truth, np.where(choosing, self._cells(within_type), -1))
            if merits is not None:
                scores[scored] = columns[:, [merits.argmax()]].toarray()[scored, 0]
        return scores

    def type_prior(self) -> np.ndarray:
        scores = np.full(len(self.truth), np.nan)
        for choosing, scored in (self._halves, self._halves[::-1]):
            sites, all_ = (np.bincount(self.letters, rows, len(ALPHABET)) for rows in (choosing & self.truth, choosing))
            scores[scored] = (sites / all_.clip(1))[self.letters[scored]]
        return scores

    def _mixed(self, scores: np.ndarray, within_type: bool = False) -> list[np.ndarray]:
        """The rows of each cell that holds both classes, among the residues that have a score."""
        rows = np.flatnonzero(self.used & np.isfinite(scores))
        cells = self._cells(within_type)
        rows = rows[np.argsort(cells[rows], kind="stable")]
        parts = np.split(rows, np.flatnonzero(np.diff(cells[rows])) + 1)
        return [part for part in parts if 0 < self.truth[part].sum() < len(part)]

    def _mean(self, values: list[float], cells: list[np.ndarray]) -> Estimate:
        return bootstrap.mean(np.array(values), self.groups[[rows[0] for rows in cells]])

    def auroc(self, scores: np.ndarray, within_type: bool = False) -> Estimate:
        cells = self._mixed(scores, within_type)
        return self._mean([float(_ranks_won(rankdata(scores[rows]), self.truth[rows])) for rows in cells], cells)

    def overlap(self, scores: np.ndarray) -> Estimate:
        """The IoU of the known residues with those where the score is over half its peak in that protein."""
        cells = self._mixed(scores)
        sets = ((scores[rows] > scores[rows].max() / 2, self.truth[rows]) for rows in cells)
        return self._mean([(fires & known).sum() / (fires | known).sum() for fires, known in sets], cells)

    def significant(self, scores: np.ndarray) -> Estimate:
        """The share of proteins whose AUROC has p < 0.05 when their residues are permuted."""
        cells = self._mixed(scores)
        random = np.random.default_rng(0)
        passed = []
        for rows in cells:
            ranks = rankdata(scores[rows])
            truth = self.truth[rows]
            null = _ranks_won(ranks, random.permuted(np.tile(truth, (_PERMUTATIONS, 1)), axis=1))
            passed.append(float((1 + (null >= _ranks_won(ranks, truth)).sum()) / (1 + _PERMUTATIONS) < 0.05))
        return self._mean(passed, cells)

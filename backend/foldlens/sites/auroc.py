"""Every feature's AUROC at once, as a mean over groups of residues, without making a sparse code dense."""

import numpy as np
from scipy import sparse

_COLUMNS_AT_ONCE = 1024


def _count_wins(cells: np.ndarray, values: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, ...]:
    """The cells that have entries and, for each, its positives, its negatives, and how often a positive ranks higher.

    A cell is one feature within one group.
    """
    wins = 0.0
    # Counting once with ties won and once with them lost makes a tie worth half.
    for last in (1, 0):
        # One integer key sorts by cell, then value, then class, because positive floats sort as their bits do.
        keys = np.sort(cells << 32 | values.view(np.int32).astype(np.int64) << 1 | (truth == last))
        positive = (keys & 1) == last
        starts = np.flatnonzero(np.diff(keys >> 32, prepend=-1))
        below = np.cumsum(~positive)
        positives = np.add.reduceat(positive, starts, dtype=np.int64)
        wins = wins + (np.add.reduceat(below * positive, starts) - positives * (below - ~positive)[starts]) / 2
    return keys[starts] >> 32, positives, np.diff(starts, append=len(keys)) - positives, np.asarray(wins)


def mean_auroc(activations: sparse.csc_array, truth: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each feature's mean AUROC over the groups that hold both classes, or None if no group does.

    A residue whose group number is negative is left out.
    """
    rows = np.flatnonzero(groups >= 0)
    group = np.unique(groups[rows], return_inverse=True)[1]
    positives = np.bincount(group, truth[rows])
    negatives = np.bincount(group, ~truth[rows])
    mixed = positives * negatives > 0
    if not mixed.any() or not activations.shape[1]:
        return None

    rows = rows[mixed[group]]
    group = group[mixed[group]]
    scores = np.full(activations.shape[1], 0.5)
    for first in range(0, len(scores), _COLUMNS_AT_ONCE):
        entries = activations[:, first : first + _COLUMNS_AT_ONCE][rows].tocoo()
        if entries.nnz:
            cells = entries.col.astype(np.int64) * len(mixed) + group[entries.row]
            cells, firing, misfiring, wins = _count_wins(
                cells, entries.data.astype(np.float32), truth[rows][entries.row]
            )
            column, within = np.divmod(cells, len(mixed))
            silent = positives[within] - firing
            rightly_silent = negatives[within] - misfiring
            auroc = (wins + (firing + silent / 2) * rightly_silent) / (positives * negatives)[within]
            np.add.at(scores, first + column, (auroc - 0.5) / mixed.sum())
    return scores

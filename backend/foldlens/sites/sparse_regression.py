"""Fit a detector's rule: a logistic regression on a few features, which are added by how much each could help."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from foldlens.proteins.sequences import ALPHABET
from foldlens.sites.candidates import Codes
from foldlens.sites.records import Rule

MOST_FEATURES = 32
_FEATURES_ADDED_PER_ROUND = (1, 1, 2, 2, 2, 4, 4, 4, 4, 4, 4)
_MAX_ROWS_PER_CLASS = 12_000
_POSITIVES_PER_FEATURE = 8
_RARE_RESIDUE = 0.004


def fit_rule(
    codes: Codes, truth: np.ndarray, weights: np.ndarray, allowed: np.ndarray, window: int, random: np.random.Generator
) -> Rule:
    """A rule, not yet calibrated, that predicts `truth` from residue type and a few features.

    `weights` is zero on residues that may not be learned from, and `allowed` marks the features that may be used.
    """
    shares = np.bincount(codes.letters, truth * weights, len(ALPHABET)) / (truth @ weights)
    letters = np.arange(len(ALPHABET)) if window > 1 else np.flatnonzero(shares > _RARE_RESIDUE)
    usable = (weights > 0) & np.isin(codes.letters, letters)
    if truth[usable].all():  # Every residue of these types is a site, so the type is the whole rule.
        return Rule(bias={ALPHABET[letter]: 10.0 for letter in letters}, weights={}, window=window)

    # Each class is thinned to a bounded number of rows, and weighted back up.
    kept = np.minimum(1, _MAX_ROWS_PER_CLASS / np.bincount(truth[usable], minlength=2))[truth.astype(int)]
    rows = np.flatnonzero(usable & (random.random(len(truth)) < kept))
    weights = (weights / kept)[rows]
    truth = truth[rows]

    averaging = codes.averaging(window)[rows]
    roots = codes.roots
    squares = codes.activations
    design = (codes.letters[rows, None] == letters).astype(float)
    chosen: list[int] = []
    scales: list[float] = []
    model = LogisticRegression(solver="newton-cholesky", C=0.3, tol=1e-4).fit(design, truth, weights)
    max_features = min(MOST_FEATURES, truth.sum() // _POSITIVES_PER_FEATURE)
    for added in _FEATURES_ADDED_PER_ROUND if allowed.any() else ():
        probabilities = model.predict_proba(design)[:, 1]
        slope = weights * (truth - probabilities)
        curvature = weights * probabilities * (1 - probabilities)
        gradient = (averaging.T @ slope).astype(np.float32) @ roots
        hessian = (averaging.T @ curvature).astype(np.float32) @ squares
        # The gain of a Newton step. Adding half the median curvature keeps a feature that fires in one family alone
        # from looking best just because it is rare.
        gain = np.where(allowed, gradient**2 / (hessian + 0.5 * np.median(hessian[allowed]) + 1e-6), 0)
        gain[chosen] = 0
        ranked = np.argsort(-gain, kind="stable")[: min(added, max_features - len(chosen))]
        best = [int(column) for column in ranked if gain[column] > 0]
        if not best:
            break

        columns = (averaging @ roots[:, best]).toarray()
        scale = columns.max(0).clip(1e-6) / 3
        design = np.hstack([design, columns / scale])
        chosen = chosen + best
        scales = [*scales, *scale]
        model.fit(design, truth, weights)

    bias, slopes = np.split(model.coef_[0], [len(letters)])
    return Rule(
        bias={ALPHABET[letter]: value for letter, value in zip(letters, bias + model.intercept_, strict=True)},
        weights={codes.features[column]: value for column, value in zip(chosen, slopes / scales, strict=True)},
        window=window,
    )

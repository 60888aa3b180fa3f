"""Linear probes. Every row is predicted by a probe that saw none of its group, not even to choose its penalty."""

import warnings
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

from foldlens.atlas.study_records import FEWEST_GROUPS
from foldlens.studies.findings import MissingData

Predictor: TypeAlias = np.ndarray | sparse.sparray

_FOLDS = 3
_MAX_ROWS = 40_000
_PENALTIES = (10.0, 1.0, 0.1, 0.01)
_RIDGE_PENALTIES = np.logspace(3, -2, 6)


def split(groups: np.ndarray, folds: int, wanted: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold. Groups stay whole, and those that hold a `wanted` row are dealt out evenly."""
    names, group = np.unique(groups, return_inverse=True)
    order = np.random.default_rng(0).permutation(len(names))
    if wanted is not None:
        order = order[np.argsort(np.bincount(group, wanted)[order] == 0, kind="stable")]
    return np.asarray(np.argsort(order)[group] % folds)


def require_groups(what: str, groups: np.ndarray, truth: np.ndarray | None = None) -> None:
    sides = [groups] if truth is None else [groups[truth], groups[~truth]]
    if (found := min(len(np.unique(side)) for side in sides)) < FEWEST_GROUPS:
        classes = "" if truth is None else " with each class"
        raise MissingData(
            f"{what[0].upper()}{what[1:]} needs {FEWEST_GROUPS} homology clusters{classes}, and has {found}."
        )


def subsample_rows(rows: np.ndarray) -> np.ndarray:
    """A random sample of the rows, in order, small enough to fit a probe on."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:_MAX_ROWS])


def _design_matrix(predictors: Sequence[Predictor]) -> np.ndarray:
    """Each predictor has a total variance of one, so that a wide state and a sparse code are penalised alike."""
    parts = []
    for predictor in predictors:
        if isinstance(predictor, np.ndarray):
            part = predictor.reshape(len(predictor), -1).astype(np.float32)
            part /= part.std(0).clip(1e-6)
        else:
            part = predictor[:, np.unique(predictor.nonzero()[1])].sqrt().toarray().astype(np.float32)
        part -= part.mean(0)
        parts.append(part / max(1e-6, np.sqrt(part.var(0).sum())))
    return np.hstack([*parts, np.zeros((len(parts[0]), 1), np.float32)])


def _logistic(design: np.ndarray, truth: np.ndarray, validation: np.ndarray) -> LogisticRegression:
    model = LogisticRegression(warm_start=True, tol=1e-5)
    fitting = (design[~validation], truth[~validation])
    held = design[validation]
    losses = []
    for penalty in _PENALTIES:
        probabilities = model.set_params(C=1 / penalty).fit(*fitting).predict_proba(held)
        losses.append(log_loss(truth[validation], probabilities))
        if losses[-1] > min(losses):
            break
    return model.set_params(C=1 / _PENALTIES[np.argmin(losses)]).fit(design, truth)


def _ridge(design: np.ndarray, target: np.ndarray, validation: np.ndarray) -> Ridge:
    copies = np.tile(target[~validation, None], len(_RIDGE_PENALTIES))
    predicted = Ridge(_RIDGE_PENALTIES).fit(design[~validation], copies).predict(design[validation])
    errors = ((predicted - target[validation, None]) ** 2).sum(0)
    return Ridge(_RIDGE_PENALTIES[errors.argmin()]).fit(design, target)


def probe(predictors: Sequence[Predictor], target: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Held-out predictions: log-odds by logistic regression if the target is boolean, or else by ridge regression."""
    design = _design_matrix(predictors)
    predicted = np.zeros(len(target))
    binary = target.dtype == bool
    rarer = (target if target.mean() < 0.5 else ~target) if binary else None
    folds = split(groups, _FOLDS, rarer)
    for fold in range(_FOLDS):
        held = folds == fold
        validation = split(groups[~held], _FOLDS, None if rarer is None else rarer[~held]) == 0
        if not binary:
            predicted[held] = _ridge(design[~held], target[~held], validation).predict(design[held])
        elif all(0 < side.mean() < 1 for side in (target[~held][validation], target[~held][~validation])):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = _logistic(design[~held], target[~held], validation)
            # The training side's prior is subtracted, since it differs between folds and would bias a pooled AUROC.
            prior = np.log(target[~held].sum() / (~target[~held]).sum())
            predicted[held] = model.decision_function(design[held]) - prior
    return predicted

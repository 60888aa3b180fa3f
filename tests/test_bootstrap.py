import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import r2_score, roc_auc_score

from foldlens import bootstrap


@given(st.integers(0, 1000))
def test_a_statistic_of_draw_counts_equals_the_library_s_on_the_rows_drawn(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(6, size=60) * 1.0
    target = random.normal(size=60)
    drawn = random.integers(1, 4, 60)
    rows = np.arange(60).repeat(drawn)
    truth = target > np.median(target)
    assert bootstrap.auroc(scores, truth)(drawn) == pytest.approx(roc_auc_score(truth[rows], scores[rows]))
    assert bootstrap.r_squared(scores, target)(drawn) == pytest.approx(r2_score(target[rows], scores[rows]))
    assert bootstrap.spearman(scores, target)(np.ones(60)) == pytest.approx(stats.spearmanr(scores, target).statistic)


def test_copies_within_a_group_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=200)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    found = bootstrap.mean(values.repeat(30), np.arange(200).repeat(30))
    assert (found.low, found.high, found.groups) == pytest.approx((*expected, 200), abs=0.015)


def test_one_group_has_no_interval():
    assert bootstrap.mean(np.array([1.0, 3.0]), np.zeros(2)) == (2, None, None, 1)

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import roc_auc_score

from foldlens.proteins.known_sites import SITE_TYPES, Known, KnownSite
from foldlens.proteins.sequences import residue_ids
from foldlens.sites.auroc import mean_auroc
from foldlens.sites.caller import check_site
from foldlens.sites.candidates import Codes, candidates
from foldlens.sites.detectors import fit_detector
from foldlens.taps import Tap
from tests.features.planted import population


def known(sequence, random):
    """A fifth of the proteins come from a source that says nothing of any site."""
    sites = [KnownSite("disulfide", at, at) for at, letter in enumerate(sequence, 1) if letter == "C"]
    sites = [site for site in sites if random.random() < 0.4]
    start, active = int(random.integers(5, 35)), int(random.integers(1, 60))
    sites += [KnownSite("transmembrane", start, start + 20), KnownSite("active_site", active, active)]
    return Known(tuple(sites), frozenset(SITE_TYPES if random.random() < 0.8 else ()))


@pytest.fixture(scope="module")
def proteins():
    return population(400, known)


@pytest.fixture(scope="module")
def codes(proteins):
    """Noise, but for one feature that reads cysteine, two that each see most disulfides, and a patchy membrane one."""
    random, residues = np.random.default_rng(0), proteins.residues
    single, lm = (random.random((2, len(residues), 40)) < 0.03).astype(float)
    bonded, membrane = (residues.marks[:, SITE_TYPES.index(kind)] for kind in ("disulfide", "transmembrane"))
    cysteine = residues.letter == residue_ids("C")[0]
    single[:, 0] = cysteine
    single[:, 1] = np.where(cysteine, bonded * (random.random(len(residues)) < 0.6), random.random(len(residues)) < 0.3)
    lm[:, 2] = bonded * (random.random(len(residues)) < 0.5)
    lm[:, 3] = membrane * (random.random(len(residues)) < 0.7)
    by_tap = {Tap("single", 0): single, Tap("lm", 1): lm}
    matrices = {
        tap: sparse.csr_array((code * (1 + random.random(code.shape))).astype(np.float32))
        for tap, code in by_tap.items()
    }
    return Codes.of(matrices, residues.letter, residues.position)


def test_a_combination_finds_more_than_any_one_feature_and_residue_type_finds_nothing(proteins, codes):
    detector = fit_detector("disulfide", proteins, codes, 0)
    report, rule = detector.report, detector.rule
    assert (detector.called, list(rule.bias), len(rule.weights) <= 32) == (True, ["C"], True)
    assert sorted(rule.weights, key=rule.weights.get)[-2:] in (["lm.1.2", "single.0.1"], ["single.0.1", "lm.1.2"])
    assert report.held_out.precision > 0.9
    assert report.held_out.recall == pytest.approx(1 - 0.4 * 0.5, abs=0.1)
    assert report.without_lm.recall == pytest.approx(0.6, abs=0.1)
    assert (report.residue_type_only.calls, report.residue_type_only.best_recall) == (0, 0)
    assert (report.by_auroc.id, report.by_within_type_auroc.id) == ("single.0.0", "single.0.1")
    assert report.by_auroc.within_type_auroc == pytest.approx(0.5, abs=0.1)

    residues = proteins.residues
    scored = proteins.held[proteins.protein_of] & residues.covered[:, 0]
    assert sum(outcome.known for outcome in report.by_origin.values()) == residues.marks[scored, 0].sum()
    calls = candidates("disulfide", np.where(scored, codes.logits(rule), -np.inf), residues.position)
    assert rule.probabilities(calls.logits).mean() == pytest.approx(residues.marks[calls.starts, 0].mean(), abs=0.05)


def test_a_span_is_called_whole_from_a_patchy_feature(proteins, codes):
    held = fit_detector("transmembrane", proteins, codes, 0).report.held_out
    assert min(held.precision, held.recall) > 0.9


@pytest.mark.parametrize(("kind", "reason"), [("active_site", "did not reach"), ("glycosylation", "one has 0")])
def test_a_type_with_no_signal_or_no_examples_is_not_called(proteins, codes, kind, reason):
    detector = fit_detector(kind, proteins, codes, 0)
    assert not detector.called
    assert reason in detector.reason


def test_a_span_never_runs_into_the_next_chain_and_a_hairpin_is_two():
    positions, logits = np.append(np.arange(1, 51), np.arange(1, 21)), np.ones(70)
    logits[24] = 0.1
    calls = candidates("transmembrane", logits, positions)
    assert (calls.starts.tolist(), calls.stops.tolist()) == ([0, 25, 50], [24, 50, 70])


@given(st.integers(0, 1000))
def test_sparse_auroc_equals_scikit_learns_with_ties(seed):
    random = np.random.default_rng(seed)
    values = (random.integers(4, size=(60, 5)) * (random.random((60, 5)) < 0.5)).astype(np.float32)
    truth, groups = random.random(60) < 0.3, random.integers(-1, 6, 60)
    mixed = [groups == group for group in range(6) if len(set(truth[groups == group])) == 2]
    expected = [np.mean([roc_auc_score(truth[rows], column[rows]) for rows in mixed]) for column in values.T]
    np.testing.assert_allclose(mean_auroc(sparse.csc_array(values), truth, groups), expected)


def test_a_type_is_withheld_if_one_kind_of_protein_fails_though_the_pool_passes(proteins, codes):
    """One protein in seven is of a kind whose cysteines look bonded, and are not."""
    odd = np.arange(len(proteins.proteins)) % 7 == 0
    marks = proteins.residues.marks & ~(odd & proteins.held)[proteins.protein_of, None]
    kinds = [
        replace(one, origin="yeast" if is_odd else "venoms") for one, is_odd in zip(proteins.proteins, odd, strict=True)
    ]
    mixed = replace(proteins, proteins=kinds, residues=replace(proteins.residues, marks=marks))
    detector = fit_detector("disulfide", mixed, codes, 0)
    assert detector.report.held_out.precision > 0.8
    assert not detector.called
    assert "from yeast were right" in detector.reason


@pytest.mark.parametrize(
    ("kind", "start", "end", "passed"),
    [
        ("glycosylation", 1, 1, True),
        ("glycosylation", 4, 4, False),
        ("signal_peptide", 1, 35, True),
        ("signal_peptide", 1, 36, False),
    ],
)
def test_the_papers_checks(kind, start, end, passed):
    assert check_site(kind, start, end, "NGTNPS" * 7, None).passed == passed

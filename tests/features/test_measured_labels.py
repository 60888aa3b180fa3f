import numpy as np
import pytest
from sklearn.metrics import f1_score, recall_score

from foldlens.features.concepts import concept_of
from foldlens.features.measured_labels.labeller import Activity, Labeller, strong_threshold
from foldlens.features.measured_labels.term_table import TermTable
from foldlens.features.population import Sites
from foldlens.features.residue_properties import EXPERIMENT, STRAND
from foldlens.proteins.sequences import residue_ids
from tests.features.planted import LENGTH, population


@pytest.fixture(scope="module")
def proteins():
    return population(900)


@pytest.fixture(scope="module")
def residues(proteins):
    return Labeller(TermTable(Sites.every_residue(proteins)))


@pytest.fixture(scope="module")
def pairs(proteins):
    """Near pairs are sampled five times as often as far ones."""
    random = np.random.default_rng(1)
    i = random.integers(len(proteins.residues), size=400_000)
    j = i // LENGTH * LENGTH + random.integers(LENGTH, size=len(i))
    weights = np.where(np.abs(i - j) < 8, 1.0, 5.0)
    kept = random.random(len(i)) < 1 / weights
    return Labeller(TermTable(Sites(proteins, np.stack([i, j])[:, kept], weights[kept])))


def label(labeller, strongly, weakly=0.0):
    """Of a feature that fires strongly where it is told, and weakly at a share of the other sites."""
    random = np.random.default_rng(2)
    values = np.where(strongly, 1 + random.random(len(strongly)), 0.5 * (random.random(len(strongly)) < weakly))
    activity = Activity(np.flatnonzero(values), values[values > 0])
    return labeller.label(activity, strong_threshold(activity, labeller.facts)), values > 0


def of_type(proteins, letters):
    return np.isin(proteins.residues.letter, residue_ids(letters))


def test_a_planted_conjunction_is_named_and_scored_on_held_out_experiments(proteins, residues):
    known = proteins.residues
    truth = of_type(proteins, "ACFILMVWY") & (known.shape == STRAND) & (known.exposure < 0.2)
    found, fires = label(residues, truth & (np.arange(len(truth)) % 4 > 0), weakly=0.01)
    assert (found["label"], found["kind"]) == ("Buried hydrophobic residue in a strand", "concept")
    scored = residues.facts.sites.held & (known.source == EXPERIMENT)
    measured = found["measurement"]
    assert (measured["fit"], measured["scored_on"]) == (1, "an experimental structure")
    assert measured["background"] == pytest.approx(truth[scored].mean())
    assert measured["specificity"] == pytest.approx(recall_score(truth[scored], fires[scored]))
    assert measured["f1"] == pytest.approx(f1_score(truth[scored], fires[scored]))


def test_residue_type_alone_is_flagged_and_a_neighbours_is_not(proteins, residues):
    own, _ = label(residues, of_type(proteins, "G"))
    assert (own["label"], own["kind"], own["category"], own["plain"]) == ("Glycine", "identity", "chemical", True)
    beside, _ = label(residues, np.roll(of_type(proteins, "P"), -1))
    assert (beside["label"], beside["kind"]) == ("Residue just before a proline", "concept")


def test_shuffled_features_are_unexplained(residues):
    random = np.random.default_rng(3)
    for rate in np.geomspace(0.001, 0.3, 30):
        assert label(residues, random.random(len(residues.facts.sites)) < rate)[0] == {"label": "unexplained"}


def test_a_label_that_holds_only_where_it_was_chosen_is_dropped(proteins, residues):
    firing = np.where(residues.facts.sites.held, of_type(proteins, "W"), of_type(proteins, "G"))
    assert label(residues, firing)[0] == {"label": "unexplained"}


def test_agreeing_with_the_models_own_fold_earns_no_structural_label(proteins, residues):
    known = proteins.residues
    by_chance = np.random.default_rng(4).random(len(known)) < 0.02
    assert label(residues, np.where(known.source == EXPERIMENT, by_chance, known.exposure < 0.2))[0] == {
        "label": "unexplained"
    }


def test_a_pair_label_has_a_direction_and_a_natural_background(proteins, pairs):
    i, j = pairs.facts.sites.ends
    found, _ = label(pairs, (j - i == 4) & of_type(proteins, "DE")[i])
    assert (found["label"], found["category"]) == ("Pairs from an acidic residue, 4 forward in sequence", "local/turn")
    assert found["measurement"]["background"] == pytest.approx(0.1 * (LENGTH - 4) / LENGTH**2, rel=0.2)


@pytest.mark.parametrize(
    ("feature", "label", "concept"),
    [
        ("lm.30.1", "C2H2-type zinc finger: zinc-binding site, the histidines", "Zinc ligands"),
        ("lm.30.1", "EF-hand domain", "Domains and repeats"),
        ("single.0.1", "Buried leucine in a helix", "Buried faces of helices"),
        ("single.0.1", "Residue in a helix, just after a buried residue", "Helices"),
        ("single.0.1", "Buried residue outside helices", "The packed core"),
        ("single.0.1", "Helix-breaking residue", "Other residue types"),
        ("single.0.1", "Glycine with positive φ", "Turns"),
        ("single.0.1", "Residue 3 before a residue with positive φ", "Beside a kind of residue"),
        ("single.0.1", "Something else altogether", "Other"),
        ("pair.0.1", "Antiparallel strand partners", "Antiparallel strand pairing"),
        ("pair.0.1", "Pairs to a residue in an antiparallel strand", "Pairs of particular residues"),
        ("pair.0.1", "Pairs from a residue with no long-range contact", "Pairs of particular residues"),
        ("pair.0.1", "Pairs, 1 to 2 back in sequence", "Neighbours in sequence"),
        ("pair.0.1", "Pairs, 12 to 23 back in sequence", "Separation in sequence"),
        ("pair.0.1", "unexplained", None),
    ],
)
def test_a_concept_is_true_of_its_labels(feature, label, concept):
    assert concept_of(feature, label) == concept

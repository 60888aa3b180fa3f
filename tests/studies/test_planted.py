"""Each study finds an effect that is planted, and none once it is shuffled."""

import numpy as np
import pytest
import torch
from scipy import sparse

from foldlens.circuits.biochemistry import EdgeEnd
from foldlens.circuits.records import Ablation
from foldlens.dictionaries.dictionary import Dictionary
from foldlens.features.residue_properties import STRAND
from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import ALPHABET
from foldlens.studies import (
    circuit,
    detection,
    dictionaries,
    distance,
    increment,
    labels,
    quality,
    representations,
    retrieval,
    variants,
)
from foldlens.studies.findings import MissingData
from foldlens.studies.samples import RELATIONS
from tests.studies.planted import FEATURES, LANGUAGE, LENGTH, PAIR, PROTEINS, SINGLE, Planted, estimates, holds

ACTIVE_SITE = SITE_TYPES.index("active_site")


@pytest.fixture
def data():
    return Planted()


def test_the_sweep_rebuilds_states_of_few_directions_and_not_their_shuffled_channels():
    random = np.random.default_rng(0)
    states = (random.normal(size=(600, 3)) @ random.normal(size=(3, 128))).astype(np.float32)
    groups = np.arange(600) // 20

    def swept(states):
        return list(dictionaries.sweep_at(SINGLE, states, groups, 24, 100))

    found, *too_large = swept(states)
    assert found.series == "k = 16"
    assert found.estimate.low > 0.9
    assert [str(one)[:7] for one in too_large] == ["k = 32 ", "k = 64 ", "k = 128"]
    assert swept(random.permuted(states, axis=0))[0].estimate.high < 0.25


def test_cka_sees_a_rotation_as_the_same_and_a_shuffle_as_unrelated(data):
    data.arrays[f"{SINGLE} state"] = (
        3 * data[f"{LANGUAGE} state"] @ np.linalg.qr(data.random.normal(size=(8, 8)))[0] + 5
    )

    def likeness():
        return estimates(representations.similarities(data.cohort, [LANGUAGE], [SINGLE]))[
            "cka_by_depth", "single.1", "lm.2"
        ]

    assert likeness().value == pytest.approx(1)
    data.shuffle(f"{SINGLE} state")
    assert likeness().high < 0.03


def test_cka_equals_its_gram_form(data):
    states = {tap: data[f"{tap} state"][0] for tap in (LANGUAGE, SINGLE)}
    centring = np.eye(LENGTH) - 1 / LENGTH
    one, other = (centring @ rows @ rows.T @ centring for rows in states.values())
    expected = (one * other).sum() / np.linalg.norm(one) / np.linalg.norm(other)
    assert representations.linear_cka(states)[LANGUAGE, SINGLE] == pytest.approx(expected, rel=1e-5)


def test_recycles_agree_where_the_state_is_kept():
    states = torch.randn(200, 32, generator=torch.Generator().manual_seed(0))
    dictionary = Dictionary(torch.eye(32), torch.zeros(32), torch.eye(32), torch.zeros(32), 2)
    assert representations.agreement(dictionary, states, 2 * states) == pytest.approx([1, 1])
    assert max(representations.agreement(dictionary, states, states.roll(1, 0))) < 0.1


def test_a_depth_probe_finds_burial_only_at_the_tap_that_holds_it(data):
    data[f"{SINGLE} state"][..., 0] = data["exposure"]

    def probed():
        return [one.estimate for one in representations.by_depth("", data.cohort, "burial", [LANGUAGE, SINGLE])]

    language, trunk = probed()
    assert holds(language, 0.5)
    assert trunk.low > 0.95
    data.shuffle("exposure")
    assert holds(probed()[1], 0.5)


def test_distance_is_read_from_the_code_that_holds_it(data):
    data.plant(PAIR, data["apart"] ** 2)
    found = estimates(distance.distances(data.cohort, [PAIR]))
    assert found.pop(("distance", "pair.1", "code")).low > 0.95
    assert len(found) == 3
    data.shuffle("apart")
    assert all(
        one.high < 0.03 for one in [*found.values(), *estimates(distance.distances(data.cohort, [PAIR])).values()]
    )


def test_a_relation_that_only_the_trunk_holds_is_a_gain_outside_the_band(data):
    data.plant(PAIR, data["truth"])

    def gains():
        found = estimates(increment.relation_increments(data.cohort, PAIR, ["residue contact"]))
        return [found["relations_gain", "residue contact", series] for series in ("gain", "shuffled code")]

    gain, band = gains()
    assert gain.low > 0.35
    assert -0.1 < band.low <= band.high < 0.1
    data.shuffle_code(PAIR)
    assert holds(gains()[0], 0)


def test_a_property_that_the_language_model_holds_too_is_no_gain(data):
    data.plant(SINGLE, data["shape"] == STRAND)
    data[f"{LANGUAGE} state"][..., 0] = data["shape"] == STRAND
    found = estimates(increment.residue_increments("shapes", data.cohort, LANGUAGE, SINGLE, ["strand"]))
    assert found["shapes", "strand", "language model"].value > 0.99
    assert abs(found["shapes_gain", "strand", "gain"].value) < 0.01


def test_choosing_within_type_passes_over_a_feature_that_only_reads_the_residue(data):
    data["marks"][:] = False
    data["marks"][..., ACTIVE_SITE] = sites = (data["letter"] == 0) & (data.random.random((PROTEINS, LENGTH)) < 0.3)
    data.plant(SINGLE, data["letter"] == 0)
    data.plant(SINGLE, np.where(data["letter"] == 0, 0.6 * sites, 1), feature=1)
    findings = list(detection.best_features(data.cohort, SINGLE))
    found = estimates(findings)
    assert sum(isinstance(one, MissingData) for one in findings) == len(SITE_TYPES) - 1
    assert found["raw", "active site", "chosen by raw AUROC"] == found["raw", "active site", "residue type alone"]
    assert found["within_type", "active site", "chosen by raw AUROC"].value == 0.5
    assert found["within_type", "active site", "chosen within type"].value == 1
    assert found["localisation", "active site", "IoU"].value == pytest.approx(0.3, abs=0.06)
    assert found["localisation", "active site", "share significant"].value > 0.6
    data.shuffle_code(SINGLE)
    found = estimates(detection.best_features(data.cohort, SINGLE))
    assert holds(found["within_type", "active site", "chosen within type"], 0.5)
    assert found["localisation", "active site", "share significant"].value < 0.15


def test_each_baseline_is_scored_by_its_own_signal(data):
    sites = data["marks"][..., ACTIVE_SITE]
    data["ca"][sites] *= 0.05

    def scored():
        conservation = dict.fromkeys(("raw", "within type"), sites.ravel() * -1.0)
        found = estimates(detection.beside_baselines(data.cohort, {"trunk feature": SINGLE}, conservation))
        return {series: one for (_, item, series), one in found.items() if item == "active site, raw"}

    found = scored()
    assert found["nearness to the centroid"].low > 0.9
    assert found["conservation"].value == 0
    assert holds(found["trunk feature"], 0.5)
    data.shuffle("ca")
    assert holds(scored()["nearness to the centroid"], 0.5)


def test_calls_are_split_by_confidence(data):
    confidence = data.random.uniform(50, 90, (PROTEINS, 10))
    kinds = np.full(confidence.shape, SITE_TYPES.index("signal_peptide"))
    data.arrays |= {"call_plddt": confidence, "call_type": kinds, "call_passed": 1.0 * (confidence >= 70)}

    def rates():
        found = estimates(detection.checked_calls(data.cohort))
        return [found["calls", "signal peptide", f"confidence {side} 70"] for side in "≥<"]

    assert [one.value for one in rates()] == [1, 0]
    data.shuffle("call_passed")
    assert all(holds(one, 0.5) for one in rates())


def test_disulfide_calls_are_set_beside_every_cysteine(data):
    cysteines = data["letter"] == 0
    data["letter"][cysteines] = ALPHABET.index("C")
    paired = cysteines & (np.arange(LENGTH) < 10)
    calls = np.ones((PROTEINS, 2))
    kinds = np.full(calls.shape, SITE_TYPES.index("disulfide"))
    data.arrays |= {"paired": paired, "call_plddt": 80 * calls, "call_type": kinds, "call_passed": calls}
    found = estimates(detection.checked_calls(data.cohort))
    assert found["calls", "disulfide", "all calls"].value == 1
    assert found["calls", "disulfide", "every cysteine"].value == pytest.approx(paired.sum() / cysteines.sum())


def test_withheld_statistics_predict_the_answers_that_they_drove():
    random = np.random.default_rng(0)
    purity, density = random.random((2, 300))
    topics = np.where(density > 0.8, "functional site", np.where(purity > 0.75, "chemical", "burial"))

    def named(order):
        return [
            labels.WrittenLabel(SINGLE, at, "", topics[at], purity[at] > 0.75, purity[to], density[to])
            for at, to in enumerate(order)
        ]

    assert [one.estimate.value for one in labels.withheld_checks(named(range(300)))] == [1, 1]
    assert [holds(one.estimate, 0.5) for one in labels.withheld_checks(named(random.permutation(300)))] == [True] * 2
    share = labels.geometry_share(named(range(300)))
    assert (share.value, share.groups) == (
        pytest.approx(np.mean(purity[density <= 0.8] <= 0.75)),
        (density <= 0.8).sum(),
    )


def test_label_groups_dissociate_until_the_labels_are_shuffled(data):
    for feature, relation in enumerate(("strand pairing", "helix i to i+4")):
        data.plant(PAIR, data["truth"] & (data["relation"] == RELATIONS.index(relation)), feature)
    words = ["Antiparallel β partners", "One helical turn", *["Non-helical, far apart"] * (FEATURES - 2)]

    def table(words):
        found = estimates(labels.dissociation_at(data.cohort, PAIR, dict(enumerate(words))))
        items = ("pair.1, strand pairing", "pair.1, helix i to i+4")
        return [
            found["dissociation", item, group].value for item in items for group in ("strand labels", "helix labels")
        ]

    assert table(words) == pytest.approx([1, 0.5, 0.5, 1], abs=0.05)
    assert table(words[::-1]) == pytest.approx([0.5] * 4, abs=0.07)


def test_edges_that_follow_a_rule_stand_above_their_shuffles():
    letters = "ACDEFGHIKL"
    ends = {
        f"single.{block}.{at}": EdgeEnd("single", "", "chemical", "identity", letters[at % 10])
        for block in (0, 1)
        for at in range(200)
    }

    def rates(order):
        rows = [{"source": f"single.0.{at}", "target": f"single.1.{to}", "weight": 1} for at, to in enumerate(order)]
        return [one.estimate for one in circuit.support_rates(circuit.Edges.from_rows(rows), ends)]

    real, shuffled = rates(range(200))
    assert real.value == 1
    assert shuffled.high < 0.2
    real, shuffled = rates(np.random.default_rng(0).permutation(200))
    assert holds(real, shuffled.value)


def test_route_shares_are_of_the_weight_into_each_track():
    weights = {("single", "pair"): -1, ("pair", "pair"): 3, ("single", "single"): 5}
    rows = [
        {"source": f"{one}.0.0", "target": f"{other}.1.0", "weight": size} for (one, other), size in weights.items()
    ]
    assert [one.estimate.value for one in circuit.route_shares(circuit.Edges.from_rows(rows))] == [1, 0.25, 0, 0.75]


def test_an_ablation_effect_stands_above_its_control():
    random = np.random.default_rng(0)
    sizes = random.uniform(1, 2, (200, 2)) * [3, 1]

    def ratio(sizes):
        cases = [
            Ablation(effect=one, random=other, matched=None, shift=1, random_shift=1, matched_shift=None)
            for one, other in sizes
        ]
        found = estimates(
            circuit.ablation_ratios([("pair.0.0", f"pair.1.{at}", case) for at, case in enumerate(cases)])
        )
        return found["ablation", "pair to pair", "random write"]

    assert 2.8 < ratio(sizes).low < 3 < ratio(sizes).high < 3.2
    assert holds(ratio(random.permuted(sizes, axis=1)), 1)


def test_accuracy_is_read_from_the_code_and_ranks_its_concept_first(data):
    data.plant(SINGLE, data["lddt"] ** 2)

    def found():
        ranked = list(quality.concepts_by_accuracy(data.cohort, SINGLE, {0: "packed", 5: "other", 6: "other"}))
        return estimates(quality.quality_probes(data.cohort, [SINGLE])), ranked

    probes, (first, second) = found()
    assert probes["accuracy", "single.1", "code"].low > 0.95
    assert max(probes["accuracy", "single.1", "magnitude"].high, probes["confidence", "single.1", "code"].high) < 0.02
    assert (first.item, second.item) == ("packed", "other")
    assert first.estimate.low > 0.95
    data.shuffle("lddt")
    probes, ranked = found()
    assert probes["accuracy", "single.1", "code"].high < 0.02
    assert [holds(one.estimate, 0) for one in ranked] == [True, True]


def test_a_concept_with_more_than_its_share_of_attribution_is_above_one():
    random = np.random.default_rng(0)
    activations = random.uniform(1, 2, (60, 10))
    masses = activations * [-6, *[1] * 9]

    def first(masses):
        return next(quality.mass_over_share(masses, activations, {0: "driver"})).estimate

    assert first(masses).low > 3.5
    assert holds(first(random.permuted(masses, axis=1)), 1)


def test_a_score_that_only_tells_proteins_apart_ranks_no_variants_within_one():
    random = np.random.default_rng(0)
    proteins = np.arange(30).repeat(20)
    truth = random.random(600) < np.where(proteins % 2, 0.8, 0.2)
    scores = {"real": truth + random.random(600), "leak": proteins % 2 * 1.0}
    found = estimates(variants.ranked_variants(scores, truth, proteins, proteins))
    assert found["variants", "real", "within a protein"].value == 1
    assert found["variants", "leak", "pooled"].low > 0.7
    assert found["variants", "leak", "within a protein"].value == 0.5
    assert holds(next(variants.ranked_variants(scores, random.permutation(truth), proteins, proteins)).estimate, 0.5)


def test_grouping_by_protein_removes_what_leaks_through_a_plain_split():
    random = np.random.default_rng(0)
    positions = np.arange(120).repeat(10)
    truth = (random.random(120) < 0.5)[positions]
    own_feature = np.eye(120, dtype=np.float32)[positions]

    def predicted(code):
        return estimates(variants.predicted_scans(sparse.csr_array(code), truth, positions // 10))

    leaky = predicted(own_feature)
    assert leaky["scans", "all features", "plain split"].low > 0.95
    assert holds(leaky["scans", "all features", "grouped by protein"], 0.5)
    assert predicted(np.c_[own_feature, ~truth])["scans", "best feature", "grouped by protein"].value == 1


def test_the_code_that_holds_the_class_retrieves_it(data):
    kinds = np.arange(PROTEINS) % 2
    for feature in (0, 1):
        data.plant(SINGLE, 5.0 * (kinds == feature)[:, None], feature)

    def found(kinds):
        return estimates(
            retrieval.retrieval_accuracy(data.cohort, (SINGLE, LANGUAGE), [{"EC": str(kind)} for kind in kinds])
        )

    planted = found(kinds)
    assert planted["unrelated", "EC", "trunk, mean and max"].value == 1
    assert planted["gap", "EC", "mean and max"].low > 0.2
    assert planted["unrelated", "EC", "a random neighbour"].value == pytest.approx(17 / 35)
    assert holds(found(data.random.permutation(kinds))["unrelated", "EC", "trunk, mean and max"], 0.5)

"""Heads on planted states: what is planted is found on unrelated proteins, and what is shuffled is not."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

from foldlens.dictionaries.dictionary import Dictionary
from foldlens.proteins.known_regions import PFAM, KnownRegion
from foldlens.proteins.known_sites import Known, Written, gather, merged
from foldlens.proteins.sequences import ALPHABET, Protein
from foldlens.sites.calibration import calibrate
from foldlens.sites.caller import grouped_by_ion, without_conflicts
from foldlens.sites.feature_names import name_features
from foldlens.sites.head import Head
from foldlens.sites.head_candidates import Surroundings, detector_candidates, region_candidates, site_candidates
from foldlens.sites.head_fits import _region_detector, fit_region_head, fit_site_head
from foldlens.sites.head_judging import JudgedCalls
from foldlens.sites.head_records import Family
from foldlens.sites.head_training_set import Reference
from foldlens.sites.records import Site
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import NO, SITE_KINDS, UNKNOWN, YES, SiteKind, site_truth

LENGTH = 90
ZINC = SITE_KINDS.index(SiteKind("metal_binding", "zinc"))
DISULFIDE = SITE_KINDS.index(SiteKind("disulfide"))


def planted_protein(number, random):
    """Every other one has a domain, which Pfam also matches. Each has three zinc ligands and an active site."""
    letters = random.choice(list("ADEFGIKLMNPQRSTVWY"), LENGTH)
    histidines = random.choice(np.arange(0, LENGTH, 5), 6, replace=False)
    letters[histidines] = "H"
    features = [Written("BINDING", at, at, "Zn(2+)") for at in (histidines[:3] + 1).tolist()]
    features.append(Written("ACT_SITE", *[int(random.integers(1, LENGTH))] * 2))
    start = int(random.integers(1, 40))
    matches = Known(also_covered=frozenset([PFAM]))
    if number % 2:
        features.append(Written("DOMAIN", start, start + 39, note="Planted 1"))
        matches = matches._replace(regions=(KnownRegion("domain", start + 2, start + 37, "Its twin", "PF00001"),))
    return Protein(f"p{number}", "".join(letters), known=merged(gather(features), matches), origin="planted")


@pytest.fixture(scope="module")
def reference():
    random = np.random.default_rng(0)
    return Reference([planted_protein(number, random) for number in range(160)])


@pytest.fixture(scope="module")
def truth(reference):
    return np.concatenate([site_truth(protein) for protein in reference.proteins])


@pytest.fixture(scope="module")
def known(reference):
    return KnownFamilies(reference)


@pytest.fixture(scope="module")
def states(truth, known):
    """Noise, but for four channels that mark the zinc ligands and four that mark the domain."""
    states = torch.randn(len(truth), 16, generator=torch.Generator().manual_seed(0))
    states[truth[:, ZINC] == YES, :4] += 3
    states[known.inside.toarray()[:, 0], 4:8] += 2
    return states


def test_whole_clusters_are_dealt_to_folds_of_even_size():
    random = np.random.default_rng(1)
    unrelated = ["".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 80)) for _ in range(20)]
    dealt = Reference([Protein("p", sequence[cut:]) for sequence in unrelated for cut in (0, 5, 10)])
    assert (dealt.folds.reshape(20, 3) == dealt.folds[::3, None]).all()
    assert np.bincount(dealt.folds).tolist() == [15] * 4


def test_a_planted_site_is_called_and_one_with_no_signal_is_not(reference, states, truth):
    _, detectors, _ = fit_site_head(reference, states, truth, 0, lambda: None)
    assert {(one.type, one.ligand) for one in detectors if one.called} == {
        ("metal_binding", None),
        ("metal_binding", "zinc"),
    }
    zinc = detectors[ZINC]
    assert zinc.letters == "H"
    assert zinc.scores.held_out.known == 3 * reference.held.sum()
    assert min(zinc.scores.held_out.precision, zinc.scores.held_out.recall) > 0.9


@pytest.mark.parametrize("seen_when_choosing", [True, False])
def test_a_site_that_is_mistaken_outside_regions_is_called_less_readily_there(
    reference, states, truth, seen_when_choosing
):
    """A mistake that the choosing side shows earns a penalty, and one that only the scored side shows a veto."""
    in_region = reference.protein_of % 2 == 1
    misled = ~in_region & (seen_when_choosing | reference.held[reference.protein_of])
    misleading = states.clone()
    misleading[misled & (reference.letters == ALPHABET.index("H")), :4] = 6
    misleading[in_region & (truth[:, ZINC] == YES), :4] = 6
    _, detectors, logits = fit_site_head(reference, misleading, truth, 0, lambda: None, in_region)
    zinc = detectors[ZINC]
    assert zinc.called == seen_when_choosing
    if not seen_when_choosing:
        return
    assert zinc.penalty != 0
    assert zinc.scores.held_out.precision >= 0.8
    assert zinc.scores.held_out.recall == pytest.approx(0.55, abs=0.12)

    rows = reference.rows_of(1)
    made = {}
    for inside in (True, False):
        around = Surroundings(np.full(LENGTH, inside), exported=False)
        calls = detector_candidates(zinc, reference.proteins[1].sequence, logits[rows, ZINC], around)
        made[inside] = calls.starts[zinc.probabilities(calls.logits) >= zinc.threshold].tolist()
    assert made[True] == np.flatnonzero(truth[rows, ZINC] == YES).tolist()
    assert len(made[False]) < len(made[True])


def test_a_head_that_can_only_memorise_scores_nothing(reference, truth):
    noise = torch.randn(len(truth), 128, generator=torch.Generator().manual_seed(0))
    head, detectors, _ = fit_site_head(reference, noise, truth, 0, lambda: None)
    fitted = head.logits(noise)[:, ZINC]
    assert np.median(fitted[truth[:, ZINC] == YES]) > np.quantile(fitted[truth[:, ZINC] == NO], 0.9)
    assert not any(one.called for one in detectors)


def test_a_planted_domain_is_found_with_its_ends_its_name_and_its_pfam_twin(reference, states, known):
    assert known.families == [
        Family(type="domain", name="Planted domain", pfam="PF00001", source=None, length=40, period=None)
    ]
    _, (detector,), found = fit_region_head(reference, states, known, 0, lambda: None)
    assert detector.called
    assert detector.scores.held_out.known == reference.held[1::2].sum()
    assert min(detector.scores.held_out.precision, detector.scores.held_out.recall) > 0.9
    region = reference.proteins[1].known.regions[0]
    assert (found[1][0].start + 1, found[1][0].stop) == pytest.approx((region.start, region.end), abs=4)


def test_features_are_named_for_what_they_mark_on_both_sides_only(reference, known, truth):
    random = np.random.default_rng(0)
    inside = known.inside.toarray()[:, 0]
    is_held = reference.held[reference.protein_of]
    columns = [
        inside & (random.random(len(inside)) < 0.2),
        truth[:, ZINC] == YES,
        inside & (reference.letters == "ARND".index("D")),
        np.where(is_held, random.random(len(inside)) < 0.2, inside),
        random.random(len(inside)) < 0.1,
    ]
    named = name_features(reference, known, truth, sparse.csr_array(np.array(columns, np.float32).T))
    assert {feature: label["label"] for feature, label in named.labels.items()} == {
        0: "Planted domain",
        1: "Zinc-binding site: the histidines",
        2: "Planted domain: the aspartates",
    }
    # It fires on a fifth of the domain, but in every copy.
    assert (named.labels[0]["score"], named.labels[0]["measurement"]["specificity"]) == (1, 1)
    assert named.scored_families == 1


def test_attribution_equals_integrated_gradients_and_adds_up_to_the_logit():
    generator = torch.Generator().manual_seed(0)
    head = Head(*(torch.randn(shape, generator=generator) for shape in [(12, 8), (12,), (3, 12), (3,)]))
    decoder = torch.nn.functional.normalize(torch.randn(20, 8, generator=generator))
    dictionary = Dictionary(decoder, torch.zeros(20), decoder, torch.randn(8, generator=generator), 3)
    states = torch.randn(5, 8, generator=generator)
    code = dictionary.encode(states)
    features, remainder = head.attribute(1, states, code, dictionary)
    rise = head.logits(states)[:, 1].mean() - head.logits(dictionary.mean[None])[0, 1]
    assert sum(features.values()) + remainder == pytest.approx(rise, abs=1e-4)

    path = torch.lerp(dictionary.mean, states, torch.linspace(0, 1, 4001)[:, None, None]).requires_grad_()
    logits = (path @ head.hidden_weight.T + head.hidden_bias).relu() @ head.output_weight[1]
    gradients = torch.autograd.grad(logits.sum(), path)[0].mean(0)
    expected = {index: float((code.of(index) * (gradients @ decoder[index])).mean()) for index in features}
    assert features == pytest.approx(expected, abs=0.01)


def test_silence_is_unknown_where_true_sites_often_go_unrecorded():
    finger = Protein(
        "f", "PYACPVESCDRRFSRSDELTRHIRIHTGQKAAC", known=gather([Written("ZN_FING", 2, 26, note="C2H2-type")])
    )
    truth = site_truth(finger)
    assert truth[[3, 8, 21, 25], ZINC].tolist() == [UNKNOWN] * 4
    assert truth[[3, 8], DISULFIDE].tolist() == [NO, NO]
    assert truth[32, ZINC] == NO

    unrecorded = Protein("u", "AACAACAAAAAAAAAAAACAAAAHA" + "A" * 20 + "H", known=gather([]))
    assert site_truth(unrecorded)[[2, 5, 18, 23, 45], ZINC].tolist() == [UNKNOWN] * 4 + [NO]

    secreted = Protein("s", "MKLLLLAAACAAAAAC", known=gather([Written("SIGNAL", 1, 8)]))
    assert set(site_truth(secreted)[:, DISULFIDE]) == {UNKNOWN}
    assert set(site_truth(replace(secreted, known=gather([])))[:, DISULFIDE]) == {NO}

    chain = Protein("c", "ACAACH", known=gather([Written("BINDING", 6, 6, "Zn(2+)")], (), {"zinc"}))
    assert site_truth(chain)[:, ZINC].tolist() == [NO] * 5 + [YES]
    assert set(site_truth(chain)[:, SITE_KINDS.index(SiteKind("metal_binding", "calcium"))]) == {UNKNOWN}


def test_the_threshold_rises_until_each_kind_of_protein_is_precise():
    logits = np.linspace(-4, 6, 1000)
    rare_kind = np.arange(1000) % 20 == 0
    right = logits > np.where(rare_kind, 3, 0)
    pooled = calibrate(logits, right)
    strict = calibrate(logits, right, [rare_kind])
    assert right[rare_kind & (pooled.probabilities(logits) >= pooled.threshold)].mean() < 0.6
    assert right[rare_kind & (strict.probabilities(logits) >= strict.threshold)].mean() >= 0.8


def test_a_vetoed_detector_tries_a_stricter_threshold_and_says_so(reference):
    """The scored side is worse at low logits than the choosing side: 0.75 over all, and 0.83 without the lowest."""
    proteins = np.arange(len(reference.proteins)).repeat(10)
    logits = np.tile(np.arange(1.0, 11), len(reference.proteins))
    when_choosing = (logits >= 3) | (proteins % 10 < 7)
    when_scored = logits >= 3 + proteins % 2
    calls = JudgedCalls(logits, np.where(reference.held[proteins], when_scored, when_choosing), proteins)
    detector = _region_detector(reference, "domain", None, calls, np.full(len(reference.proteins), 10))
    assert detector.called
    assert 0 < detector.raised_by <= 1
    assert detector.scores.held_out.precision == pytest.approx(7.5 / 9, abs=0.03)


def test_a_whole_domain_that_is_given_as_a_ligands_site_teaches_nothing():
    sites = [Written("BINDING", 3, 8, "ATP"), Written("BINDING", 20, 60, "ATP")]
    truth = site_truth(Protein("g", "A" * 70, known=gather(sites)))
    nucleotide = truth[:, SITE_KINDS.index(SiteKind("ligand_binding", "ATP or GTP"))]
    assert nucleotide[[4, 40, 68]].tolist() == [YES, UNKNOWN, NO]


def test_tandem_copies_are_cut_apart_and_a_rival_family_gives_way():
    hand = Family(type="domain", name="Hand", pfam=None, source=None, length=36, period=36)
    families = [hand, hand.model_copy(update={"period": None}), hand.model_copy(update={"type": "motif", "length": 6})]
    logits = np.full((120, 3), -5.0)
    logits[10:82, 0] = 3
    logits[15:70, 1] = 1
    logits[20:26, 2] = 3
    found = sorted(call[:3] for call in region_candidates(families, logits))
    assert found == [(0, 10, 46), (0, 46, 82), (2, 20, 26)]


def test_a_lone_metal_ligand_is_no_surer_than_the_next_best():
    calls = site_candidates("metal_binding", "CH", "CAHAC", np.array([6.0, 9, -2, 0, -4]))
    assert calls.logits.tolist() == [-2, -2, -4]


def site(kind, position, score, ligand=None):
    return Site(
        type=kind,
        start=position,
        end=position,
        score=score,
        plddt=50,
        partner=None,
        check=None,
        features=[],
        ligand=ligand,
    )


def test_a_cysteine_has_one_role_and_a_ligand_is_named_where_it_can_be():
    sites = [
        site("disulfide", 4, 0.8),
        site("metal_binding", 4, 0.95),
        site("metal_binding", 4, 0.7, "zinc"),
        site("active_site", 4, 0.6),
        site("disulfide", 9, 0.9),
        site("metal_binding", 9, 0.6, "zinc"),
    ]
    kept = [(one.type, one.start, one.ligand) for one in without_conflicts(sites)]
    assert kept == [("active_site", 4, None), ("metal_binding", 4, "zinc"), ("disulfide", 9, None)]


def test_ligands_that_the_fold_brings_together_are_one_site():
    contacts = np.zeros((60, 60))
    contacts[8, 21] = contacts[21, 8] = 0.9
    sites = [site("metal_binding", position, 0.9, "zinc") for position in (4, 9, 22, 26, 40, 43)] + [
        site("active_site", 5, 0.9)
    ]
    assert [one.group for one in grouped_by_ion(sites, contacts)] == [1, 1, 1, 1, 2, 2, None]

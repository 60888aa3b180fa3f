"""Patching, steering that adds, comparison, and variants that insert and delete."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

import foldlens
from foldlens.mutations.notation import read_variants
from foldlens.proteins.alignment import align
from foldlens.proteins.coordinates import AuthorId, Coordinates
from foldlens.proteins.sequences import Protein
from foldlens.taps import ACTIVE, Tap, parse_feature
from tests.samples import UBIQUITIN

OWN = "GSAWKELVTDPYRF"
DONOR = "GSDPKECVTWGYRF"


@pytest.fixture(scope="module")
def fold(esmfold):
    return partial(esmfold.fold, recycles=0)


def assert_same_fold(found, fold):
    """By distances, since a result is superposed."""
    ca = torch.tensor(found.ca)
    torch.testing.assert_close(
        (ca - ca[:, None]).norm(dim=-1), (fold.ca - fold.ca[:, None]).norm(dim=-1), atol=5e-3, rtol=0
    )


def dictionary(atlas, tap):
    return atlas.analyzer.encoder.dictionaries[Tap.parse(tap)]


@pytest.mark.parametrize("tap", ["lm.2", "single.2", "pair.2"])
def test_a_protein_patched_with_itself_is_unchanged(small_atlas, tap):
    for features in (None, [f"{tap}.{index}" for index in range(8)]):
        patched = small_atlas.patch(OWN, OWN, tap, features=features)
        assert patched.changed.ca == patched.original.ca
        assert patched.recovery is None


def test_both_tracks_of_a_donor_give_its_contacts(small_atlas, fold):
    patched = small_atlas.patch(OWN, DONOR, ["single.2", "pair.2"])
    assert patched.recovery == pytest.approx(1, abs=1e-4)
    assert patched.changed.contacts == small_atlas.compare(DONOR, DONOR).original.contacts


def test_sites_and_features_are_patched_as_by_hand(small_atlas, fold):
    own, donor = (fold(one, taps=["pair.2", "single.2"]).states for one in (OWN, DONOR))
    expected = own["pair.2"].clone()
    for at in (np.s_[3], np.s_[:, 3], np.s_[0, 9]):
        expected[at] = donor["pair.2"][at]
    patched = small_atlas.patch(OWN, DONOR, "pair.2", [4, (1, 10)])
    assert_same_fold(patched.changed, fold(OWN, splices={"pair.2": expected}))

    single = dictionary(small_atlas, "single.2")
    code = single.encode(donor["single.2"])
    index = int(code.indices[3, code.values[3].argmax()])
    gain = code.of(index) - single.encode(own["single.2"]).of(index)
    patched = small_atlas.patch(OWN, DONOR, "single.2", features=[f"single.2.{index}"])
    assert max(patched.shift) > 0
    assert_same_fold(
        patched.changed, fold(OWN, splices={"single.2": own["single.2"] + gain[:, None] * single.W_dec[index]})
    )


def test_a_donor_of_another_length_is_patched_along_its_alignment(small_atlas, fold):
    shorter = OWN[:5] + OWN[7:]
    expected = fold(OWN, taps=["single.2"]).states["single.2"].clone()
    expected[[*range(5), *range(7, 14)]] = fold(shorter, taps=["single.2"]).states["single.2"]
    for donor, alignment in ((shorter, "auto"), ("p.Glu6_Leu7del", None)):
        patched = small_atlas.patch(OWN, donor, "single.2", alignment=alignment)
        assert_same_fold(patched.changed, fold(OWN, splices={"single.2": expected}))


def test_each_cell_of_a_sweep_is_that_patch(small_atlas):
    sweep = small_atlas.patch_sweep(OWN, DONOR, contact=(3, 11))
    assert sweep.segments == [(1, 5), (6, 10), (11, 14)]
    assert sweep.rows[0].tap == "lm.2"
    assert (sweep.rows[-1].tap, sweep.rows[-1].whole) == ("pair.5", pytest.approx(1))
    assert sweep.rows[-1].segments == pytest.approx([1, 0, 1], abs=1e-4)
    for row in sweep.rows[:3]:
        alone = small_atlas.patch(OWN, DONOR, row.tap, range(6, 11), contact=(3, 11))
        assert row.segments[1] == pytest.approx(alone.recovery, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"donor": OWN[:9]}, "needs an alignment"),
        ({"tap": "pair.9"}, "no tap 'pair.9'"),
        ({"sites": [15]}, "no position 15"),
        ({"tap": "single.2", "sites": [(1, 2)]}, "only at a pair tap"),
        ({"features": ["single.2.1"]}, "must be at pair.2"),
        ({"donor": "E6del", "sites": [6]}, "aligned to nothing"),
        ({"alignment": [(2, 2), (1, 3)]}, "must rise"),
        ({"contact": (2, 2)}, "two different"),
    ],
)
def test_a_bad_patch_is_refused_before_the_model_loads(small_atlas, arguments, cause):
    atlas = foldlens.open_atlas(small_atlas.folder)
    with pytest.raises(foldlens.Refusal, match=cause):
        atlas.patch(OWN, **{"donor": DONOR, "tap": "pair.2"} | arguments)
    assert "encoder" not in vars(atlas.analyzer)


@pytest.mark.parametrize(("tap", "site"), [("lm.2", (4,)), ("single.2", (4,)), ("pair.2", (4, 9))])
def test_a_feature_is_added_or_clamped_whether_or_not_it_fires(small_atlas, fold, tap, site):
    state = fold(OWN, taps=[tap]).states[tap]
    at = tuple(position - 1 for position in site)
    code = dictionary(small_atlas, tap).encode(state[at])
    activations = torch.zeros(dictionary(small_atlas, tap).features).scatter(0, code.indices, code.values)
    for index in (int(activations.argmin()), int(activations.argmax())):
        feature = f"{tap}.{index}"
        steerings = {
            7.0: foldlens.Addition(feature=feature, add=7, sites=[site]),
            9 - float(activations[index]): foldlens.Clamp(feature=feature, clamp=9, sites=[site]),
        }
        for gain, steering in steerings.items():
            expected = state.clone()
            expected[at] += gain * dictionary(small_atlas, tap).W_dec[index]
            change = small_atlas.steer(OWN, [steering])
            assert change.changed.ca != change.original.ca
            assert change.notes == []
            assert_same_fold(change.changed, fold(OWN, splices={tap: expected}))


def test_a_dose_response_curve_starts_from_the_unsteered_fold(small_atlas, fold):
    curve = small_atlas.dose_response(OWN, "pair.2.3", [0, 5], contact=(3, 11))
    assert (curve.doses[0].log_odds, curve.doses[0].tm_score) == (curve.log_odds, pytest.approx(1))
    steered = fold(OWN, splices={"pair.2": lambda state: state + 5 * dictionary(small_atlas, "pair.2").W_dec[3]})
    assert curve.doses[1].log_odds == pytest.approx(float(steered.contacts[2, 10].logit()), abs=1e-3)
    with pytest.raises(foldlens.Refusal, match="scale: "):
        small_atlas.dose_response(OWN, "pair.2.3", [1000], "scale")


def test_a_protein_compared_with_itself_gains_and_loses_nothing(small_atlas):
    same = small_atlas.compare(OWN, OWN)
    assert (same.tm_score, same.rmsd, same.alignment.identity) == (1, 0, 1)
    assert not any(changes.gained or changes.lost for changes in same.tracks.values())
    assert same.contacts_gained == same.contacts_lost == []


def test_features_are_compared_at_aligned_sites_on_all_three_tracks(small_atlas, fold):
    longer = OWN[:7] + "NN" + OWN[7:]
    found = small_atlas.compare(OWN, longer)
    assert (found.alignment.original, found.alignment.changed) == ("GSAWKEL--VTDPYRF", longer)
    assert set(found.tracks) == {"lm", "single", "pair"}

    def activation(sequence, feature, site):
        tap, index = parse_feature(feature)
        state = fold(sequence, taps=[str(tap)]).states[str(tap)]
        return dictionary(small_atlas, str(tap)).encode(state[tuple(at - 1 for at in site)]).of(index)

    for changes in found.tracks.values():
        for one, fires in ((changes.gained[0], [False, True]), (changes.lost[0], [True, False])):
            assert one.changed_sites[0] == tuple(at + 2 * (at > 7) for at in one.sites[0])
            sides = ((OWN, one.sites[0]), (longer, one.changed_sites[0]))
            assert [activation(sequence, one.id, site) > ACTIVE for sequence, site in sides] == fires


def test_breaking_a_hairpin_loses_its_contacts(sapling):
    wild = "KLPPGWEKRMSRSSGRVYYFNHITNASQWERPSG"
    found = foldlens.open_atlas(precision="float32", device="cpu").compare(wild, "Y18_F20delinsP")
    before, after = (sapling.fold(one.sequence).contacts for one in (found.original, found.changed))
    assert found.contacts_lost
    for one in found.contacts_lost:
        assert before[tuple(np.subtract(one.site, 1))] > 0.5 > after[tuple(np.subtract(one.changed_site, 1))]


def test_a_domain_finds_its_place_in_a_longer_chain():
    aligned = align(Protein("a", UBIQUITIN), Protein("b", UBIQUITIN[20:40] + UBIQUITIN[43:60]))
    assert aligned.pairs[0] == (21, 1)
    assert aligned.pairs[-1] == (60, 37)


@pytest.mark.parametrize(
    ("text", "name", "mutant"),
    [
        ("p.Trp4del", "W4del", "GSAKELVTDPYRF"),
        ("p.(Lys5_Leu7del)", "K5_L7del", "GSAWVTDPYRF"),
        ("p.Ser2_Ala3insGlnHis", "S2_A3insQH", "GSQHAWKELVTDPYRF"),
        ("W4delinsCC", "W4delinsCC", "GSACCKELVTDPYRF"),
        ("p.Arg13_Phe14dup", "R13_F14dup", "GSAWKELVTDPYRFRF"),
        ("F14del:G1D", "F14del:G1D", "DSAWKELVTDPYR"),
    ],
)
def test_insertions_and_deletions_are_read_in_hgvs_spelling(small_atlas, text, name, mutant):
    (variant,) = small_atlas.variants(OWN, text).variants
    assert (variant.variant, variant.changed.sequence, len(variant.shift)) == (name, mutant, len(mutant))


def test_a_deletions_score_is_the_change_in_masked_likelihood_around_it(small_atlas):
    scorer = small_atlas.analyzer.scorer

    def likelihood(sequence, first, last):
        rows = scorer.masked_logits(sequence).log_softmax(-1)
        return sum(float(rows[at, scorer.info.vocabulary.index(sequence[at])]) for at in range(first - 1, last))

    expected = likelihood(OWN[:6] + OWN[7:], 3, 10) - likelihood(OWN, 3, 11)
    assert small_atlas.variants(OWN, "L7del").variants[0].llr == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A4del", "position 4 is W"),
        ("F15del", "outside"),
        ("S2_W4insA", "two neighbours"),
        ("W4_S2del", "first residue before"),
        ("S2_A3insTer", "not one of the 20"),
        ("S2_W4del:A3G", "twice"),
        ("G1_F14del", "leaves nothing"),
        ("W4delinsW", "changes nothing"),
    ],
)
def test_an_indel_is_checked_against_the_wild_type(small_atlas, text, cause):
    with pytest.raises(foldlens.Refusal, match=cause):
        small_atlas.variants(OWN, text)


def test_author_numbers_are_used_where_positions_do_not_fit_or_when_asked_for(small_atlas):
    def names(texts, sequence, first, numbering="auto"):
        authors = tuple(AuthorId(first + index, "") for index in range(len(sequence)))
        structure = Coordinates("experiment", "A", np.zeros((len(sequence), 5, 3)), authors, sequence, ())
        protein = replace(Protein("p", sequence), structure=structure)
        return [
            (one.name, len(one.protein.notes)) for one in read_variants(texts, protein, small_atlas.model, numbering)
        ]

    assert names(["p.Trp508del", "G505D"], OWN, 505) == [("W4del", 1), ("G1D", 1)]
    assert names(["W4A"], OWN, 505) == names(["W4A"], OWN, 1) == [("W4A", 0)]
    assert names(["A3G"], "KAAAK", 2) == [("A3G", 1)]
    assert names(["A3G"], "KAAAK", 2, "author") == [("A2G", 1)]
    with pytest.raises(foldlens.Refusal, match="no residue with the author number 4"):
        names(["W4A", "G505D"], OWN, 505)

import json
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

import foldlens
from foldlens.analysis.annotation_files import WRITERS
from foldlens.proteins.coordinates import Coordinates
from foldlens.proteins.geometry import CA
from foldlens.proteins.organism_names import describe_species
from foldlens.sites.disulfides import likely_bonds, observed_bonds, pair_cysteines
from foldlens.storage.layout import BUNDLED
from foldlens.storage.manifest import read_manifest

LYSOZYME = (
    "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINSRWWCNDGRTPGSRNLCNIPCSALLSSDITASVNCAKKIVSDGNGMNAWVAWRNRCK"
    "GTDVQAWIRGCRL"
)
LYSOZYME_BONDS = {(6, 127), (30, 115), (64, 80), (76, 94)}
ZINC_FINGERS = ["PYACPVESCDRRFSRSDELTRHIRIHTGQK", "IIEPSLKALASKYNCDKSVCRKCYARLPPRATNCRKRKCGHTNQLRPKKKLK"]


def bundled_with(folder, change):
    """A copy of the bundled atlas without its heads, and with its sparse disulfide detector changed."""
    shutil.copytree(BUNDLED, folder)
    read_manifest(folder).model_copy(update={"heads": None}).write(folder)
    detectors = json.loads((folder / "detectors.json").read_text())
    change(next(one for one in detectors["items"] if one["type"] == "disulfide"))
    (folder / "detectors.json").write_text(json.dumps(detectors))
    return foldlens.open_atlas(folder, precision="float32", device="cpu")


def test_a_stored_detector_that_fails_on_one_kind_of_protein_calls_no_zinc_ligand(tmp_path):
    atlas = bundled_with(tmp_path / "atlas", lambda detector: detector.update(called=True, reason=None))
    result = atlas.annotate("".join(f">finger{at}\n{one}\n" for at, one in enumerate(ZINC_FINGERS)))
    assert [protein.sites for protein in result.proteins] == [[], []]
    assert {one.type for one in result.detectors if one.called} == {"transmembrane", "signal_peptide"}
    reason = result.detectors[0].reason
    assert reason == "only 13 of its 70 calls on held-out proteins from yeast and B. subtilis were right"
    assert "# Not looked for: disulfide" in WRITERS["gff3"](result, result.proteins[0])


def test_lysozyme_gets_only_true_bonds_each_with_its_own_probability(tmp_path):
    atlas = bundled_with(tmp_path / "atlas", lambda detector: detector["report"].update(by_origin={}))
    sites = {site.start: site for site in atlas.annotate(LYSOZYME).proteins[0].sites}
    assert {(at, site.partner) for at, site in sites.items() if site.partner and at < site.partner} == {
        (64, 80),
        (76, 94),
    }
    assert (sites[30].partner, sites[30].partner_score, sites[30].check.passed) == (None, None, False)
    assert sites[64].partner_source == "fold"
    assert sites[64].partner_score == sites[80].partner_score != sites[64].score


def supplied(bonds):
    """Every residue far from every other, but for the two ends of each bond."""
    backbone = np.zeros((len(LYSOZYME), 5, 3)) + np.eye(5, 3)
    backbone[:, :, 0] += 20 * np.arange(len(LYSOZYME))[:, None]
    for one, other in bonds:
        backbone[other - 1] = backbone[one - 1] + [0, 0, 3.9]
    return Coordinates("experiment", "A", backbone, (None,) * len(LYSOZYME), LYSOZYME, (True,) * len(LYSOZYME))


def test_a_supplied_structure_overrules_the_fold_wherever_it_can_tell(sapling):
    fold = sapling.fold(LYSOZYME)

    def bonds(structure):
        partners = pair_cysteines(fold, structure).items()
        return {(at, partner.position): partner.source for at, partner in partners if at < partner.position}

    assert bonds(supplied(LYSOZYME_BONDS)) == dict.fromkeys(LYSOZYME_BONDS, "structure")
    assert bonds(supplied([])) == {}

    loop_unobserved = supplied(LYSOZYME_BONDS)
    loop_unobserved.backbone[60:82] = np.nan
    assert bonds(loop_unobserved) == {(6, 127): "structure", (30, 115): "structure", (64, 80): "fold"}

    trace = supplied([(64, 80)])
    trace = replace(trace, backbone=np.where((np.arange(5) == CA)[:, None], trace.backbone, np.nan))
    assert bonds(trace) == {(64, 80): "fold"}


def test_the_closest_pair_gives_way_to_a_better_matching():
    beta = np.array([[0, 0, 0], [4, 0, 0], [7.6, 0, 0], [11.6, 0, 0]])
    assert set(map(frozenset, observed_bonds(np.array([1, 5, 9, 13]), beta))) == {frozenset({1, 5}), frozenset({9, 13})}


@given(st.integers(0, 1000))
def test_bonds_and_their_probabilities_equal_those_of_trying_every_matching(seed):
    near = np.triu(np.random.default_rng(seed).random((6, 6)) ** 3, 1)
    pairs = list(combinations(range(6), 2))
    merits = {
        matching: sum(logit(max(near[pair], 1e-6)) + 2 for pair in matching)
        for size in range(4)
        for matching in combinations(pairs, size)
        if len({end for pair in matching for end in pair}) == 2 * size
    }
    best = max(merits, key=merits.get)
    expected = {
        (3 * one, 3 * other): expit(merits[best] - max(merits[rival] for rival in merits if (one, other) not in rival))
        for one, other in best
    }
    found = {(one, other): chance for one, other, chance in likely_bonds(3 * np.arange(6), near + near.T)}
    assert found == pytest.approx(expected)


def test_a_source_is_named_by_its_species():
    yeast = "Saccharomyces cerevisiae (strain ATCC 204508 / S288c)"
    assert describe_species(["Bacillus subtilis (strain 168)", yeast, yeast]) == "yeast and B. subtilis"
    assert describe_species(["Homo sapiens", "Naja atra", "Naja naja", "HIV"]) == "human, N. atra and 2 other species"

"""What the bundled heads say of proteins whose sites every textbook gives. Their homologues were in the fitting."""

import pytest

import foldlens
from tests.sites.test_disulfides import ZINC_FINGERS

ZIF268 = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQKPFQCRICMRNFSRSDHLTTHIRTHTGEKPFACDICGRKFARSDERKRHTKIHLRQKD"


@pytest.fixture(scope="module")
def atlas():
    return foldlens.open_atlas(precision="float32", device="cpu")


def test_three_fingers_each_hold_a_zinc_with_their_own_four_ligands(atlas):
    (protein,) = atlas.annotate(ZIF268).proteins
    assert [region.name for region in protein.regions] == ["C2H2-type zinc finger"] * 3
    ions = [[site.start for site in protein.sites if (site.ligand, site.group) == ("zinc", ion)] for ion in (1, 2, 3)]
    assert ions == [[7, 12, 25, 29], [37, 40, 53, 57], [65, 68, 81, 85]]


@pytest.mark.parametrize("finger", ZINC_FINGERS)
def test_a_fingers_cysteines_bind_zinc_and_not_each_other(atlas, finger):
    assert {(site.type, site.ligand) for site in atlas.annotate(finger).proteins[0].sites} == {
        ("metal_binding", "zinc")
    }


def test_calmodulin_has_four_ef_hands_and_their_calcium_ligands(atlas):
    (calmodulin,) = atlas.annotate(atlas.protein("P62158").sequence).proteins
    assert [region.name for region in calmodulin.regions] == ["EF-hand domain"] * 4
    ligands = [first + step for first in (21, 57, 94, 130) for step in (0, 2, 4, 6, 11)]
    assert [(site.ligand, site.start) for site in calmodulin.sites] == [("calcium", at) for at in ligands]
    stored = atlas.stores.findings.of("P62158")
    assert [site.score for site in stored.sites] == pytest.approx([site.score for site in calmodulin.sites], abs=0.01)


def test_ras_has_its_p_loop_and_trypsin_its_triad_and_only_true_bonds(atlas):
    ras, trypsin = map(atlas.stores.findings.of, ("P01112", "P00760"))
    assert (ras.sites[0].ligand, ras.sites[0].start) == ("ATP or GTP", 10)
    assert ras.notable[0].label.endswith("the P-loop")
    assert [site.start for site in trypsin.sites if site.type == "active_site"] == [63, 107, 200]
    bonds = {tuple(sorted((site.start, site.partner))) for site in trypsin.sites if site.partner}
    assert len(bonds) >= 4
    assert bonds <= {(30, 160), (48, 64), (132, 233), (139, 206), (171, 185), (196, 220)}


@pytest.mark.parametrize("words", ["zinc finger", "P-loop", "kinase", "ATP", "EF hand", "heme", "active site"])
def test_a_biologists_search_finds_a_feature_that_was_named_on_annotations(atlas, words):
    assert atlas.features(words).items[0].label_origin == "measured on annotations"

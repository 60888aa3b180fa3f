"""What the bundled heads say of proteins whose sites every textbook gives. Their homologues were in the fitting."""

import pytest

import foldlens
from tests.sites.test_disulfides import ZINC_FINGERS

ZIF268 = "MERPYACPVESCDRRFSRSDELTRHIRIHTGQKPFQCRICMRNFSRSDHLTTHIRTHTGEKPFACDICGRKFARSDERKRHTKIHLRQKD"


@pytest.fixture(scope="module")
def atlas():
    return foldlens.open_atlas(precision="float32", device="cpu")


def test_three_fingers_each_hold_a_zinc_with_their_own_four_ligands(atlas):
    result = atlas.annotate(ZIF268)
    (protein,) = result.proteins
    assert [region.name for region in protein.regions] == ["C2H2-type zinc finger"] * 3
    ions = [[site.start for site in protein.sites if (site.ligand, site.group) == ("zinc", ion)] for ion in (1, 2, 3)]
    assert ions == [[7, 12, 25, 29], [37, 40, 53, 57], [65, 68, 81, 85]]
    assert [one.type for one in result.detectors if one.only_in_regions] == ["metal_binding"]


@pytest.mark.parametrize("finger", ZINC_FINGERS)
def test_a_fingers_cysteines_bind_zinc_and_not_each_other(atlas, finger):
    assert {(site.type, site.ligand) for site in atlas.annotate(finger).proteins[0].sites} == {
        ("metal_binding", "zinc")
    }


def test_calmodulin_has_four_ef_hands_and_ras_its_p_loop(atlas):
    calmodulin, ras = (atlas.annotate(atlas.protein(name).sequence).proteins[0] for name in ("P62158", "P01112"))
    assert [region.name for region in calmodulin.regions] == ["EF-hand domain"] * 4
    assert calmodulin.notable[0].label.startswith("EF-hand domain")
    assert (ras.sites[0].ligand, ras.sites[0].start, ras.sites[0].end) == ("ATP or GTP", 10, 17)


@pytest.mark.parametrize("words", ["zinc", "EF-hand", "ATP"])
def test_a_biologists_search_finds_a_feature_that_was_named_on_annotations(atlas, words):
    assert "measured on annotations" in {feature.label_origin for feature in atlas.features(words).items}

import foldlens
from foldlens.atlas.site_transfer import align, transfer
from foldlens.proteins.records import Recorded
from tests.samples import UBIQUITIN


def known(kind, start, end=None, partner=None):
    return Recorded(type=kind, start=start, end=end or start, partner=partner)


def test_sites_carry_over_to_aligned_positions_that_hold_the_same_residue():
    """The protein has five residues more at its start, lacks the relative's 36 to 38, and differs at its 48."""
    protein = "GSGSG" + UBIQUITIN[:35] + UBIQUITIN[38:47] + "R" + UBIQUITIN[48:]
    alignment = align(protein, UBIQUITIN)
    assert (alignment.start, alignment.relative_start, alignment.identity) == (6, 1, round(72 / 76, 3))
    sites = [
        known("active_site", 11),
        known("active_site", 37),
        known("active_site", 48),
        known("disulfide", 6, partner=63),
        known("disulfide", 27, partner=48),
        known("transmembrane", 25, 50),
    ]
    assert [tuple(dict(site).values()) for site in transfer(alignment, sites)] == [
        ("active_site", 16, 16, None),
        ("disulfide", 11, 11, 65),
        ("transmembrane", 30, 52, None),
    ]


def test_an_unrelated_protein_is_not_aligned():
    assert align(UBIQUITIN, UBIQUITIN[::-1]) is None


def test_a_bundled_proteins_nearest_relative_comes_aligned_with_the_features_that_they_share():
    atlas = foldlens.open_atlas()
    relative = atlas.similar("P01112")[0]
    assert relative.alignment.identity > 0.8
    assert relative.alignment.relative.replace("-", "") in atlas.protein(relative.id).sequence
    assert len(relative.shared_features) == 5
    assert all(feature.startswith("lm.30.") for feature in relative.shared_features)

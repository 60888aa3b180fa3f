import numpy as np

from foldlens.proteins.known_sites import Written, gather
from foldlens.proteins.sequences import Protein
from foldlens.sites.head_training_set import Reference
from foldlens.sites.homology_transfer import best_hits, copied_regions, copied_sites
from foldlens.sites.region_families import KnownFamilies
from foldlens.sites.site_truth import SITE_KINDS, SiteKind, site_truth


def test_sites_and_regions_are_copied_across_gaps_from_another_fold_and_only_to_the_same_residue():
    random = np.random.default_rng(0)
    template, *others = ("".join(random.choice(list("ACDEFGHIKLMNPQRSTVY"), 120)) for _ in range(4))
    features = [Written("ACT_SITE", at, at) for at in (20, 60, 100)] + [Written("DOMAIN", 45, 110, note="Planted")]
    # Five residues are put in after 35, three are taken out after 80, and the site at 60 is changed.
    query = template[:35] + "GSGSG" + template[35:59] + "W" + template[60:80] + template[83:]
    annotated = [Protein(f"p{at}", one, known=gather(features)) for at, one in enumerate([template, *others])]
    reference = Reference([Protein("query", query), *annotated])
    assert list(best_hits(reference, np.array([0]))) == []

    reference.folds = np.array([0, 1, 1, 1, 1])
    (hit,) = best_hits(reference, np.array([0]))
    truth = np.concatenate([site_truth(protein) for protein in reference.proteins])
    logits = copied_sites(reference, truth, hit)[:, SITE_KINDS.index(SiteKind("active_site"))]
    assert (np.flatnonzero(logits > 0) + 1).tolist() == [20, 102]
    (region,) = copied_regions(KnownFamilies(reference), hit)
    assert (region.start + 1, region.stop) == (50, 112)

import numpy as np
import pytest
import tmtools
import torch

import foldlens
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.dictionary import Code
from foldlens.features.ranking import rank
from foldlens.proteins.input_files import read_input
from foldlens.taps import Tap
from tests.samples import PEPTIDES, SHARED, needs_shared


def test_a_protein_of_the_atlas_is_annotated_as_it_was_indexed(small_atlas):
    (protein,) = small_atlas.annotate(PEPTIDES["P01542"][1]).proteins
    torch.testing.assert_close(
        torch.tensor(protein.ca), torch.tensor(small_atlas.protein("P01542").ca), atol=0.01, rtol=0
    )
    compared = 0
    for feature in protein.features:
        for example in small_atlas.feature(feature.id).examples:
            if example.protein == "P01542":
                assert feature.max == pytest.approx(example.max, rel=1e-3)
                assert feature.prevalence == pytest.approx(
                    example.count / 46 ** (1 + (feature.track == "pair")), abs=1e-3
                )
                compared += 1
    assert compared > 50


def ranked(values):
    return rank(
        Tap("single", 0), Firing(Code(torch.arange(values.shape[1]).expand_as(values), values), values.shape[1])
    )


def test_the_strongest_and_the_most_prevalent_are_both_kept():
    values = torch.zeros(5, 30)
    values[0, :15] = torch.arange(15) + 10.0
    values[:, 15:27] = 1
    values[:, 29] = 0.01
    ranking = ranked(values)
    assert ranking.by_max == [f"single.0.{index}" for index in range(14, 4, -1)]
    assert ranking.by_prevalence == [f"single.0.{index}" for index in range(15, 25)]
    assert ranked(values[:, 27:]).by_max == []


def test_the_highlight_goes_in_rank_order_skips_what_is_taken_and_breaks_ties_by_position():
    values = torch.zeros(30, 4)
    values[:12, 2] = 5
    values[11, 2] = 9
    values[5:25, 0] = 4
    values[[0, 28, 29], 3] = torch.tensor([3, 0.01, 2])
    values[27, 1] = 1
    assert [(one.feature, one.positions) for one in ranked(values).highlight] == [
        ("single.0.2", [12, *range(1, 10)]),
        ("single.0.0", [10, 11, *range(13, 21)]),
        ("single.0.3", [30]),
    ]


def test_a_protein_is_most_like_itself_and_similarity_is_mutual(small_atlas):
    first, *others = small_atlas.annotate(PEPTIDES["P01542"][1]).proteins[0].similar
    assert (first.id, first.similarity) == ("P01542", 1)
    assert [one.id for one in small_atlas.similar("P01542")] == [one.id for one in others]
    assert {one.id: one.similarity for one in small_atlas.similar(others[0].id)}["P01542"] == others[0].similarity < 1


@needs_shared
def test_a_structure_keeps_its_numbering_and_is_compared_where_it_was_observed(small_atlas):
    path = SHARED / "files/structures/1orc.pdb.gz"
    (protein,) = small_atlas.annotate(path).proteins
    given = protein.structure
    seen = [row.observed for row in protein.numbering]
    assert [(row.number, row.observed) for row in protein.numbering[:3]] == [(1, False), (2, False), (3, True)]
    assert {row.insertion for row in protein.numbering} == set("ABCDE") | {""}
    assert ([point is not None for point in given.ca], given.source, given.plddt) == (seen, "experiment", None)
    ours = np.array(protein.ca)[seen]
    theirs = np.array([point for point in given.ca if point])
    letters = "".join(np.array(list(protein.sequence))[seen])
    assert given.tm_score == pytest.approx(
        tmtools.tm_align(ours, theirs, letters, letters, [letters] * 2).tm_norm_chain2, abs=0.02
    )
    np.testing.assert_allclose(read_input(given.mmcif).proteins[0].structure.backbone[seen, 1], theirs, atol=0.002)


def test_another_model_never_stands_in_for_the_atlass(small_atlas):
    with pytest.raises(foldlens.Refusal, match="weights of sapling are revision"):
        foldlens.open_atlas(small_atlas.folder, model="sapling").annotate("MKV")

import pytest
import torch

import foldlens
from foldlens.annotation.annotator import top_features
from foldlens.dictionaries.dictionary import Code
from foldlens.dictionaries.firing import Firing
from tests.samples import PEPTIDES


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


def test_the_strongest_and_the_most_prevalent_are_both_kept():
    values = torch.zeros(5, 30)
    values[0, :15] = torch.arange(15) + 10.0
    values[:, 15:27] = 1
    values[:, 29] = 0.01
    assert top_features(Firing(Code(torch.arange(30).expand(5, 30), values), 30)).tolist() == list(range(5, 25))


def test_another_model_never_stands_in_for_the_atlass(small_atlas):
    with pytest.raises(foldlens.Refusal, match="weights of sapling are revision"):
        foldlens.open_atlas(small_atlas.folder, model="sapling").annotate("MKV")

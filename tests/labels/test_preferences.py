from functools import reduce
from operator import add

import numpy as np
import torch

from foldlens.dictionaries.dictionary import Code
from foldlens.dictionaries.firing import Firing
from foldlens.labels.preferences import Tally, feature_table
from foldlens.results.taps import Tap


def describe(track, rules):
    """Each rule takes the letters, the contacts and a generator, and says where its feature fires."""
    random, tallies = np.random.default_rng(0), []
    for _ in range(10):
        letters = random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 80)
        contacts = random.random((80, 80)) < 0.05
        values = torch.tensor(np.stack([rule(letters, contacts, random) for rule in rules], axis=-1)).float()
        firing = Firing(Code(torch.arange(len(rules)).expand(values.shape), values), len(rules) + 1)
        tallies.append(Tally.of(firing, "".join(letters), contacts))
    return feature_table(Tap(track, 0), reduce(add, tallies)).to_pydict()


def test_planted_residue_preferences_are_named_and_chance_is_not():
    table = describe(
        "single",
        [
            lambda letters, *_: letters == "C",
            lambda letters, *_: np.isin(letters, list("DE")),
            lambda letters, _, random: random.permutation(letters == "C"),
        ],
    )
    assert table["label"] == ["Cysteine", "Acidic residues", "No clear residue preference"]
    assert table["label_score"] == [1, 1, None]
    assert 0.03 < table["frequency"][0] < 0.07


def test_planted_pair_preferences_are_named_and_chance_is_not():
    apart = np.abs(np.arange(80) - np.arange(80)[:, None])
    table = describe(
        "pair",
        [
            lambda *_: np.isin(apart, [3, 4]),
            lambda *_: apart == 0,
            lambda _, contacts, __: contacts & (apart >= 24),
            lambda letters, *_: np.outer(letters == "G", letters != ""),
            lambda _, __, random: random.random((80, 80)) < 0.1,
        ],
    )
    assert table["label"] == [
        "Pairs 3 to 4 apart",
        "Pairs on the diagonal",
        "Pairs 24 or more apart, in contact",
        "Pairs from glycine",
        "No clear pair preference",
    ]

"""A cohort of random proteins with random observations, in which effects can be planted."""

import numpy as np

from foldlens.proteins.known_sites import SITE_TYPES
from foldlens.proteins.sequences import ALPHABET, Protein
from foldlens.studies.cohort import Cohort
from foldlens.studies.findings import Finding
from foldlens.studies.samples import RELATIONS
from foldlens.taps import Tap

PROTEINS = 36
LENGTH = 40
PAIRS = 120
WIDTH = 8
FEATURES = 24
K = 3
SINGLE = Tap("single", 1)
PAIR = Tap("pair", 1)
LANGUAGE = Tap("lm", 2)


class Planted:
    """Each array has a first axis of proteins. Features 0 and 1 fire only where they are planted."""

    def __init__(self):
        self.random = random = np.random.default_rng(0)
        residues = (PROTEINS, LENGTH)
        pairs = (PROTEINS, PAIRS)
        self.arrays = {
            "letter": random.integers(4, size=residues),
            "marks": random.random((*residues, len(SITE_TYPES))) < 0.15,
            "covered": np.ones((*residues, len(SITE_TYPES)), bool),
            "placed": np.ones(residues, bool),
            "even": np.ones(residues, bool),
            "chosen": np.tile(np.arange(LENGTH), (PROTEINS, 1)),
            "shape": random.integers(3, size=residues),
            **{name: random.random(residues) for name in ("exposure", "lddt", f"{SINGLE} norm")},
            "plddt": random.uniform(40, 100, residues),
            "ca": random.normal(size=(*residues, 3)),
            "language": random.normal(size=(*residues, WIDTH)),
            "ends": np.sort(random.integers(LENGTH, size=(*pairs, 2))),
            "relation": random.integers(len(RELATIONS), size=pairs),
            "truth": random.random(pairs) < 0.5,
            "apart": random.uniform(4, 30, pairs),
        }
        for tap, sites in ((SINGLE, residues), (LANGUAGE, residues), (PAIR, pairs)):
            self.arrays[f"{tap} state"] = random.normal(size=(*sites, WIDTH)).astype(np.float32)
            self.arrays[f"{tap} indices"] = random.integers(2, FEATURES, (*sites, K))
            self.arrays[f"{tap} values"] = random.uniform(0.5, 1, (*sites, K)).astype(np.float32)

    def __getitem__(self, name):
        return self.arrays[name]

    def plant(self, tap, values, feature=0):
        self[f"{tap} indices"][..., feature] = feature
        self[f"{tap} values"][..., feature] = values

    def shuffle(self, *names):
        """Across all proteins' rows, and the same way for each name."""
        order = self.random.permutation(np.prod(self[names[0]].shape[:2]))
        for name in names:
            self.arrays[name] = np.concatenate(self[name])[order].reshape(self[name].shape)

    def shuffle_code(self, tap):
        self.shuffle(f"{tap} indices", f"{tap} values")

    @property
    def cohort(self):
        proteins = [Protein("p", "".join(ALPHABET[letter] for letter in row)) for row in self["letter"]]
        sizes = dict.fromkeys((SINGLE, PAIR, LANGUAGE), FEATURES)
        return Cohort(proteins, np.arange(PROTEINS), self.arrays.__getitem__, sizes)


def estimates(findings):
    return {(one.figure, str(one.item), one.series): one.estimate for one in findings if isinstance(one, Finding)}


def holds(estimate, chance, margin=0.02):
    return estimate.low - margin <= chance <= estimate.high + margin

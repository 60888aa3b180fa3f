"""What the paper claims of ESMFold in each study, and the rows of ours that each claim is held to.

The paper states no thresholds. Those here put its words into numbers, and its own figures pass them all.
"""

from typing import NamedTuple

from foldlens.storage.manifest import StudyName


class Rows(NamedTuple):
    """The rows of a figure whose item and series match these patterns. `{pair}` is the figure's deepest pair tap."""

    figure: str
    item: str = ".*"
    series: str = ""


class Claim(NamedTuple):
    statement: str
    paper: str
    test: str
    rows: Rows
    above: float | Rows | None = None
    below: float | Rows | None = None
    """Like `above`, a number, or the one row that each of `rows` is compared with."""


SECTIONS: dict[StudyName, str] = {
    "dictionaries": "Implementation details",
    "representations": "The folding trunk and pilot analysis",
    "distance": "Pairwise distance beyond ESM-2",
    "increment": "Growing relational information in the trunk",
    "detection": "Amino-acid type as a measurement bias",
    "labels": "Faithful automated interpretation of concepts",
    "circuit": "Direction of information flow",
    "quality": "Influence on the folding output",
    "variants": "Applications of the interpreted detectors",
    "retrieval": "Protein-level retrieval",
}

CLAIMS: dict[StudyName, list[Claim]] = {
    "dictionaries": [
        Claim(
            "A few features reconstruct the single track well at every depth.",
            "It explains 0.86 to 0.90 of the variance at blocks 0, 12, 24, 36 and 47.",
            "Explained variance is above 0.8 at each single tap.",
            Rows("variance", r"single\.\d+", "these proteins"),
            above=0.8,
        ),
    ],
    "representations": [
        Claim(
            "The trunk's blocks are more like each other than like the language model.",
            "CKA averages 0.65 among its blocks, and 0.14 between them and the language model's layers.",
            "CKA among blocks is above CKA between layers and blocks.",
            Rows("cka", "blocks and blocks, on average"),
            above=Rows("cka", "layers and blocks, on average"),
        ),
        Claim(
            "The first block is already unlike the language model.",
            "CKA is 0.23 between layer 36 and block 0.",
            "CKA between the last layer and the first block is below 0.5.",
            Rows("cka", "last layer and first block"),
            below=0.5,
        ),
        Claim(
            "Functional sites are inherited from the language model, and fade in the trunk.",
            "A probe finds them best at layer 36, and less well with depth in the trunk.",
            "AUROC at the last block is below that at the last layer.",
            Rows("sites_by_depth", "{single}"),
            below=Rows("sites_by_depth", "{lm}"),
        ),
        Claim(
            "Burial is computed in the trunk.",
            "A probe finds it better with depth in the trunk.",
            "AUROC at the last block is above that at the last layer.",
            Rows("burial_by_depth", "{single}"),
            above=Rows("burial_by_depth", "{lm}"),
        ),
    ],
    "distance": [
        Claim(
            "The pair track holds the distances between residues better than the language model does.",
            "R² is 0.64 at block 24 and 0.69 at block 47, and −0.11 from the language model.",
            "R² from the last pair code is above that from the language model.",
            Rows("distance", "{pair}", "code"),
            above=Rows("distance", "language model"),
        ),
        Claim(
            "It holds more than how far apart they are in sequence.",
            "R² is 0.03 from separation alone.",
            "R² from the last pair code is above that from separation alone.",
            Rows("distance", "{pair}", "code"),
            above=Rows("distance", "separation alone"),
        ),
    ],
    "increment": [
        Claim(
            "The trunk adds to the language model on relations between residues.",
            "Over layer 36, AUROC gains 0.318 on contacts, 0.209 on ladders and 0.086 on strand orientation.",
            "The gain on each relation is above 0.",
            Rows("relations_gain", series="gain"),
            above=0,
        ),
        Claim(
            "It adds little on a residue's own place in the fold.",
            "The gain is 0.008 on strands, and none on burial.",
            "The gain on each is below 0.02.",
            Rows("shapes_gain", series="gain"),
            below=0.02,
        ),
        Claim(
            "It adds little on functional sites.",
            "The gain is 0.001 to 0.014.",
            "The gain on each type of site is below 0.02.",
            Rows("sites_gain", series="gain"),
            below=0.02,
        ),
    ],
    "detection": [
        Claim(
            "One feature tells each type of site from other residues of the same amino acid.",
            "AUROC within a residue type runs from 0.76 for ligand binding to 0.97 for active sites.",
            "AUROC within a residue type is above 0.5 for each type of site.",
            Rows("within_type", series="chosen within type"),
            above=0.5,
        ),
        Claim(
            "One feature finds the catalytic residues of enzymes in M-CSA, beyond their amino acid.",
            "AUROC within a residue type is 0.87.",
            "The trunk feature's AUROC within a residue type is above 0.5.",
            Rows("panel", "active site, within type", "trunk feature"),
            above=0.5,
        ),
    ],
    "labels": [
        Claim(
            "Labels agree with measurements that the labeller never saw.",
            "Purity predicts an identity label with AUROC 0.85, and annotation density a site label with 0.89.",
            "Each AUROC is above 0.5.",
            Rows("withheld"),
            above=0.5,
        ),
        Claim(
            "The pair track's labels are almost all about geometry.",
            "91% are, over blocks 0 to 47.",
            "The share that are geometry is above 0.75.",
            Rows("shares", "pair track"),
            above=0.75,
        ),
        Claim(
            "Features that are labelled as strand pairing find paired strands.",
            "At block 47 their AUROC is 0.932, and a random group's is 0.683.",
            "At the last block, their AUROC is above that of as many features at random.",
            Rows("dissociation", "{pair}, strand pairing", "strand labels"),
            above=Rows("dissociation", "{pair}, strand pairing", "as many at random as strand labels"),
        ),
        Claim(
            "Features that are labelled as helical find helical pairs.",
            "At block 47 their AUROC is 0.993, and a random group's is 0.742.",
            "At the last block, their AUROC is above that of as many features at random.",
            Rows("dissociation", r"{pair}, helix i to i\+4", "helix labels"),
            above=Rows("dissociation", r"{pair}, helix i to i\+4", "as many at random as helix labels"),
        ),
    ],
    "circuit": [
        Claim(
            "Taking a feature out moves the features that it feeds more than a matched control does.",
            "Between blocks 0, 12, 24, 36 and 47 the ratio is 1.42 on the single track and 1.64 on the pair track.",
            "The ratio to a matched write is above 1 on each track.",
            Rows("ablation", series="matched write"),
            above=1,
        ),
        Claim(
            "It also moves the predicted geometry more than that control does.",
            "The distogram moves 3.70 times as far on the single track, and 1.81 times on the pair track.",
            "The distogram's ratio to a matched write is above 1 on each track.",
            Rows("ablation", series="distogram, matched write"),
            above=1,
        ),
    ],
    "quality": [
        Claim(
            "The code forecasts the model's confidence in each residue.",
            "R² rises from 0.61 at block 0 to 0.84 at block 47, far above that from the state's magnitude.",
            "At the last block, R² from the code is above that from the state's magnitude.",
            Rows("confidence", "{single}", "code"),
            above=Rows("confidence", "{single}", "magnitude"),
        ),
        Claim(
            "It forecasts how accurate the fold really is.",
            "R² rises from 0.48 at block 0 to 0.60 at block 47.",
            "At the last block, R² from the code is above that from the state's magnitude.",
            Rows("accuracy", "{single}", "code"),
            above=Rows("accuracy", "{single}", "magnitude"),
        ),
    ],
    "variants": [
        Claim(
            "Pathogenic variants disrupt the trunk's code more than benign ones do.",
            "AUROC is about 0.75.",
            "The pooled AUROC is above 0.5.",
            Rows("variants", "trunk code disruption", "pooled"),
            above=0.5,
        ),
        Claim(
            "The language model's likelihood ranks variants better than the code does.",
            "Its AUROC is 0.887.",
            "The pooled AUROC of masked likelihood is above that of the code's disruption.",
            Rows("variants", "masked likelihood", "pooled"),
            above=Rows("variants", "trunk code disruption", "pooled"),
        ),
    ],
    "retrieval": [
        Claim(
            "The trunk's code retrieves a protein's class about as well as the language model's.",
            "With mean and max pooling, the two differ by −0.034 to 0.026.",
            "With that pooling, the difference in accuracy is between −0.05 and 0.05 on each task.",
            Rows("gap", series="mean and max"),
            above=-0.05,
            below=0.05,
        ),
    ],
}

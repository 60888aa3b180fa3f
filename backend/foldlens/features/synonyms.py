"""The field's other words for what labels say. Each names a kind of structure or site, and none a protein."""

from collections import defaultdict

from foldlens.features.search_words import standard_phrase

# Any phrase of a line finds the others.
_SAME = (
    "helix, helical, alpha helix",
    "strand, sheet, beta strand, beta sheet",
    "hairpin, beta hairpin",
    "turn, beta turn",
    "terminus, terminal",
    "buried, burial",
    "exposed, surface, solvent exposed",
    "helix turn helix, H-T-H, HTH",
    "zinc finger, Zn finger, ZnF",
    "active site, catalytic site, catalytic residue, catalytic triad",
    "disulfide, disulfide bond, disulfide bridge, S-S bond, cystine",
    "transmembrane, membrane spanning, membrane span, transmembrane helix",
    "signal peptide, signal sequence",
    "glycosylation, glycan, N-glycosylation, sequon",
    "iron-sulfur, Fe-S",
    "G protein-coupled receptor, GPCR",
    "homeobox, homeodomain",
    "aspartate, aspartic acid",
    "glutamate, glutamic acid",
    "S-adenosylmethionine, AdoMet",
)
# The phrases on the left find those on the right, but not the other way round.
_ALSO = {
    "P-loop, Walker A": "P-loop, Walker A, ATP or GTP-binding, ATP-binding, GTP-binding, nucleotide-binding",
    "nucleotide": "ATP, GTP, NAD, NADP, FAD, FMN",
    "metal": "zinc, calcium, magnesium, manganese, iron, copper",
    "catalytic": "active site",
    "ligand": "binding site",
    "core, hydrophobic core": "buried",
    "TM": "transmembrane",
    "SAM": "S-adenosylmethionine",
    "Zn, Zn2+": "zinc",
    "Ca, Ca2+": "calcium",
    "Mg, Mg2+": "magnesium",
    "Mn, Mn2+": "manganese",
    "Fe": "iron",
    "Cu": "copper",
    "Asn": "asparagine",
    "Gln": "glutamine",
    "Ile": "isoleucine",
    "Trp": "tryptophan",
}


def _table() -> dict[str, set[str]]:
    table: dict[str, set[str]] = defaultdict(set)
    for typed, found in ({line: line for line in _SAME} | _ALSO).items():
        for phrase in map(standard_phrase, typed.split(",")):
            table[phrase] |= set(map(standard_phrase, found.split(","))) - {phrase}
    return dict(table)


SYNONYMS = _table()
"""In standard words."""

"""Ways of writing a peptide other than one letter for each residue."""

import re

from Bio.Data.IUPACData import protein_letters_3to1_extended

from foldlens.errors import Refusal

_LETTER_OF = {name.upper(): letter for name, letter in protein_letters_3to1_extended.items()}
_LETTER_OF |= {"UNK": "X", "MSE": "M", "TER": "*", "STOP": "*", "*": "*"}
_SEPARATORS = re.compile(r"[\s,;.·\-‐‑–—]+")
_CAPITALISED_NAMES = re.compile(r"(?:[A-Z][a-z]{2}){2,}")
_BOTH_ENDS = re.compile(r"(?:(?:H|H2N|NH2|Ac)-)?(\w.*\w)-(?:OH|NH2|COOH|CONH2|amide)", re.DOTALL)
_ACETYL_END = re.compile(r"Ac-([A-Z]\w.*)", re.DOTALL)
_NAMES_SAMPLED = 120  # Characters.


def without_end_groups(text: str) -> str:
    """`GSAWK` for a chemist's `H-GSAWK-OH` or `Ac-GSAWK-NH2`."""
    text = text.strip()
    match = _BOTH_ENDS.fullmatch(text) or _ACETYL_END.fullmatch(text)
    return match[1] if match else text


def _names(text: str) -> list[str]:
    names = []
    for word in _SEPARATORS.split(text):
        if _CAPITALISED_NAMES.fullmatch(word):
            names += re.findall("...", word)
        elif word and not word.isdigit():
            names.append(word)
    if len(names) == 1:
        # With nothing between the names, it takes several different ones to rule out chance: ALAALA is a peptide.
        triples = re.findall(".{1,3}", names[0].upper())
        if len(set(triples)) >= 3 and set(triples) <= _LETTER_OF.keys():
            return triples
    return names


def is_three_letter(text: str) -> bool:
    """Whether the text is residues' names, as in `Met-Gln-Ile`, `MET GLN ILE` or `MetGlnIle`."""
    if text[:12].isalpha() and text[:3].upper() not in _LETTER_OF:
        return False
    names = _names(without_end_groups(text)[:_NAMES_SAMPLED])
    known = sum(len(name) == 3 and name.upper() in _LETTER_OF for name in names)
    return known >= 2 and 2 * known > len(names)


def from_three_letter(text: str) -> str:
    letters = []
    for position, name in enumerate(_names(text), 1):
        if name.upper() not in _LETTER_OF:
            raise Refusal(f"{name[:20]!r} at position {position} is not the three-letter name of a residue")
        letters.append(_LETTER_OF[name.upper()])
    return "".join(letters)


def is_smiles(text: str) -> bool:
    """Whether the text is a small molecule, such as `CC(=O)O`, `c1ccccc1` or `CCO`. `CCN` is taken for a peptide."""
    if not re.fullmatch(r"(?:Cl|Br|[CNOSPFIBcnos0-9()=#@+/\\%.-]|\[[^\[\]]{1,12}\])+", text):
        return False
    atoms = re.findall("Cl|Br|[A-Za-z]", text)
    carbons = atoms.count("C") + atoms.count("c")
    if re.search(r"[(=#\[]|[Cc]1", text):
        return carbons > 0
    return 2 * carbons >= len(atoms) and "C" in atoms and not {"O", "Cl", "Br"}.isdisjoint(atoms)


def is_structure_aware(letters: str) -> bool:
    """Whether each residue is followed by a structure token in lower case, as SaProt writes them."""
    return bool(re.fullmatch(r"(?:[A-Z][a-z#]){6,}", letters))

"""What the names of residues mean, in the PDB's dictionary and in simulation packages."""

import gemmi

CAPS = frozenset(["ACE", "FOR", "NME", "NMA", "NHE", "NH2"])
"""Groups that close the end of a chain, and are not residues."""

# Names that simulation packages give to protonation states. Some mean other molecules in the PDB's dictionary.
_STATES = {
    "H": ["HID", "HIE", "HIP", "HSD", "HSE", "HSP"],
    "C": ["CYX", "CYM", "CYN", "CYD", "CYZ"],
    "D": ["ASH"],
    "E": ["GLH"],
    "K": ["LYN", "LYP", "LSN"],
    "R": ["ARN", "AR0"],
    "Y": ["TYM"],
}
_PARENTS = {name: letter for letter, names in _STATES.items() for name in names}


def is_standard(name: str) -> bool:
    """One of the amino acids that the genetic code has, or UNK."""
    known = gemmi.find_tabulated_residue(name)
    return bool(known and known.is_amino_acid() and known.is_standard())


def is_amino_acid(name: str) -> bool:
    """A standard amino acid or a common variant. The rare ones are told by their atoms."""
    known = gemmi.find_tabulated_residue(name)
    return name in _PARENTS or bool(known and known.is_amino_acid())


def parent_letter(name: str) -> str:
    if is_standard(name):
        return gemmi.find_tabulated_residue(name).one_letter_code
    if name in _PARENTS:
        return _PARENTS[name]
    from biotite.structure.info import one_letter_code  # Biotite is slow to import.

    letter: str = one_letter_code(name) or "X"
    return letter if len(letter) == 1 else "X"


def three_letter_name(name: str) -> str:
    """For a name of four letters: Amber's terminal NALA and CALA, or a state such as GROMACS's HISE and LYSH."""
    if name[0] in "NC" and (is_standard(name[1:]) or name[1:] in _PARENTS):
        return name[1:]
    return name[:3] if is_standard(name[:3]) else "UNL"  # The PDB's name for an unknown molecule.

"""The protein chains of a PDB or mmCIF file."""

import re

import gemmi
from biotite.structure.info import one_letter_code

from foldlens.errors import Refusal
from foldlens.proteins.records import Entry

# Names that simulation packages give to protonation states. Some mean other molecules in the PDB's dictionary.
_PROTONATED = dict.fromkeys(["HID", "HIE", "HIP", "HSD", "HSE", "HSP"], "H") | {
    "CYX": "C",
    "CYM": "C",
    "ASH": "D",
    "GLH": "E",
    "LYN": "K",
}
# Until 1996 columns 73 to 80 held the entry's id and a line number, where the element and charge are now.
_LEGACY_COLUMNS = re.compile(r"^ATOM  .{66}[0-9][A-Z0-9]{3}[ 0-9]{3}[0-9]$", re.MULTILINE)


def _letter(residue: str) -> str:
    letter: str = _PROTONATED.get(residue) or one_letter_code(residue) or "X"
    return letter if len(letter) == 1 else "X"


def _parse(text: str, mmcif: bool) -> gemmi.Structure:
    try:
        if mmcif:
            structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
            structure.merge_chain_parts()
        else:
            structure = gemmi.read_pdb_string(text, max_line_length=72 if _LEGACY_COLUMNS.search(text) else 0)
    except (ValueError, RuntimeError, IndexError) as error:
        raise Refusal(f"Cannot read the {'mmCIF' if mmcif else 'PDB'} structure: {error}") from error
    if not len(structure):
        raise Refusal("The structure has no atoms.")
    structure.setup_entities()
    return structure


def read_chains(text: str, stem: str, *, mmcif: bool, chain: str | None, every_chain: bool) -> list[Entry]:
    """The named author chain, else the first protein chain or every distinct one, from the first model.

    Each has its deposited sequence, unobserved residues included.
    """
    structure = _parse(text, mmcif)
    title = dict(structure.info.items()).get("_struct.title", "")
    found: dict[str, Entry] = {}
    for candidate in structure[0]:
        polymer = candidate.get_polymer()
        if len(polymer) and polymer.check_polymer_type() in (gemmi.PolymerType.PeptideL, gemmi.PolymerType.PeptideD):
            entity = structure.get_entity_of(polymer)
            deposited = [gemmi.Entity.first_mon(names) for names in entity.full_sequence] if entity else []
            residues = max(deposited, [residue.name for residue in polymer.first_conformer()], key=len)
            notes = (
                []
                if residues is deposited
                else ["The file states no whole sequence, so its observed residues were read."]
            )
            if odd := sorted({name for name in residues if not gemmi.find_tabulated_residue(name).is_standard()}):
                notes.append("Read " + ", ".join(f"{name} as {_letter(name)}" for name in odd) + ".")
            letters = "".join(map(_letter, residues))
            found.setdefault(candidate.name, Entry(f"{stem}_{candidate.name}", title, letters, tuple(notes)))
    if not found:
        names = ", ".join(dict.fromkeys(repr(other.name) for other in structure[0]))
        raise Refusal(f"The structure has no protein chain. Its chains are {names}.")
    listed = ", ".join(map(repr, found))
    if chain is not None:
        if chain not in found:
            raise Refusal(f"There is no protein chain {chain!r}. The protein chains are {listed}.")
        return [found[chain]]
    if every_chain:
        firsts = {entry.letters: entry for entry in reversed(found.values())}
        return [entry for entry in found.values() if firsts[entry.letters] is entry]
    first = next(iter(found.values()))
    choice = [f"Took the first of the protein chains {listed}."] if len(found) > 1 else []
    return [first._replace(notes=(*first.notes, *choice))]

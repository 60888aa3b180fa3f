"""The protein chains of a PDB or mmCIF file."""

import re
from collections.abc import Iterable, Sequence

import gemmi
import numpy as np

from foldlens.errors import Refusal
from foldlens.proteins.binary_cif import binary_cif_as_text, is_binary_cif
from foldlens.proteins.coordinates import AuthorId, Coordinates, Source
from foldlens.proteins.geometry import ATOMS
from foldlens.proteins.records import Entry

__all__ = ["binary_cif_as_text", "is_binary_cif", "read_chains"]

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
_MISSING_RESIDUE = re.compile(r"^REMARK 465 [ 1]{3} [ A-Z0-9]{3} (.) +(-?[0-9]+)([A-Z]?)\b", re.MULTILINE)

Unobserved = dict[str, dict[AuthorId, None]]
"""For each chain, in order, the author ids that a file states apart from its atoms."""


def _letter(residue: str) -> str:
    from biotite.structure.info import one_letter_code  # Biotite is slow to import.

    letter: str = _PROTONATED.get(residue) or one_letter_code(residue) or "X"
    return letter if len(letter) == 1 else "X"


def _parse(text: str, mmcif: bool) -> tuple[gemmi.Structure, Unobserved]:
    rows: list[Sequence[str]] = []
    try:
        if mmcif:
            block = gemmi.cif.read_string(text)[0]
            columns = ["pdb_strand_id", "pdb_seq_num", "pdb_ins_code"]
            rows = [[row.str(at) for at in range(3)] for row in block.find("_pdbx_poly_seq_scheme.", columns)]
            structure = gemmi.make_structure_from_block(block)
            structure.merge_chain_parts()
        else:
            rows = _MISSING_RESIDUE.findall(text)
            structure = gemmi.read_pdb_string(text, max_line_length=72 if _LEGACY_COLUMNS.search(text) else 0)
    except (ValueError, RuntimeError, IndexError) as error:
        raise Refusal(f"Cannot read the {'mmCIF' if mmcif else 'PDB'} structure: {error}") from error
    if not len(structure):
        raise Refusal("The structure has no atoms.")
    structure.setup_entities()
    stated: Unobserved = {}
    for chain, number, insertion in rows:
        if re.fullmatch("-?[0-9]+", number):
            stated.setdefault(chain.strip(), {})[AuthorId(int(number), insertion.strip())] = None
    return structure, stated


def _source(structure: gemmi.Structure, text: str) -> Source:
    """PARENT is a record of CASP's format for predictions, which OpenFold and ESMFold write."""
    method = dict(structure.info.items()).get("_exptl.method", "").upper()
    if method and not re.search("THEORETICAL|PREDICT", method):
        return "experiment"
    return (
        "prediction"
        if method
        or re.search(r"ALPHAFOLD|ESMFOLD|^PARENT |^_ma_|Predicted by .* B-factors, from 0 to 100", text, re.MULTILINE)
        else "unstated"
    )


def _positions(polymer: gemmi.ResidueSpan, deposited: list[str]) -> list[int] | None:
    """Where each observed residue is in the deposited sequence, from 0; None if they do not all fit in it."""
    observed = list(polymer.first_conformer())
    stated = [residue.label_seq - 1 for residue in observed if residue.label_seq]
    if len(set(stated)) == len(observed) and max(stated) < len(deposited):
        return stated
    # gemmi's alignment prefers to open a gap where the chain is broken.
    alignment = gemmi.align_sequence_to_polymer(deposited, polymer, polymer.check_polymer_type())
    rows = zip(alignment.add_gaps("x" * len(deposited), 1), alignment.add_gaps("x" * len(observed), 2), strict=True)
    placed = [at for at, (_, seen) in enumerate(row for row in rows if row[0] == "x") if seen == "x"]
    return placed if len(placed) == len(observed) else None


def _read_chain(
    structure: gemmi.Structure, chain: gemmi.Chain, source: Source, stated: Iterable[AuthorId]
) -> tuple[Coordinates, list[str]]:
    polymer = chain.get_polymer()
    observed = list(polymer.first_conformer())
    entity = structure.get_entity_of(polymer)
    names = [gemmi.Entity.first_mon(names) for names in entity.full_sequence] if entity else []
    notes = []
    if len(names) < len(observed) or (positions := _positions(polymer, names)) is None:
        names, positions = [residue.name for residue in observed], list(range(len(observed)))
        notes.append("The file states no whole sequence, so its observed residues were read.")
    if odd := sorted({name for name in names if not gemmi.find_tabulated_residue(name).is_standard()}):
        notes.append("Read " + ", ".join(f"{name} as {_letter(name)}" for name in odd) + ".")
    backbone = np.full((len(names), len(ATOMS), 3), np.nan, np.float32)
    authors: list[AuthorId | None] = [None] * len(names)
    factors = np.full(len(names), np.nan)
    for at, residue in zip(positions, observed, strict=True):
        if residue.seqid.num is not None:
            authors[at] = AuthorId(residue.seqid.num, residue.seqid.icode.strip())
        for atom in residue.first_conformer():
            if atom.name in ATOMS:
                backbone[at, ATOMS.index(atom.name)] = atom.pos.tolist()
            if atom.name == "CA":
                factors[at] = atom.b_iso
    seen, taken = tuple(author is not None for author in authors), set(authors)
    if len(missing := [author for author in stated if author not in taken]) == authors.count(None):
        authors = [author or missing.pop(0) for author in authors]
    # An experiment's B-factors are never a confidence, and neither are those of a file that does not say what it is.
    highest = np.nanmax(factors, initial=0)
    confidence = factors * (100 if highest <= 1 else 1) if source == "prediction" and 0 < highest <= 100 else None
    block = structure.make_mmcif_block(gemmi.MmcifOutputGroups(False, struct_ref=True))
    references = block.find("_struct_ref.", ["entity_id", "pdbx_db_accession"])
    accessions = tuple(row.str(1) for row in references if entity and row.str(0) == entity.name)
    letters = "".join(map(_letter, names))
    return Coordinates(source, chain.name, backbone, tuple(authors), letters, seen, confidence, accessions), notes


def read_chains(text: str, stem: str, *, mmcif: bool, chain: str | None, every_chain: bool) -> list[Entry]:
    """The named author chain, else the first protein chain or every distinct one, from the first model.

    Each has its deposited sequence, unobserved residues included.
    """
    structure, stated = _parse(text, mmcif)
    title = dict(structure.info.items()).get("_struct.title", "")
    source = _source(structure, text)
    found: dict[str, Entry] = {}
    for candidate in structure[0]:
        polymer = candidate.get_polymer()
        if len(polymer) and polymer.check_polymer_type() in (gemmi.PolymerType.PeptideL, gemmi.PolymerType.PeptideD):
            laid, notes = _read_chain(structure, candidate, source, stated.get(candidate.name, ()))
            entry = Entry(f"{stem}_{candidate.name}", title, laid.letters, tuple(notes), structure=laid)
            found.setdefault(candidate.name, entry)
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

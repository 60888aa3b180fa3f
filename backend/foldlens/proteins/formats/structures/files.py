"""PDB and mmCIF text, put into the form that gemmi reads rightly, and read with it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import gemmi

from foldlens.errors import Refusal
from foldlens.proteins.coordinates import AuthorId
from foldlens.proteins.formats.structures.residue_names import is_amino_acid, three_letter_name

# Until 1996 columns 73 to 80 held the entry's id and a line number, where the element and charge are now.
_LEGACY_COLUMNS = re.compile(r"^ATOM  .{66}[0-9][A-Z0-9]{3}[ 0-9]{3}[0-9]$", re.MULTILINE)
_MISSING_RESIDUE = re.compile(r"^REMARK 465 [ 1]{3} [ A-Z0-9]{3} (.) +(-?[0-9]+)([A-Z]?)\b", re.MULTILINE)
_END_OF_MODEL = re.compile(r"^END(MDL)?\b", re.MULTILINE)
_COORDINATE = re.compile(r" *[-+]?[0-9]*\.[0-9]+ *")
_INTEGER = re.compile(r" *-?[0-9]{1,9}")
_ATOM_RECORDS = ("ATOM", "HETATM")
# These have no protonation states, so a letter after their name belongs to the chain id.
_NEVER_FOUR_LETTERS = frozenset(["ALA", "GLY", "ILE", "LEU", "MET", "PHE", "PRO", "TRP", "VAL"])
# gemmi reads no atom without these columns, which many programs leave out.
_NEEDED_COLUMNS = ("id", "type_symbol", "label_alt_id", "label_asym_id")


class StructureFile(NamedTuple):
    structure: gemmi.Structure
    """In a PDB file each TER starts a new gemmi chain, as does each fall in the residue numbers."""
    numbering: dict[str, list[AuthorId]]
    """For each chain, in order, the author ids that the file states apart from its atoms."""
    notes: tuple[str, ...] = ()


def _numbering(rows: Iterable[Sequence[str]]) -> dict[str, list[AuthorId]]:
    stated: dict[str, list[AuthorId]] = {}
    for chain, number, insertion in rows:
        if _INTEGER.fullmatch(number):
            stated.setdefault(chain.strip(), []).append(AuthorId(int(number), insertion.strip()))
    return {chain: list(dict.fromkeys(authors)) for chain, authors in stated.items()}


def _check_columns(lines: Sequence[str]) -> None:
    """gemmi reads whatever lies in a field's columns, so a shifted line would give wrong numbers in silence."""
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(_ATOM_RECORDS):
            placed = all(_COORDINATE.fullmatch(line, start, start + 8) for start in (30, 38, 46))
            if not placed or line[25] == " " or line[0].isspace():
                raise Refusal(
                    f"Line {number} does not keep to the PDB format's columns: the residue number belongs in columns "
                    f"23-26, and x, y and z in 31-54. Save the structure again, as PDB or mmCIF. It reads: {line[:80]}"
                )


def _shorten_names(lines: list[str]) -> dict[str, str]:
    """Column 21 holds a residue name's fourth letter, or the first of a two-letter chain id. Returns the changes."""
    crowded = [at for at, line in enumerate(lines) if line.startswith(_ATOM_RECORDS) and line[20] != " "]
    chain_ids = {lines[at][20:22] for at in crowded if lines[at][17:20] in _NEVER_FOUR_LETTERS}
    shortened = {}
    for at in crowded:
        line = lines[at]
        if line[20:22] not in chain_ids:
            name = line[17:21].strip()
            shortened[name] = three_letter_name(name) if len(name) == 4 else name
            lines[at] = f"{line[:17]}{shortened[name]:>3} {line[21:]}"
    return shortened


def _with_restarts_marked(lines: Iterable[str]) -> Iterator[str]:
    """Without a TER between them, gemmi merges residues that have one name and number, though chains apart."""
    previous = None
    for line in lines:
        is_backbone = line.startswith(_ATOM_RECORDS) and line[12:16].strip() in ("N", "CA", "C")
        # A stretch's second conformer may follow the whole of its first, with the same numbers.
        if is_backbone and line[16] in " A" and _INTEGER.fullmatch(line[22:26]):
            number = int(line[22:26])
            if previous is not None and number < previous:
                yield "TER"
            previous = number
        yield line


def _without_last_columns(line: str) -> str:
    """Elements and charges are not needed, and docking programs write other things from column 71 on."""
    if not line.startswith(_ATOM_RECORDS):
        return line
    return line[:66] if "." in line[70:76] else line[:76]


def _read_pdb(text: str) -> StructureFile:
    lines = _END_OF_MODEL.split(text, maxsplit=1)[0].split("\n")
    _check_columns(lines)
    shortened = _shorten_names(lines)
    tidy = "\n".join(map(_without_last_columns, _with_restarts_marked(lines)))
    width = 72 if _LEGACY_COLUMNS.search(text) else 0
    structure = gemmi.read_pdb_string(tidy + "\n", max_line_length=width, split_chain_on_ter=True)
    changes = [f"{long} as {short}" for long, short in sorted(shortened.items()) if is_amino_acid(short)]
    notes = (f"Read {', '.join(changes)}.",) if changes else ()
    return StructureFile(structure, _numbering(_MISSING_RESIDUE.findall(text)), notes)


def _read_mmcif(text: str) -> StructureFile:
    blocks = [block for block in gemmi.cif.read_string(text) if block.find_values("_atom_site.Cartn_x")]
    if not blocks:
        raise ValueError("it has no _atom_site.Cartn_x column")
    block = blocks[0]
    atoms = block.find_mmcif_category("_atom_site.")
    atoms.ensure_loop()
    absent = [tag for name in _NEEDED_COLUMNS if not block.find_values(tag := f"_atom_site.{name}")]
    atoms.loop.add_columns(absent, ".")
    scheme = block.find("_pdbx_poly_seq_scheme.", ["pdb_strand_id", "pdb_seq_num", "pdb_ins_code"])
    numbering = _numbering([row.str(at) for at in range(3)] for row in scheme)
    return StructureFile(gemmi.make_structure_from_block(block), numbering)


def read_structure(text: str, *, mmcif: bool) -> StructureFile:
    try:
        file = _read_mmcif(text) if mmcif else _read_pdb(text)
    except (ValueError, RuntimeError, IndexError) as error:
        raise Refusal(f"Cannot read the {'mmCIF' if mmcif else 'PDB'} structure: {error}") from error
    if not len(file.structure) or not len(file.structure[0]):
        raise Refusal("The structure has no atoms.")
    return file

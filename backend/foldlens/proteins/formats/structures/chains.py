"""The protein chains of a PDB or mmCIF file, each laid along its sequence."""

from collections.abc import Sequence
from itertools import pairwise

import gemmi
import numpy as np

from foldlens.errors import Refusal
from foldlens.proteins.coordinates import AuthorId, Coordinates
from foldlens.proteins.formats.entries import Entry
from foldlens.proteins.formats.structures.experimental_method import Origin, origin_of
from foldlens.proteins.formats.structures.files import StructureFile, read_structure
from foldlens.proteins.formats.structures.polymers import Polymer, are_bonded, protein_chains
from foldlens.proteins.formats.structures.residue_names import CAPS, is_standard, parent_letter
from foldlens.proteins.geometry import ATOMS

_LONGEST_ALIGNED = 20_000  # Aligning takes time and memory as the square of the length.


def _positions(observed: Sequence[gemmi.Residue], deposited: list[str]) -> list[int] | None:
    """Where each observed residue is in the deposited sequence, from 0; None if they do not all fit in it."""
    if len(deposited) < len(observed):
        return None
    stated = [residue.label_seq - 1 for residue in observed if residue.label_seq]
    if len(set(stated)) == len(observed) and min(stated) >= 0 and max(stated) < len(deposited):
        return stated
    if len(deposited) > _LONGEST_ALIGNED:
        raise Refusal(f"A chain states {len(deposited):,} residues, and the limit is {_LONGEST_ALIGNED:,}.")
    chain = gemmi.Chain("A")
    chain.append_residues(list(observed))
    # gemmi's alignment prefers to open a gap where the chain is broken.
    alignment = gemmi.align_sequence_to_polymer(deposited, chain.whole(), gemmi.PolymerType.PeptideL)
    rows = zip(alignment.add_gaps("x" * len(deposited), 1), alignment.add_gaps("x" * len(observed), 2), strict=True)
    placed = [at for at, (_, seen) in enumerate(row for row in rows if row[0] == "x") if seen == "x"]
    return placed if len(placed) == len(observed) else None


def _gap_notes(observed: Sequence[gemmi.Residue]) -> list[str]:
    """A jump in the numbers is no gap if the backbone is whole, and renumbering hides one that the backbone shows."""
    places = [
        f"after position {position} (between {first.name} {first.seqid} and {second.name} {second.seqid})"
        for position, (first, second) in enumerate(pairwise(observed), 1)
        if not are_bonded(first, second)
    ]
    if not places:
        return []
    return [
        f"The backbone has a gap {', and '.join(places)}. The file does not say which residues are missing, so the "
        "sequence runs straight on: give the whole sequence to fold the real protein."
    ]


def _conflict_notes(names: Sequence[str], placed: dict[int, gemmi.Residue]) -> list[str]:
    """A model that was mutated by hand often keeps its old SEQRES."""
    conflicts = [
        f"{parent_letter(names[at])}{at + 1}{parent_letter(residue.name)}"
        for at, residue in placed.items()
        if residue.name != names[at] and parent_letter(residue.name) != parent_letter(names[at])
    ]
    return [f"The stated sequence was read, though the atoms differ: {', '.join(conflicts)}."] if conflicts else []


def _sequence(polymer: Polymer) -> tuple[list[str], dict[int, gemmi.Residue], list[str]]:
    """The residue names, the observed residues by position from 0, and the notes."""
    names = polymer.deposited
    caps = CAPS.difference(names)
    observed = [residue for residue in polymer.residues if residue.name not in caps]
    notes = []
    if left_out := sorted(caps.intersection(residue.name for residue in polymer.residues)):
        notes.append(f"Left out the capping group(s) {', '.join(left_out)}.")
    if (positions := _positions(observed, names)) is None:
        names = [residue.name for residue in observed]
        placed = dict(enumerate(observed))
        notes += ["The file states no whole sequence, so its observed residues were read.", *_gap_notes(observed)]
    else:
        placed = dict(zip(positions, observed, strict=True))
        notes += _conflict_notes(names, placed)
    if odd := sorted({name for name in names if not is_standard(name)}):
        notes.append("Read " + ", ".join(f"{name} as {parent_letter(name)}" for name in odd) + ".")
    return names, placed, notes


def _authors(length: int, placed: dict[int, gemmi.Residue], stated: Sequence[AuthorId]) -> tuple[AuthorId | None, ...]:
    authors: list[AuthorId | None] = [None] * length
    for at, residue in placed.items():
        if residue.seqid.num is not None:
            authors[at] = AuthorId(residue.seqid.num, residue.seqid.icode.strip())
    taken = set(authors)
    missing = [author for author in stated if author not in taken]
    if len(missing) != authors.count(None):
        return tuple(authors)
    unobserved = iter(missing)
    return tuple(author or next(unobserved) for author in authors)


def _plddt(length: int, placed: dict[int, gemmi.Residue]) -> np.ndarray | None:
    """From 0 to 100, whichever scale the B-factors have."""
    factors = np.full(length, np.nan)
    for at, residue in placed.items():
        if alpha := residue.find_atom("CA", "*"):
            factors[at] = alpha.b_iso
    highest = np.nanmax(factors, initial=0)
    return factors * (100 if highest <= 1 else 1) if 0 < highest <= 100 else None


def _accessions(structure: gemmi.Structure) -> dict[str, tuple[str, ...]]:
    """By entity."""
    block = structure.make_mmcif_block(gemmi.MmcifOutputGroups(False, struct_ref=True))
    found: dict[str, tuple[str, ...]] = {}
    for row in block.find("_struct_ref.", ["entity_id", "pdbx_db_accession"]):
        found[row.str(0)] = (*found.get(row.str(0), ()), row.str(1))
    return found


def _entry(file: StructureFile, polymer: Polymer, stem: str, origin: Origin, accessions: tuple[str, ...]) -> Entry:
    names, placed, notes = _sequence(polymer)
    if polymer.name != polymer.author_chain:
        notes.append(f"The file gives this chain no id of its own, so it is called {polymer.name}.")
    backbone = np.full((len(names), len(ATOMS), 3), np.nan, np.float32)
    for at, residue in placed.items():
        for column, name in enumerate(ATOMS):
            if atom := residue.find_atom(name, "*"):
                backbone[at, column] = atom.pos.tolist()
    laid = Coordinates(
        source=origin.source,
        chain=polymer.name,
        backbone=backbone,
        authors=_authors(len(names), placed, file.numbering.get(polymer.author_chain, ())),
        letters="".join(map(parent_letter, names)),
        observed=tuple(at in placed for at in range(len(names))),
        confidence=_plddt(len(names), placed) if origin.has_plddt else None,
        accessions=accessions,
    )
    title = dict(file.structure.info.items()).get("_struct.title", "")
    return Entry(f"{stem}_{polymer.name}", title, laid.letters, (*file.notes, *notes), structure=laid)


def read_chains(text: str, stem: str, *, mmcif: bool, chain: str | None, every_chain: bool) -> list[Entry]:
    """The named author chain, else the first protein chain or every distinct one, from the first model.

    Each has its deposited sequence, unobserved residues included.
    """
    file = read_structure(text, mmcif=mmcif)
    found = {polymer.name: polymer for polymer in protein_chains(file.structure, mmcif=mmcif)}
    if not found:
        names = ", ".join(dict.fromkeys(repr(other.name) for other in file.structure[0]))
        raise Refusal(f"The structure has no protein chain. Its chains are {names}.")
    listed = ", ".join(map(repr, found))
    if chain is not None and chain not in found:
        raise Refusal(f"There is no protein chain {chain!r}. The protein chains are {listed}.")
    origin = origin_of(file.structure, text)
    accessions = _accessions(file.structure)

    def read(polymer: Polymer) -> Entry:
        return _entry(file, polymer, stem, origin, accessions.get(polymer.entity.name, ()) if polymer.entity else ())

    if chain is not None:
        return [read(found[chain])]
    if every_chain:
        distinct: dict[str, Entry] = {}
        for entry in map(read, found.values()):
            distinct.setdefault(entry.letters, entry)
        return list(distinct.values())
    first = read(next(iter(found.values())))
    choice = [f"Took the first of the protein chains {listed}."] if len(found) > 1 else []
    return [first._replace(notes=(*first.notes, *choice))]

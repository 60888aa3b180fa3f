"""Which residues of a structure are protein, and which chain each belongs to.

Chain ids and TER records cannot be trusted alone: simulation packages leave the first blank and scatter the second.
So residues that are bonded are always one chain, and the file's marks decide only where the backbone is broken.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, islice
from string import ascii_uppercase
from typing import NamedTuple

import gemmi

from foldlens.proteins.formats.structures.residue_names import CAPS, is_amino_acid, is_standard

_LONGEST_STEP = 4.5  # Å between the Cα of bonded residues. It is 3.8, and over 5 across a missing residue.
_LONGEST_BOND = 2.0  # Å from C to N. It is 1.33.
_MOST_ATOMS = 50  # More than a residue has. Atoms are compared in pairs, so their number needs a bound.
_LAST_OXYGENS = frozenset(["OXT", "OC2", "OT2"])
_CALCIUM = frozenset(["CA", "CAL", "CA2"])
_NOT_POLYMER = (gemmi.EntityType.NonPolymer, gemmi.EntityType.Branched, gemmi.EntityType.Water)


@dataclass
class Polymer:
    name: str
    """The author's chain id, or one given here where that does not tell the chain from others."""
    author_chain: str
    segment: str
    entity: gemmi.Entity | None
    residues: list[gemmi.Residue] = field(default_factory=list)
    """In file order, one conformer of each, with any caps."""
    numbers: set[str] = field(default_factory=set)

    @property
    def deposited(self) -> list[str]:
        """The whole sequence that the file states, as residue names."""
        return [gemmi.Entity.first_mon(names) for names in self.entity.full_sequence] if self.entity else []


class _Candidate(NamedTuple):
    residue: gemmi.Residue
    chain: str
    part: int
    """Counts the file's TER records, restarts and changes of chain."""
    entity: gemmi.Entity | None
    deposited: bool
    """Whether its name is in the stated sequence."""


def _anchors(residue: gemmi.Residue) -> list[gemmi.Position]:
    alpha = residue.find_atom("CA", "*")
    return [alpha.pos] if alpha else [atom.pos for atom in islice(residue, _MOST_ATOMS)]


def are_bonded(first: gemmi.Residue, second: gemmi.Residue) -> bool:
    carbon = first.find_atom("C", "*")
    nitrogen = second.find_atom("N", "*")
    if carbon and nitrogen and carbon.pos.dist(nitrogen.pos) <= _LONGEST_BOND:
        return True
    others = _anchors(second)
    return any(one.dist(other) <= _LONGEST_STEP for one in _anchors(first) for other in others)


def _could_be_protein(residue: gemmi.Residue) -> bool:
    atoms = {atom.name for atom in residue}
    if is_amino_acid(residue.name) or residue.name in CAPS:
        # Some programs list the hydrogens that they add after everything else.
        return not all(name.lstrip("123").startswith("H") for name in atoms)
    if atoms == {"CA"}:
        return residue.name not in _CALCIUM
    return atoms >= {"N", "CA", "C"} or atoms >= {"N1", "CA1", "C3"}  # The second is a chromophore, such as GFP's.


def _candidates(structure: gemmi.Structure, mmcif: bool) -> Iterator[_Candidate]:
    entities = {entity.name: entity for entity in structure.entities}
    stated = {name: set(entity.full_sequence) for name, entity in entities.items()}
    for part, piece in enumerate(structure[0]):
        for residue in piece.first_conformer():
            key = residue.entity_id if mmcif else piece.name
            deposited = residue.name in stated.get(key, ())
            if not (mmcif and residue.entity_type in _NOT_POLYMER) and (deposited or _could_be_protein(residue)):
                yield _Candidate(residue, piece.name, part, entities.get(key), deposited)


def _is_declared(candidate: _Candidate) -> bool:
    """Whether the file presents a residue as part of a chain. HETATM serves ligands and modified residues alike."""
    residue = candidate.residue
    if candidate.deposited and not is_standard(residue.name):
        return True
    return residue.het_flag != "H" and is_amino_acid(residue.name)


def _without_ligands(candidates: Iterable[_Candidate]) -> Iterator[_Candidate]:
    """A free amino acid, a peptide-like inhibitor or SAM has a residue's atoms, but no bond to its chain."""
    stretches: list[list[_Candidate]] = []
    for candidate in candidates:
        if not stretches or not are_bonded(stretches[-1][-1].residue, candidate.residue):
            stretches.append([])
        stretches[-1].append(candidate)
    declared_chains = {one.chain for stretch in stretches for one in stretch if _is_declared(one)}
    for stretch in stretches:
        is_own_chain = len(stretch) > 1 and stretch[0].chain not in declared_chains
        if is_own_chain or any(map(_is_declared, stretch)):
            yield from stretch


def _segment(candidate: _Candidate) -> str:
    """PyMOL keeps an mmCIF file's segments as label chain ids. Biopython starts a new one at each HETATM."""
    return candidate.residue.segment or ("" if candidate.chain else candidate.residue.subchain)


def _continues(polymer: Polymer, candidate: _Candidate, same_part: bool) -> bool:
    """Whether a residue belongs to the latest chain that has its chain id."""
    last = polymer.residues[-1]
    residue = candidate.residue
    if candidate.entity is not polymer.entity:
        return False
    if are_bonded(last, residue):
        return True
    if str(residue.seqid) in polymer.numbers:
        return False
    if polymer.entity and polymer.entity.full_sequence:
        return True
    if _segment(candidate) != (last.segment or polymer.segment):
        return False
    if candidate.chain:
        return True
    ended = any(atom.name in _LAST_OXYGENS for atom in last) or (last.name in CAPS and len(polymer.residues) > 1)
    return same_part and not ended


def _name_apart(polymers: list[Polymer]) -> None:
    """A chain with a blank or repeated id takes its segment id, or else the first letter that is free."""
    reserved = {polymer.author_chain for polymer in polymers}
    spare = chain(ascii_uppercase, map(str, count(1)))
    taken = set()
    for polymer in polymers:
        if polymer.name in taken or (not polymer.name and len(polymers) > 1):
            names = chain([polymer.segment], spare)
            polymer.name = next(name for name in names if name and name not in reserved and name not in taken)
        taken.add(polymer.name)


def protein_chains(structure: gemmi.Structure, *, mmcif: bool) -> list[Polymer]:
    """Those of the first model, each under a name of its own."""
    polymers: list[Polymer] = []
    latest: dict[str, Polymer] = {}
    previous_part = None
    for candidate in _without_ligands(_candidates(structure, mmcif)):
        residue = candidate.residue
        polymer = latest.get(candidate.chain)
        same_part = candidate.part == previous_part
        if polymer and same_part and str(residue.seqid) in polymer.numbers and residue[0].has_altloc():
            continue  # A second conformer, of another residue type.
        if polymer is None or not _continues(polymer, candidate, same_part):
            polymer = Polymer(candidate.chain, candidate.chain, _segment(candidate), candidate.entity)
            polymers.append(polymer)
            latest[candidate.chain] = polymer
        polymer.residues.append(residue)
        polymer.numbers.add(str(residue.seqid))
        previous_part = candidate.part
    proteins = [one for one in polymers if 2 * sum(map(_could_be_protein, one.residues)) > len(one.residues)]
    proteins = [one for one in proteins if any(residue.name not in CAPS for residue in one.residues)]
    _name_apart(proteins)
    return proteins

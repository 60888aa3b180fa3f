"""Write a chain as mmCIF, numbered by sequence position, with a confidence in the B-factor column."""

import gemmi
import numpy as np
from jaxtyping import Float

from foldlens.provenance import ModelInfo

_SIDE_CHAINS = {
    "A": "CB",
    "R": "CB CG CD NE CZ NH1 NH2",
    "N": "CB CG OD1 ND2",
    "D": "CB CG OD1 OD2",
    "C": "CB SG",
    "Q": "CB CG CD OE1 NE2",
    "E": "CB CG CD OE1 OE2",
    "H": "CB CG ND1 CD2 CE1 NE2",
    "I": "CB CG1 CG2 CD1",
    "L": "CB CG CD1 CD2",
    "K": "CB CG CD CE NZ",
    "M": "CB CG SD CE",
    "F": "CB CG CD1 CD2 CE1 CE2 CZ",
    "P": "CB CG CD",
    "S": "CB OG",
    "T": "CB OG1 CG2",
    "W": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "Y": "CB CG CD1 CD2 CE1 CE2 CZ OH",
    "V": "CB CG1 CG2",
}


def atom_names(letter: str) -> list[str]:
    """A residue's heavy atoms, in the order of a fold's `atoms`."""
    return ["N", "CA", "C", "O", *_SIDE_CHAINS.get(letter, "").split()]


def write_mmcif(sequence: str, atoms: Float[np.ndarray, "residues atoms 3"], factors: np.ndarray, title: str) -> str:
    names = gemmi.expand_one_letter_sequence(sequence, gemmi.ResidueKind.AA)
    chain = gemmi.Chain("A")
    for index, (letter, name) in enumerate(zip(sequence, names, strict=True)):
        residue = gemmi.Residue()
        residue.name = name
        residue.seqid = gemmi.SeqId(index + 1, " ")
        residue.label_seq = index + 1
        residue.subchain = "A"
        residue.entity_id = "1"
        residue.het_flag = "A"
        for atom_name, (x, y, z) in zip(atom_names(letter), atoms[index].astype(float).round(3), strict=False):
            if not np.isnan(x):
                atom = gemmi.Atom()
                atom.name = atom_name
                atom.element = gemmi.Element(atom_name[0])
                atom.pos = gemmi.Position(x, y, z)
                atom.b_iso = round(float(np.nan_to_num(factors[index])), 1)
                residue.add_atom(atom)
        chain.add_residue(residue)

    entity = gemmi.Entity("1")
    entity.entity_type = gemmi.EntityType.Polymer
    entity.polymer_type = gemmi.PolymerType.PeptideL
    entity.subchains = ["A"]
    entity.full_sequence = names
    structure = gemmi.Structure()
    structure.name = "fold"
    structure.add_model(gemmi.Model(1)).add_chain(chain)
    structure.entities.append(entity)
    structure.info["_struct.title"] = title
    groups = gemmi.MmcifOutputGroups(
        False, block_name=True, entry=True, title_keywords=True, entity=True, entity_poly=True, entity_poly_seq=True,
        struct_asym=True, atoms=True, group_pdb=True, auth_all=True,
    )  # fmt: skip
    return structure.make_mmcif_document(groups).as_string()


def to_mmcif(
    sequence: str, atoms: Float[np.ndarray, "residues 14 3"], plddt: Float[np.ndarray, " residues"], model: ModelInfo
) -> str:
    """A fold, with a title that names its model."""
    title = f"Predicted by {model.folder.name} ({model.folder.revision}). B-factors, from 0 to 100: {model.confidence}."
    return write_mmcif(sequence, atoms, plddt, " ".join([title, *model.notes(len(sequence))]))


def written_atoms(sequence: str, mmcif: str) -> Float[np.ndarray, "residues 14 3"]:
    """The atoms that `write_mmcif` was given for this text."""
    atoms = np.full((len(sequence), 14, 3), np.nan)
    for found in gemmi.make_structure_from_block(gemmi.cif.read_string(mmcif).sole_block())[0].all():
        row = (found.residue.label_seq or 0) - 1
        atoms[row, atom_names(sequence[row]).index(found.atom.name)] = found.atom.pos.tolist()
    return atoms

"""SampleLabeller on real structures, beside what their depositors and all-atom methods say."""

import gzip
from dataclasses import replace

import gemmi
import numpy as np
import pytest
from biotite import structure
from biotite.structure.io import pdbx

from foldlens.features.residue_properties import EXPERIMENT, HELIX, NONE, OWN_FOLD, STRAND, measure_residues
from foldlens.proteins.input_files import read_input
from tests.samples import SHARED, needs_shared

pytestmark = needs_shared
PATH = SHARED / "files" / "structures" / "1dix.cif.gz"


@pytest.fixture(scope="module")
def protein():
    return read_input(PATH).proteins[0]


@pytest.fixture(scope="module")
def measured(protein):
    return measure_residues(protein, None)


def test_shapes_bridges_and_disulfides_agree_with_the_files_own_records(protein, measured):
    deposited = gemmi.read_structure(str(PATH))

    def row(address):
        return protein.structure.authors.index((address.res_id.seqid.num, address.res_id.seqid.icode.strip()))

    strands = [strand for sheet in deposited.sheets for strand in sheet.strands]
    for shape, elements in ((HELIX, deposited.helices), (STRAND, strands)):
        inside = [at for element in elements for at in range(row(element.start) + 1, row(element.end))]
        assert (measured.shape[inside] == shape).mean() > 0.8
    paired = [strand for strand in strands if strand.sense]
    assert paired
    for strand in paired:
        one = row(strand.hbond_atom1)
        other = row(strand.hbond_atom2)
        partners = (measured.parallel if strand.sense > 0 else measured.antiparallel)[one - 1 : one + 2].astype(int)
        assert np.abs(partners + np.arange(one - 1, one + 2)[:, None] - other).min() <= 1
    bonds = {(row(bond.partner1), row(bond.partner2)) for bond in deposited.connections if bond.type.name == "Disulf"}
    offsets = measured.bonded[:, 0]
    assert {(at, at + offsets[at]) for at in np.flatnonzero(offsets > 0)} == bonds != set()


def test_exposure_follows_all_atom_accessibility(measured):
    with gzip.open(PATH, "rt") as file:
        atoms = pdbx.get_structure(pdbx.CIFFile.read(file), model=1)
    atoms = atoms[structure.filter_amino_acids(atoms)]
    areas = structure.apply_residue_wise(atoms, structure.sasa(atoms, vdw_radii="Single"), np.nansum)
    alone = [
        np.nansum(structure.sasa(one, vdw_radii="Single", point_number=100)) for one in structure.residue_iter(atoms)
    ]
    assert np.corrcoef(areas / alone, measured.exposure.astype(float))[0, 1] > 0.8


def test_missing_atoms_are_placed_or_marked_and_never_shift_the_rest(protein, measured):
    def with_backbone(backbone):
        given = replace(protein, structure=replace(protein.structure, backbone=backbone))
        return measure_residues(given, protein.structure.backbone)

    backbone = protein.structure.backbone.copy()
    backbone[:, 3:] = np.nan
    backbone[40:43] = np.nan
    partial = with_backbone(backbone)
    assert (np.flatnonzero(~partial.placed).tolist(), partial.source[0]) == ([40, 41, 42], EXPERIMENT)
    assert (partial.shape == measured.shape).mean() > 0.9
    assert (partial.antiparallel[40:43] == NONE).all()
    backbone[:, [0, 2]] = np.nan
    assert with_backbone(backbone).source[0] == OWN_FOLD

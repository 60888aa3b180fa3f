import io

import numpy as np
from biotite.structure.io import pdbx
from transformers.models.esm.openfold_utils import residue_constants

from foldlens.proteins.inputs import read_contents
from foldlens.proteins.mmcif_writer import atom_names, to_mmcif
from foldlens.proteins.sequences import ALPHABET


def test_atom_names_follow_esmfolds_order():
    for letter, name in residue_constants.restype_1to3.items():
        assert atom_names(letter) == list(filter(None, residue_constants.restype_name_to_atom14_names[name]))


def test_another_reader_finds_the_positions_coordinates_confidence_and_model(esmfold):
    fold = esmfold.fold(ALPHABET, 0)
    text = to_mmcif(ALPHABET, fold.atoms.numpy(), fold.plddt.numpy(), fold.model)
    file = pdbx.CIFFile.read(io.StringIO(text))
    atoms = pdbx.get_structure(file, model=1, extra_fields=["b_factor"], use_author_fields=False)
    ca = atoms[atoms.atom_name == "CA"]
    assert ca.res_id.tolist() == list(range(1, 22))
    np.testing.assert_allclose(ca.coord, fold.ca, atol=1e-3)
    np.testing.assert_allclose(ca.b_factor, fold.plddt, atol=0.06)
    assert fold.model.confidence in file.block["struct"]["title"].as_item()
    assert read_contents(text).proteins[0].sequence == ALPHABET

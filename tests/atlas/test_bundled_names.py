"""The bundled atlas's protein names, held to the corpus that it was built from."""

import re
from pathlib import Path

import pytest

import foldlens
from foldlens.proteins.input_files import read_corpus

CORPUS = Path(__file__).parents[2] / "corpus"
UNSOURCED = " (name written by a language model)"


@pytest.fixture(scope="module")
def atlas():
    return foldlens.open_atlas()


def test_the_atlas_has_the_names_and_sequences_of_its_corpus(atlas):
    proteins = read_corpus([CORPUS / name for name in atlas.manifest.corpus.files]).proteins
    assert len(proteins) >= 2000
    assert {one.id: one.name for one in atlas.proteins(limit=10_000).items} == {one.id: one.name for one in proteins}
    assert dict(atlas.stores.proteins.sequences()) == {one.id: one.sequence for one in proteins}


def test_a_well_known_name_comes_from_a_source_or_says_that_it_does_not():
    names = {one.id: one.name for one in read_corpus([CORPUS / "well-known.fasta"]).proteins}
    from_ncbi_gene = {key for key, name in names.items() if re.search(r" \([A-Z][^()]*\), Homo sapiens$", name)}
    from_uniprot = {"P01834", "P60615"}
    marked = {key for key, name in names.items() if name.endswith(UNSOURCED)}
    assert marked == names.keys() - from_ncbi_gene - from_uniprot
    assert (len(from_ncbi_gene), len(marked)) == (164, 102)
    assert names["P01112"] == "P01112 HRas proto-oncogene, GTPase (HRAS, C-H-RAS), Homo sapiens"


@pytest.mark.parametrize(
    ("words", "accession"),
    [("H-Ras", "P01112"), ("prion protein", "P04156"), ("PD-L1", "Q9NZQ7"), ("erk2", "P28482"), ("IL-6", "P05231")],
)
def test_a_sourced_name_is_found_by_its_words_symbol_or_familiar_synonym(atlas, words, accession):
    assert atlas.proteins(words).items[0].id == accession

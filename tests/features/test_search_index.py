"""The search's rules, on planted names."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldlens.atlas.protein_documents import protein_document
from foldlens.features.label_index import LabelIndex
from foldlens.features.search_index import Document, SearchIndex

LABELS = [
    "Phenylalanine outside helices",
    "Helix-breaking residue",
    "Residue in a helix",
    "Anti-parallel strand partners",
    "Residue in an antiparallel strand",
    "Neighbours across parallel strands",
    "Pairs in a loop",
    "Residue with positive φ",
    "C2H2-type zinc finger: the histidines",
    "Zinc-binding site",
    "EF-hand domain",
    "Protein kinase domain: ATP or GTP-binding site",
    "Haem-binding site",
    "Active site: the serines",
    "Disulfide bond: the cysteines",
    "H-T-H motif",
    "Residue in the first turn of a helix",
]
PROTEINS = {
    "A1": "Triosephosphate isomerase, Gallus gallus",
    "A2": "Ras-related protein Rab-1, Mus musculus",
    "A3": "A3 GTPase MRas (MRAS, M-Ras), Homo sapiens",
    "A4": "Colicin E1, Shigella sonnei",
    "A5": "Thiamine pyrophosphokinase, Escherichia coli (strain K12)",
    "A6": "Adenylate kinase isoenzyme 1, Escherichia coli",
    "A7": "Oestrogen receptor β OS=Danio rerio OX=7955 GN=esr2a PE=2 SV=1",
    "A8": "ESR2A regulated protein, Danio rerio",
    "A9": "Haemoglobin subunit alpha, Human herpesvirus 1",
    "B1": "Hemoglobin subunit beta, Homo sapiens",
    "B2": "Interleukin 7 (IL-7), Homo sapiens",
}


def ranked(matches):
    return matches.rows[np.lexsort([matches.lengths, -matches.points])].tolist()


def labelled(labels):
    return LabelIndex([Document(label, f"lm.0.{row}", "") for row, label in enumerate(labels)])


def indexed(names):
    return SearchIndex((Document(name, "", "") for name in names), len(names))


@pytest.fixture(scope="module")
def labels():
    index = labelled(LABELS)
    return lambda query: [LABELS[row] for row in ranked(index.search(query, {}))]


@pytest.fixture(scope="module")
def proteins():
    index = SearchIndex(map(protein_document, PROTEINS, PROTEINS.values()), len(PROTEINS))
    return lambda query: [list(PROTEINS)[row] for row in ranked(index.search(query))]


@pytest.mark.parametrize(
    ("queries", "first"),
    [
        ("zinc finger|Zinc-fingers|finger zinc|Zn finger|c2h2|zinc fi", "C2H2-type zinc finger: the histidines"),
        ("P-loop|p loop|Walker A|kinase|kinases|ATP|nucleotide binding", LABELS[11]),
        ("EF hand|EF-hands|efhand", "EF-hand domain"),
        ("heme|haem|hemes|heme binding", "Haem-binding site"),
        ("active site|catalytic|catalytic serine|active sites", "Active site: the serines"),
        ("disulphide|disulp|S-S bond|disulfide bridges", "Disulfide bond: the cysteines"),
        ("helix|helices|α-helix|alpha helices|helical", "Residue in a helix"),
        ("outside helices", "Phenylalanine outside helices"),
        ("helix-turn-helix|HTH", "H-T-H motif"),
        ("phi|φ|Φ|ϕ", "Residue with positive φ"),
        ("neighbors|neighbour", "Neighbours across parallel strands"),
    ],
)
def test_each_way_to_type_a_name_finds_it_first(labels, queries, first):
    assert {query: labels(query)[0] for query in queries.split("|")} == dict.fromkeys(queries.split("|"), first)


def test_a_word_never_finds_its_opposite(labels):
    assert labels("parallel") == ["Neighbours across parallel strands"]
    for query in ("antiparallel", "anti-parallel", "Anti parallel", "anti-par"):
        assert labels(query) == LABELS[3:5]
    assert set(labels("β-sheet")) == set(labels("beta strands")) == set(LABELS[3:6])


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("Ras", ["A3", "A2"]),
        ("M-Ras", ["A3"]),
        ("mras", ["A3"]),
        ("E. coli", ["A5", "A6", "A4"]),
        ("E.coli kinase", ["A6", "A5"]),
        ("human haemoglobin", ["B1", "A9"]),
        ("mouse", ["A2"]),
        ("zebrafish estrogen receptor beta", ["A7"]),
        ("ESR2A", ["A7", "A8"]),
        ("IL7", ["B2"]),
        ("il 7", ["B2"]),
        ("a6", ["A6"]),
        ("rase", []),
    ],
)
def test_a_protein_is_found_by_its_name_gene_organism_or_accession(proteins, query, found):
    assert proteins(query) == found


@pytest.mark.parametrize("query", ["zinc OR helix", "zinc NOT finger", "name: zinc", "NEAR(zinc finger)", '"', "*", ""])
def test_the_indexs_own_syntax_is_only_text(labels, query):
    assert labels(query) == []


# These letters spell no synonym, plural or British word, and the words are too short to be compounds.
WORD = st.text("dgjq", min_size=1, max_size=4)
NAMES = st.lists(st.lists(WORD, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=12)


@given(NAMES, WORD)
def test_one_word_finds_the_names_that_a_plain_scan_does_with_whole_words_first(names, word):
    found = ranked(indexed(names).search(word))
    assert set(found) == {row for row, name in enumerate(names) if any(one.startswith(word) for one in name.split())}
    is_whole = [word in names[row].split() for row in found]
    assert is_whole == sorted(is_whole, reverse=True)


@given(st.lists(st.sampled_from([*LABELS, *PROTEINS.values()]), min_size=1, max_size=8), st.data())
def test_a_name_is_found_by_its_words_in_any_order_and_case_and_at_every_keystroke(names, data):
    index = indexed(names)
    shuffled = " ".join(data.draw(st.permutations(names[0].split())))
    typed = data.draw(st.sampled_from([str.upper, str.lower, str.title]))(shuffled)
    assert 0 in index.search(typed).rows
    assert [end for end in range(1, len(names[0])) if 0 not in index.search(names[0][:end]).rows] == []


@given(st.text(st.characters(), max_size=40))
def test_any_text_can_be_indexed_and_finds_itself_if_it_has_a_word(text):
    index = indexed([f"{text} x", "y"])
    assert 0 in index.search(f"x {text}").rows
    assert len(index.search(f"{text} x y").rows) < 2


@given(st.lists(st.dictionaries(st.integers(0, 3), st.sampled_from(LABELS)), max_size=4), st.sampled_from(LABELS))
def test_after_any_edits_the_index_equals_one_built_afresh(history, query):
    index = labelled(LABELS[:4])
    for edits in history:
        fresh = labelled([edits.get(row, label) for row, label in enumerate(LABELS[:4])])
        np.testing.assert_equal(index.search(query, edits), fresh.search(query, {}))

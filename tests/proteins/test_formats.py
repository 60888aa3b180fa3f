"""Inputs as other tools and people write them: each is read as what it is, or refused by name."""

import bz2
import io
import textwrap

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from Bio.SeqUtils import seq3
from hypothesis import given, settings
from hypothesis import strategies as st

from foldlens import Refusal
from foldlens.proteins.inputs import read_contents

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
CRAMBIN = "TTCCPSIVARSNFNVCRLPGTPEAICATYTGCIIIPGATCPGDYAN"
MELITTIN = "GIGAVLKVLTTGLPALISWIKRKRQQ"
PEPTIDES = ["GILGFVFTL", "NLVPMVATV", "GLCTLVAML", "YLQPRTFLL"]
GENE = "ATGCAGATCTTCGTGAAGACCCTGACTGGTAAGACCATCACTCTCGAAGTGGAGCCGAGTGACACCATTGAGAATGTCAAGGCAAAG"
BOTH = [CRAMBIN, MELITTIN]

seeded = settings(derandomize=True, max_examples=40, deadline=None)
proteins = st.builds(
    lambda random, length: "".join(random.choices("ACDEFGHIKLMNPQRSTVWY", k=length)),
    st.randoms(use_true_random=True),
    st.integers(25, 200),
)


def sequences(contents):
    reading = read_contents(contents).required()
    assert not reading.refused
    return [protein.sequence for protein in reading.proteins]


def wrapped(sequence, width):
    return "\n".join(sequence[at : at + width] for at in range(0, len(sequence), width))


def blocked(sequence, between=" ", numbered=False):
    rows = wrapped(sequence, 30).split()
    return "\n".join(
        (f"{30 * at + 1}{between}" if numbered else "") + between.join(wrapped(row, 10).split())
        for at, row in enumerate(rows)
    )


ONE = {
    "wrapped": wrapped(UBIQUITIN, 60),
    "double spaced": wrapped(UBIQUITIN, 30).replace("\n", "\n\n"),
    "blocks in lower case": blocked(UBIQUITIN.lower()),
    "blocks parted by tabs": blocked(UBIQUITIN, "\t"),
    "indented by tabs": textwrap.indent(wrapped(UBIQUITIN, 60), "\t"),
    "numbers and tabs": blocked(UBIQUITIN, "\t", numbered=True),
    "numbered rows": f"1 {UBIQUITIN[:50]} 50\n51 {UBIQUITIN[50:]} 76",
    "UniProt's page": f"   10   20\n{blocked(UBIQUITIN[:20])}\n   30   40\n{blocked(UBIQUITIN[20:])}",
    "a lower-case tag": UBIQUITIN[:6].lower() + UBIQUITIN[6:],
    "a capital initial": UBIQUITIN.capitalize(),
    "invisible marks": UBIQUITIN[:30] + "\u200b" + UBIQUITIN[30:],
    "three letters, run together": seq3(UBIQUITIN),
    "three letters, in capitals": textwrap.fill(" ".join(map(seq3, UBIQUITIN)).upper(), 52),
    "three letters, with commas": ", ".join(map(seq3, UBIQUITIN)),
    "a patent's listing": "\n1        5      10\n".join(textwrap.wrap(" ".join(map(seq3, UBIQUITIN)), 64)),
    "three letters under a header": ">p\n" + textwrap.fill("-".join(map(seq3, UBIQUITIN))),
    "a chemist's ends": f"H-{UBIQUITIN}-OH",
    "an email with a header": f"Hi Anna,\n\nhere is the construct we talked about:\n\n>ub\n{UBIQUITIN}\n",
    "a title and a sequence": f"Sequence\n{UBIQUITIN}",
    "one row": f"ubiquitin,{UBIQUITIN}",
    "quoted": f'"{UBIQUITIN}"',
    "a homodimer's A3M": f"#76\t2\n>101\n{UBIQUITIN}\n\0",
    "Modeller's PIR": f"C; an alignment\n>P1;ub\nsequence:ub:::::::0.00: 0.00\n{wrapped(UBIQUITIN, 60)}*\n",
}

TWO = {
    "a line each": f"{MELITTIN}\n{CRAMBIN}",
    "paragraphs": f"{wrapped(CRAMBIN, 40)}\n\n{MELITTIN}",
    "a numbered list": f"1 {CRAMBIN}\n2 {MELITTIN}",
    "three letters, a line each": "\n".join(" ".join(map(seq3, one)) for one in (MELITTIN, CRAMBIN)),
    "bullets": f"- {CRAMBIN}\n- {MELITTIN}",
    "FASTA saved by a spreadsheet": f'">a, the first",\n{CRAMBIN},\n>b,\n{MELITTIN},',
    "stops": f"{CRAMBIN}*\n{MELITTIN}*",
    "Excel, with a title": f"Mine;;\r\n;;\r\nName;AA sequence;Tm\r\na;{CRAMBIN};61,5\r\nb;{MELITTIN};40,1\r\n;;\r\n",
    "Excel's separator line": f"sep=;\nid;seq\na;{CRAMBIN}\nb;{MELITTIN}",
    "Excel's Unicode text": f"id\tseq\r\na\t{CRAMBIN}\r\nb\t{MELITTIN}\r\n".encode("utf-16"),
    "remarks above": f"Project,Venom\n# made in May, by hand\nid,seq\na,{CRAMBIN}\n# the second, too\nb,{MELITTIN}",
    "a table in a chat": f"```csv\nid,sequence\na,{CRAMBIN}\nb,{MELITTIN}\n```",
    "pandas": f",protein,score\n0,{CRAMBIN},0.5\n1,{MELITTIN},0.25",
    "R": f'"","name","aa"\n"1","crambin","{CRAMBIN}"\n"2","melittin","{MELITTIN}"',
    "the sequence first": f"{CRAMBIN}\tCRAMBIN\n{MELITTIN}\tMELITTIN",
    "lower case": f"first,{CRAMBIN.lower()}\nsecond,{MELITTIN.lower()}",
    "titles in another language": f"Nom,Chaine\na,{CRAMBIN}\nb,{MELITTIN}",
    "titles in capitals": f"CLE,CHAINE\nA,{CRAMBIN}\nB,{MELITTIN}",
    "a gene beside its protein": f"gene,cds,product\na,{GENE},{CRAMBIN}\nb,{GENE},{MELITTIN}",
    "a measured column called binding": f"id,sequence,binding\na,{CRAMBIN},0.5\nb,{MELITTIN},weak",
    "parted by spaces": f"CRAM  {CRAMBIN}\nMEL   {MELITTIN}",
    "Markdown": f"| name | sequence |\n|---|---|\n| a | {CRAMBIN} |\n| b | {MELITTIN} |",
    "one column, titled": f"Peptides\n{CRAMBIN}\n{MELITTIN}",
    "one column, with commas": f"{CRAMBIN},\n{MELITTIN},",
    "a commented header": f"# made by a script\n#id\tsequence\na\t{CRAMBIN}\nb\t{MELITTIN}",
    "MUSCLE": f"MUSCLE (3.8) multiple sequence alignment\n\na  {CRAMBIN}\t46\nb  {MELITTIN:-<46}\t26\n      *  :",
    "Clustal without its title": f"a {CRAMBIN[:20]}\nb {MELITTIN[:20]}\n\na {CRAMBIN[20:]}\nb {MELITTIN[20:]:-<26}",
    "Pfam": f"# STOCKHOLM 1.0\n#=GF ID x\na/1-46 {CRAMBIN}\n#=GR a/1-46 SS {'C' * 46}\nb/1-26 {MELITTIN:.<46}\n//",
    "MSF": "!!AA_MULTIPLE_ALIGNMENT 1.0\n\n x.msf  MSF: 46  Type: P  Check: 1 ..\n\n"
    " Name: a  Len: 46  Check: 1  Weight: 1.0\n Name: b  Len: 46  Check: 1  Weight: 1.0\n\n//\n\n"
    f"a  {CRAMBIN}\nb  {MELITTIN:.<46}\n",
    "A3M with insertions": f">a\n{CRAMBIN}\n>b\n--{MELITTIN[:8]}{MELITTIN[8:12].lower()}{MELITTIN[12:]}--",
}

REFUSED = {
    "an email": (f"Hi Anna,\n\nplease fold\n{UBIQUITIN}\n\nThanks", "Hi Anna"),
    "a signature": (f">ub\n{UBIQUITIN}\n\nBest wishes\nAnna", "Best wishes"),
    "a name below": (f">ub\n{UBIQUITIN}\nAnna", "Anna"),
    "a name above": (f"Crambin\n{CRAMBIN}", "Crambin"),
    "a gene above": (f"KRAS\n{CRAMBIN}", "name or residues"),
    "a name before": (f"actin {CRAMBIN}", "actin"),
    "a gene before": (f"KRAS {CRAMBIN}", "name or residues"),
    "a table of tiny peptides": ("a\tMKV\nb\tGSA", "name or residues"),
    "the end of a UniProt entry": (f"SQ   SEQUENCE   76 AA;\n{blocked(UBIQUITIN)}\n//", "one wrapped sequence"),
    "a row above the header": (f"a,{CRAMBIN}\nid,sequence\nb,{MELITTIN}", "above the table's header"),
    "names between": (f"alpha\n{CRAMBIN}\nbeta\n{MELITTIN}", "alpha"),
    "prose": ("the quick red cat sat in a tree", "neither a sequence"),
    "prose in capitals": ("THIS IS MY FAVERITE PEPTIDE", "neither a sequence"),
    "a name in capitals": ("HEN EGG LYSOZYME", "neither a sequence"),
    "a protein's name": ("lysozyme", "neither a sequence"),
    "a longer name": ("green fluorescent protein", "neither a sequence"),
    "a list of names": ("insulin\nlysozyme\nactin", "neither a sequence"),
    "a list of ids": (b"INS_HUMAN\nLYSC_CHICK", "identifier"),
    "a list of accessions": ("P01308\nP00698\nP0CG48", "P01308"),
    "aspirin": ("CC(=O)OC1=CC=CC=C1C(=O)O", "SMILES"),
    "ethanol": ("CCO", "SMILES"),
    "benzene": (">ligand\nc1ccccc1", "SMILES"),
    "a script": ("import os\nprint(os.getcwd())", "neither a sequence"),
    "a table of numbers": ("sample,yield\nA,1.5\nB,2.5", "no column of protein sequences"),
    "a table of words": ("gene\tplace\nKRAS\tmembrane\nEGFR\tcytoplasm", "no column of protein sequences"),
    "two columns of sequences": (f"id,heavy,light\na,{UBIQUITIN},{CRAMBIN}", "'heavy', 'light'"),
    "a complex in a table": (f"id,sequence\na,{CRAMBIN}:{MELITTIN}", "complexes"),
    "ProteinMPNN's complex": (f">design\n{CRAMBIN}/{MELITTIN}", "complexes"),
    "peptides of one length": ("\n".join(PEPTIDES), "one wrapped sequence, or several"),
    "variants": (f"{CRAMBIN}\n{CRAMBIN.replace('V', 'A')}", "one wrapped sequence, or several"),
    "two wrapped sequences": (f"{wrapped(UBIQUITIN, 60)}\n{wrapped(UBIQUITIN[::-1], 60)}", "or several"),
    "a title above a wrapped sequence": (f"Sequence\n{wrapped(UBIQUITIN, 60)}", "one wrapped sequence"),
    "an unusual residue": ("His-Aib-Glu-Gly-Thr", "'Aib' at position 2"),
    "three letters above a header": (f"Met-Ile-Leu\n>p\n{CRAMBIN}", "before the first"),
    "AlphaFold Server": ('[{"name": "x", "sequences": [{"proteinChain": {"sequence": "MKV"}}]}]', "AlphaFold"),
    "other JSON": (f'{{"ub": "{UBIQUITIN}"}}', "JSON"),
    "other YAML": (f"name: ub\nsequence: {UBIQUITIN}\n", "YAML"),
    "FASTQ": ("@read\nACGTACGT\n+\n>IIIIIII\n", "FASTQ"),
    "BLAST": (f"BLASTP 2.14.0+\n\n>hit\nQuery  1  {MELITTIN}  26\n", "BLAST"),
    "a web page": ("<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
    "TextEdit": ("{\\rtf1\\ansi\n>p\\\nMKV}", "RTF"),
    "SEQRES alone": ("SEQRES   1 A    3  MET GLN ILE", "no atoms"),
    "bzip2": (bz2.compress(b">p\nMKV"), "bzip2"),
    "Chai's ligand": (">ligand|name=x\nCCN", "marked as 'ligand'"),
    "RCSB's DNA": (">1LCD_1|Chain A|DNA (5'-D(*AP*AP*T)-3')|\nAATTGTGAGCG", "marked as 'DNA'"),
    "a cut Clustal file": (f"CLUSTAL W\n\na {CRAMBIN}\nb {MELITTIN}", "Clustal"),
    "a cut PHYLIP file": (f"3 46\na {CRAMBIN}\nb {CRAMBIN}", "PHYLIP"),
}


@pytest.mark.parametrize("name", ONE)
def test_one_sequence_however_it_is_written(name):
    assert sequences(ONE[name]) == [UBIQUITIN]


@pytest.mark.parametrize("name", TWO)
def test_two_sequences_however_they_are_written(name):
    assert sorted(sequences(TWO[name])) == sorted(BOTH)


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_read_is_refused_by_name(name):
    contents, cause = REFUSED[name]
    with pytest.raises(Refusal, match=cause):
        read_contents(contents).required()


@pytest.mark.parametrize(
    "peptide", ["M", "MET", "PEPTIDE", "ALAALA", "CCN", "Gsawkelv", "gsaukolv", "GS AW KE LV", "GsAwKeLv"]
)
def test_a_short_peptide_is_not_taken_for_something_else(peptide):
    assert sequences(peptide) == [peptide.upper().replace(" ", "").replace("U", "C").replace("O", "K")]


def test_forcing_reads_a_word_as_a_peptide():
    assert read_contents("insulin", force_protein=True).proteins[0].sequence == "INSCLIN"


def test_lines_that_were_joined_and_might_not_belong_together_are_noted():
    assert "each line is a protein" in read_contents(f"{CRAMBIN}\n{MELITTIN}").proteins[0].notes[0]
    assert read_contents(wrapped(UBIQUITIN, 60)).proteins[0].notes == ()


def test_a_table_names_its_proteins_and_its_bad_rows():
    rows = "".join(f"HLA-A*02:01,p{number},{peptide}\n" for number, peptide in enumerate(PEPTIDES))
    reading = read_contents(f"allele,name,peptide\n{rows}HLA-B,lost,NA\n")
    assert [(one.id, one.sequence) for one in reading.proteins] == [(f"p{at}", one) for at, one in enumerate(PEPTIDES)]
    assert reading.refused == ["Record 5 (lost): 'NA' is not a sequence."]


def test_other_molecules_are_left_out_and_named():
    reading = read_contents(f">A|protein\n{CRAMBIN}\n>B|ccd\nSAH\n>C|RNA polymerase\n{MELITTIN}\n>1abc_D mol:na\nACGT")
    assert [protein.sequence for protein in reading.proteins] == BOTH
    assert [cause.split(":")[0] for cause in reading.refused] == ["Record 2 (B_ccd)", "Record 4 (1abc_D)"]


@pytest.mark.parametrize(
    "layout",
    [
        "fasta",
        "tab",
        "clustal",
        "stockholm",
        "phylip",
        "phylip-relaxed",
        "phylip-sequential",
        "nexus",
        "pir",
        "genbank",
    ],
)
@settings(seeded, max_examples=8)
@given(st.lists(proteins, min_size=2, max_size=4))
def test_what_biopython_writes_is_read_back(layout, written):
    width = 0 if layout in ("fasta", "tab", "pir", "genbank") else max(map(len, written))
    records = [
        SeqRecord(Seq(sequence.ljust(width, "-")), f"p{at}", f"p{at}", "", annotations={"molecule_type": "protein"})
        for at, sequence in enumerate(written)
    ]
    SeqIO.write(records, text := io.StringIO(), layout)
    found = [(protein.id, protein.sequence) for protein in read_contents(text.getvalue()).proteins]
    assert found == [(f"p{at}", sequence) for at, sequence in enumerate(written)]


@seeded
@given(st.lists(proteins, min_size=1, max_size=4), st.sampled_from("\t,;"), st.permutations(range(3)), st.booleans())
def test_a_table_gives_its_sequences_in_whichever_column(written, delimiter, order, has_header):
    rows = [("name", "protein", "score")] * has_header
    rows += [("ALPHA" + "S" * at, sequence, "0.5") for at, sequence in enumerate(written)]
    assert sequences("\n".join(delimiter.join(row[column] for column in order) for row in rows)) == written


@seeded
@given(proteins, st.sampled_from([str.upper, str.lower]), st.sampled_from(["", ">p\n"]), st.booleans())
def test_blocks_and_numbers_change_nothing(sequence, case, header, numbered):
    assert sequences(header + blocked(case(sequence), numbered=numbered)) == [sequence]


@settings(seeded, max_examples=300)
@given(st.sampled_from([text for text in (ONE | TWO).values() if isinstance(text, str)]), st.data())
def test_a_damaged_input_gives_proteins_or_a_refusal(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    try:
        reading = read_contents(text[:start] + data.draw(st.text('\n\t ,;">#|1aM²-', max_size=3)) + text[end:])
    except Refusal:
        return
    assert all(protein.sequence.isalpha() and protein.sequence.isupper() for protein in reading.proteins)

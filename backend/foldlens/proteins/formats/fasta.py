"""FASTA, and the alignments that are written as FASTA (A2M, A3M).

Biopython's readers remove the spaces and line ends that tell position numbers and prose from residues, so the
records are split here.
"""

import re

from foldlens.errors import Refusal
from foldlens.proteins.formats import prose_detection, seqio
from foldlens.proteins.formats.entries import Document, Entry, NotProteinData
from foldlens.proteins.peptide_notation import is_three_letter
from foldlens.proteins.sequences import ALPHABET

COMMENT_MARKS = (";", "#", "!")

# A spreadsheet saves a header that has a comma in quotes.
_HEADER = re.compile(r'^[ \t]*(?:>|">(?=.*"[,;\t]*$))(.*)$', re.MULTILINE)
_UNIPROT_HEADER = re.compile(r"(?:sp|tr)\|([^|\s]+)\|")
_NUMBERING = re.compile(r"[0-9*.\-]")
# ColabFold states the lengths of a complex's chains and their copies, and numbers the chains from 101.
_COMPLEX = re.compile(r"\s*(?:#[0-9]+(?:,[0-9]+)+[ \t]+[0-9]+(?:,[0-9]+)+|>101\t102)\s")
# Secondary structure and the like, from HH-suite and from the PDB.
_ANNOTATION_ROW = re.compile(r"(?:ss|sa|aa)_(?:pred|conf|dssp)|\w+:\w+:(?:secstr|disorder)")
_OTHER_MOLECULE = re.compile(
    r"""
    ^[^|\s]+\|(dna|rna|smiles|ccd)(?:\||$)                # Boltz
    | ^(dna|rna|glycan|ligand(?=\|name=))\|               # Chai-1
    | \b(mol:na)\b                                        # the PDB's pdb_seqres.txt
    | \|Chains?[ ][^|]*\|(dna|rna)[ ]\((?:5'|[0-9]+-mer)  # RCSB
    | \[mol(?:ecule|_?type)=[\w ]*([dr]na)\]              # NCBI
    """,
    re.IGNORECASE | re.VERBOSE,
)


def matches(text: str) -> bool:
    return ">" in text and bool(_HEADER.search(text))


def id_in(header: str) -> str:
    accession = _UNIPROT_HEADER.match(header)
    return accession[1] if accession else (header.split() or [""])[0]


def _lines(text: str) -> list[str]:
    lines = (line.strip().rstrip(",;") for line in text.split("\n"))  # Spreadsheets pad lines with empty cells.
    return [line for line in lines if line and not line.startswith(COMMENT_MARKS)]


def _may_be_sequence(line: str) -> bool:
    """Whether a line above the first header is residues rather than prose. In doubt it is residues."""
    words = _NUMBERING.sub("", line).split()
    letters = "".join(words)
    if is_three_letter(line) or re.search(r"[A-Z]{25}", line):
        return True
    if not (letters.isascii() and letters.isalpha()) or prose_detection.is_word(letters):
        return False
    if max(map(len, words)) > 20:
        return True
    one_case = letters.isupper() or letters.islower()
    # Prose rarely does without B, O and U, which proteins rarely have.
    return (
        one_case
        and not prose_detection.is_sentence(line)
        and (len(words) == 1 or set(letters.upper()) <= set(ALPHABET))
    )


def _entry(header: str, lines: list[str], force_protein: bool) -> Entry:
    entry = Entry(id_in(header), header, "\n".join(lines))
    if force_protein:
        return entry
    if declared := _OTHER_MOLECULE.search(header):
        return entry._replace(fault=seqio.not_protein(repr(declared[declared.lastindex or 0])))
    if line := prose_detection.first_prose(lines):
        return entry._replace(fault=f"{line[:40]!r} reads as words, not residues: start the line with '#'")
    return entry


def read(document: Document) -> list[Entry]:
    if _COMPLEX.match(document.text):
        raise Refusal("This is the A3M alignment of a complex, and complexes are not supported: submit each chain.")
    above, *parts = _HEADER.split(document.text)
    entries = []
    annotations = []
    for header, body in zip(parts[::2], parts[1::2], strict=True):
        if _ANNOTATION_ROW.fullmatch(name := id_in(header)):
            annotations.append(name)
        else:
            entries.append(_entry(header.strip(), _lines(body), document.force_protein))
    if entries and all(
        entry.fault and all(map(prose_detection.is_sentence, entry.letters.split("\n")[:1])) for entry in entries
    ):
        raise NotProteinData(f"This is not FASTA, though a line starts with '>': {entries[0].fault}.")
    if stray := next(filter(_may_be_sequence, _lines(above)), None):
        raise Refusal(
            f"{stray[:30]!r} comes before the first '>' header and may be a sequence: "
            "give it a header, or start the line with '#'."
        )
    if annotations and entries:
        note = f"Left out {len(annotations)} row(s) of annotation, such as {annotations[0]}."
        entries[0] = entries[0]._replace(notes=(note,))
    return entries

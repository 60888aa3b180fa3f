"""Formats that are recognised only so that they can be refused by name."""

import re
from typing import NamedTuple

from foldlens.errors import Refusal
from foldlens.proteins.formats import fasta
from foldlens.proteins.formats.entries import HEAD, Document, Entry, NotProteinData


class _Kind(NamedTuple):
    name: str
    sign: str
    """A pattern that is searched for near the start. `^` is the start of any line."""
    holds_proteins: bool = False
    """If so, a folder's file of this kind is refused, not passed over."""
    may_resemble_fasta: bool = False
    """If so, the sign counts even where a line starts with `>`."""


_KINDS = (
    _Kind("an AlphaFold job file (JSON)", r'\A\s*[\[{](?s:.*)"(?:modelSeeds|proteinChain|dialect)"', True),
    _Kind("an RTF document, not plain text", r"\A\s*\{\\rtf", True, True),
    _Kind("JSON, but not in UniProt's layout", r'\A\s*(?:\{\s*["}]|\[\s*[\[{"0-9])'),
    _Kind("a web page (HTML)", r"(?i)\A\s*<(?:!doctype html|html|head|body)", False, True),
    _Kind("XML, but not UniProt's", r"\A\s*<[?!A-Za-z]", False, True),
    _Kind("a PDF document", r"\A%PDF", False, True),
    _Kind("a job file in YAML, such as Boltz's", r"^[ \t]*- +protein:[ \t]*$", True),
    _Kind("YAML", r"\A(?:---[ \t]*\n|#.*\n|[ \t]*\n)*[a-z_]\w*:(?: .*)?\n(?: +[\w-]|- |[a-z_]\w*:)"),
    _Kind("FASTQ, which holds sequencing reads", r"\A\s*@.*\n[A-Za-z.]+\n\+", False, True),
    _Kind("an EMBL file of nucleotides", r"^ID   .* BP\.$"),
    _Kind("a BLAST report", r"\A\s*(?:T?BLAST[PNX] [0-9]|RID: )|^Query:? +[0-9]+ +[A-Za-z-]+ +[0-9]+$", False, True),
    _Kind("an HH-suite profile or report", r"\AHHsearch [0-9]|^Match_columns +[0-9]", False, True),
    _Kind("a HMMER profile", r"\AHMMER[23]"),
    _Kind("an alignment in MEGA's format", r"(?i)\A\s*#mega\s*\n[!\s]*(?:title|format)", True),
    _Kind("a PDB file with no atoms", r"^SEQRES +[0-9]+ |^HEADER {4}.*[0-9]{2}-[A-Z]{3}-[0-9]{2}", True),
    _Kind("a CIF file with no atoms", r"\A(?:#.*\n|\n)*data_\S*\n(?:#.*\n|\n)*(?:_|loop_)"),
    _Kind("a GROMACS .gro file", r"\A.*\n *[0-9]+\n *[0-9]+[A-Z]\w+ +\S+ +[0-9]+ +-?[0-9]+\.[0-9]{3}", True),
    _Kind("a molecule in MOL, SDF or MOL2", r" V[23]000$|^@<TRIPOS>", False, True),
    _Kind("a VCF file of variants", r"\A##fileformat=VCF"),
)


def _kind(text: str) -> _Kind | None:
    head = text[:HEAD]
    candidates = [kind for kind in _KINDS if kind.may_resemble_fasta] if fasta.matches(head) else _KINDS
    return next((kind for kind in candidates if re.search(kind.sign, head, re.MULTILINE)), None)


def matches(text: str) -> bool:
    return _kind(text) is not None


def read(document: Document) -> list[Entry]:
    kind = _kind(document.text)
    assert kind is not None
    refusal = Refusal if kind.holds_proteins else NotProteinData
    raise refusal(f"This is {kind.name}. It is not read: give the proteins as FASTA, a table, PDB or mmCIF.")

"""Names of database entries, told from sequences and from one another."""

import re
from typing import NamedTuple

from foldlens.errors import Refusal
from foldlens.proteins.inputs import Reading, as_text, read_contents


class Accession(NamedTuple):
    """UniProt's, such as P01308, or P01308-2 for an isoform."""

    name: str


class EntryName(NamedTuple):
    """UniProt's, such as INS_HUMAN."""

    name: str


class AlphaFoldId(NamedTuple):
    accession: str
    fragment: int
    version: int | None


class PdbId(NamedTuple):
    name: str
    chain: str | None


class ForeignId(NamedTuple):
    """Of a database that is not looked up."""

    name: str
    database: str


Identifier = Accession | EntryName | AlphaFoldId | PdbId | ForeignId

_LONGEST_LIST = 200_000  # Characters. Longer input is not searched for identifiers.
_FLAGS = re.IGNORECASE | re.ASCII
_ENTRY = r"(?:[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})"
_ISOFORM = rf"{_ENTRY}(?:-[0-9]{{1,3}})?"
_ACCESSION = re.compile(rf"(?:(?:sp|tr)\||uniprot(?:kb)?:)?({_ISOFORM})(?:\|\w*)?", _FLAGS)
_ENTRY_NAME = re.compile(rf"(?:[A-Z0-9]{{1,5}}|{_ENTRY})_[A-Z0-9][A-Z][A-Z0-9]{{1,3}}", _FLAGS)
_ALPHAFOLD_ID = re.compile(rf"AF-({_ISOFORM})-F([0-9]{{1,3}})(?:-(?:model_)?v([0-9]{{1,2}}))?", _FLAGS)
# A longer chain id after `_` would be a species (2AAA_HUMAN), and small letters after a dot a file's extension.
_CHAIN = r"(?::|_(?=\w{1,2}$|(?P<letter>\w)(?P=letter)+$)|\.(?=(?-i:[A-Z])$))(?P<chain>[A-Z0-9]{1,4})"
_PDB_ID = re.compile(
    rf"(?:(?:pdb_0000|pdb:)?(?P<short>[1-9](?![0-9]{{3}})[A-Z0-9]{{3}})|(?P<extended>pdb_[0-9]{{4}}[A-Z0-9]{{4}}))"
    rf"(?:{_CHAIN})?",
    _FLAGS,
)
_FOREIGN = {
    database: re.compile(rf"(?:{pattern})(?:\.[0-9]+)?", _FLAGS)
    for database, pattern in {
        "RefSeq": r"[ANWXYZ][CGMPRTW]_[0-9]{5,}",
        "Ensembl": r"ENS[A-Z]{0,5}[EGPT][0-9]{6,}",
        "UniRef": r"UniRef(?:50|90|100)_[\w-]+",
        "UniParc": r"UPI[0-9][0-9A-F]{9}",
        "InterPro": r"IPR[0-9]{6}",
        "Pfam": r"PF[0-9]{5}",
        "MGnify": r"MGYP[0-9]{6,}",
        "EMDB": r"EMD-[0-9]{4,}",
        "GenBank": r"[A-Z]{3}[0-9]{5,7}|[A-Z]{2}[0-9]{6,8}",
        "NCBI": r"(?:gi|ref|gb|emb|dbj)\|[\w.|]+",
    }.items()
}


def _parse(word: str) -> Identifier | None:
    if found := _ACCESSION.fullmatch(word):
        return Accession(found[1].upper())
    if found := _ALPHAFOLD_ID.fullmatch(word):
        return AlphaFoldId(found[1].upper(), int(found[2]), int(found[3]) if found[3] else None)
    if found := _PDB_ID.fullmatch(word):
        return PdbId(found["short"].upper() if found["short"] else found["extended"].lower(), found["chain"])
    for database, pattern in _FOREIGN.items():
        if pattern.fullmatch(word):
            return ForeignId(word, database)
    return EntryName(word.upper()) if _ENTRY_NAME.fullmatch(word) else None


def _identifiers(text: str) -> list[Identifier]:
    """Empty unless the input is nothing but identifiers."""
    if len(text) > _LONGEST_LIST:
        return []
    identifiers = []
    for word in re.findall(r"[^\s,;\ufeff]+", text):
        if (identifier := _parse(word)) is None:
            return []
        identifiers.append(identifier)
    return identifiers


def is_identifier(text: str) -> bool:
    """Whether the input names database entries, even ones that `parse_identifier` refuses."""
    return bool(_identifiers(text))


def parse_identifier(text: str) -> Accession | EntryName | AlphaFoldId | PdbId | None:
    """None for contents. An identifier that cannot be looked up is refused, as is a list."""
    identifiers = _identifiers(text)
    if not identifiers:
        return None
    if len(identifiers) > 1:
        raise Refusal(
            f"The input is a list of {len(identifiers):,} identifiers, and one is looked up at a time. "
            "For many, download their sequences as one FASTA file."
        )
    (identifier,) = identifiers
    if isinstance(identifier, ForeignId):
        raise Refusal(
            f"{identifier.name} is an identifier of {identifier.database}, which is not looked up. Give the sequence, "
            "a UniProt accession or entry name, an AlphaFold DB id or a PDB id."
        )
    return identifier


def read_or_fetch(
    given: str | bytes, *, chain: str | None = None, force_protein: bool = False, structures: bool = True
) -> Reading:
    """An identifier of UniProt, AlphaFold DB or the PDB, or else contents. Never a path."""
    text = as_text(given)
    identifier = parse_identifier(text)
    if identifier is None:
        return read_contents(text, chain=chain, force_protein=force_protein)
    from foldlens.proteins.services.databases import Services  # httpx is slow to import.

    return Services().fetch(identifier, chain, structures=structures)

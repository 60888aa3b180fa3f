"""Names of database entries. Each holds a digit among its letters, so none is also a sequence."""

import re

from foldlens.proteins.reading import Reading, read_contents

_ACCESSION = re.compile(
    r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9]([A-Z][A-Z0-9]{2}[0-9]){1,2})(-[0-9]{1,3})?", re.I | re.A
)
_PDB_ID = re.compile(r"(PDB_0000)?[1-9](?![0-9]{3})[A-Z0-9]{3}", re.I | re.A)


def is_accession(text: str) -> bool:
    return bool(_ACCESSION.fullmatch(text.strip()))


def is_identifier(text: str | bytes) -> bool:
    return isinstance(text, str) and (is_accession(text) or bool(_PDB_ID.fullmatch(text.strip())))


def read_or_fetch(
    given: str | bytes, *, chain: str | None = None, force_protein: bool = False, structures: bool = True
) -> Reading:
    """A UniProt accession, a PDB id, or else contents. Never a path."""
    if isinstance(given, str) and is_identifier(given):
        from foldlens.proteins.services import Services  # httpx is slow to import.

        return Services().fetch(given, chain, structures=structures)
    return read_contents(given, chain=chain, force_protein=force_protein)

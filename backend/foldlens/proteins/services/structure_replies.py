"""A structure file as the PDB or AlphaFold DB sends it."""

from foldlens.proteins.inputs import Reading, read_contents
from foldlens.proteins.services.download_cache import CachedPage


def read_structure(stem: str, chain: str | None, page: CachedPage) -> Reading:
    # The format is checked first, since `read_contents` would take "Access denied" for a peptide.
    has_atoms = b"ATOM " in page.body or b"_atom_site." in page.body
    is_gzipped = page.body.startswith(b"\x1f\x8b")
    if not (has_atoms or is_gzipped):
        raise ValueError("no atoms")
    return read_contents(page.body, stem, chain=chain)

"""The Protein Data Bank, at RCSB: experimental structures by id."""

from functools import partial

from foldlens.errors import Refusal
from foldlens.proteins.inputs import Reading
from foldlens.proteins.services.download_cache import Downloads
from foldlens.proteins.services.identifiers import PdbId
from foldlens.proteins.services.structure_replies import read_structure
from foldlens.settings import Settings


class Rcsb:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.rcsb_url.rstrip("/")

    def entry(self, downloads: Downloads, wanted: PdbId, chain: str | None) -> Reading:
        if None not in (wanted.chain, chain) and wanted.chain != chain:
            raise Refusal(f"The identifier names chain {wanted.chain!r}, but chain {chain!r} was chosen: give one.")
        read = partial(read_structure, wanted.name, wanted.chain or chain)
        return downloads.get(f"{self._url}/download/{wanted.name}.cif", "The PDB", f"entry {wanted.name}", read)

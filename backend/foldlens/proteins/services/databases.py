"""Send each look-up to the database that can answer it. Only identifiers and queries are sent, never a sequence."""

from foldlens.errors import Refusal
from foldlens.proteins.inputs import Reading
from foldlens.proteins.services.alphafold import AlphaFoldDb
from foldlens.proteins.services.download_cache import Downloads
from foldlens.proteins.services.identifiers import Accession, AlphaFoldId, EntryName, PdbId
from foldlens.proteins.services.rcsb import Rcsb
from foldlens.proteins.services.uniprot import UniProt
from foldlens.settings import Settings


class Services:
    def __init__(self) -> None:
        settings = Settings()
        self._home = settings.home
        self._uniprot = UniProt(settings)
        self._alphafold = AlphaFoldDb(settings)
        self._rcsb = Rcsb(settings)

    def fetch(
        self, wanted: Accession | EntryName | AlphaFoldId | PdbId, chain: str | None = None, *, structures: bool = True
    ) -> Reading:
        """With `structures`, a UniProt entry comes with AlphaFold DB's prediction, if that can be had."""
        downloads = Downloads(self._home)
        if isinstance(wanted, PdbId):
            return self._rcsb.entry(downloads, wanted, chain)
        if isinstance(wanted, AlphaFoldId):
            return Reading([self._alphafold.prediction(downloads, wanted, chain)])
        if chain is not None:
            raise Refusal("A chain can be chosen only in a PDB or mmCIF structure.")
        look_up = self._uniprot.by_accession if isinstance(wanted, Accession) else self._uniprot.by_entry_name
        protein = look_up(downloads, wanted.name)
        return Reading([self._alphafold.with_prediction(downloads, protein) if structures else protein])

    def search(self, query: str, most: int) -> Reading:
        return self._uniprot.search(query, most)

    def swiss_prot_sample(self) -> Reading:
        return self._uniprot.swiss_prot_sample()

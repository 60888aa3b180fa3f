"""UniProt: entries by accession or by name, and searches."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from foldlens.errors import NotFound, Refusal
from foldlens.proteins.inputs import Reading, read_contents
from foldlens.proteins.known_sites import Known
from foldlens.proteins.sequences import Protein
from foldlens.proteins.services.download_cache import CachedPage, Downloads
from foldlens.proteins.services.http_client import on_host_of
from foldlens.settings import Settings

_PAGE_SIZE = 500
_FIELDS = (
    "accession,protein_name,organism_name,sequence,"
    "ft_act_site,ft_binding,ft_disulfid,ft_carbohyd,ft_mod_res,ft_transmem,ft_signal"
)
# Human, fly, thale cress, yeast, E. coli, B. subtilis, archaea, viruses and snakes, by NCBI taxonomy id.
_TAXA = (9606, 7227, 3702, 559292, 83333, 224308, 2157, 10239, 8570)
_PROTEINS_PER_TAXON = 300


# Each of these checks the format first, since `read_contents` would take "Access denied" for a peptide.


def _read_entry(page: CachedPage) -> Protein:
    entry = json.loads(page.body)
    name = entry["primaryAccession"]
    if "inactiveReason" in entry:
        raise NotFound(f"UniProt's entry {name} has been deleted or split.")
    return read_contents(page.body).required().proteins[0]


def _read_named_entry(name: str, page: CachedPage) -> Protein:
    """The search also finds entries that once had the name."""
    entries = [entry for entry in json.loads(page.body)["results"] if "inactiveReason" not in entry]
    entries = [entry for entry in entries if entry.get("uniProtkbId") == name] or entries
    if not entries:
        raise NotFound(f"UniProt has no entry named {name}.")
    if len(entries) > 1:
        accessions = ", ".join(entry["primaryAccession"] for entry in entries)
        raise Refusal(f"Several UniProt entries answer to {name}: give one of {accessions}.")
    protein = read_contents(json.dumps(entries[0])).required().proteins[0]
    return protein.noted(f"Looked up {name} as UniProt's entry {protein.id}.")


def _read_isoform(name: str, page: CachedPage) -> str:
    if not page.body.startswith(b">"):
        raise ValueError("not FASTA")
    if name.encode() not in page.body.partition(b"\n")[0].split(b"|"):
        raise NotFound(f"UniProt has no isoform {name}.")
    return read_contents(page.body).required().proteins[0].sequence


def _read_results(page: CachedPage) -> tuple[Reading, str]:
    if not page.body.startswith(b"Entry\t"):
        raise ValueError("not UniProt's table")
    return read_contents(page.body), page.following


class UniProt:
    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._url = settings.uniprot_url.rstrip("/")

    def by_accession(self, downloads: Downloads, name: str) -> Protein:
        url = f"{self._url}/uniprotkb/{name}"
        protein = downloads.get(f"{url}.json", "UniProt", f"entry {name}", _read_entry)
        if "-" not in name:
            return protein
        # UniProt may answer for an isoform with its parent entry. Only the FASTA is sure to be the isoform's own.
        if protein.id != name:
            sequence = downloads.get(f"{url}.fasta", "UniProt", f"isoform {name}", partial(_read_isoform, name))
            if sequence == protein.sequence:
                return protein.noted(f"{name} is the canonical sequence of {protein.id}.")
            protein = Protein(name, sequence, protein.name)
        return replace(protein, known=Known()).noted("Known sites are left out: they count along the main isoform.")

    def by_entry_name(self, downloads: Downloads, name: str) -> Protein:
        url = f"{self._url}/uniprotkb/search?{urlencode({'query': f'id:{name}', 'format': 'json', 'size': 5})}"
        return downloads.get(url, "UniProt", f"entry named {name}", partial(_read_named_entry, name))

    def search(self, query: str, most: int) -> Reading:
        found = Reading()
        parameters = {"query": query, "format": "tsv", "fields": _FIELDS, "size": min(_PAGE_SIZE, most)}
        url = f"{self._url}/uniprotkb/search?{urlencode(parameters)}"
        while url and len(found.proteins) + len(found.refused) < most:
            page, following = Downloads(self._home).get(url, "UniProt", "result for this query", _read_results)
            found.proteins += [replace(protein, origin=query) for protein in page.proteins]
            found.refused += page.refused
            url = following and on_host_of(self._url, following)
        return replace(found, proteins=found.proteins[:most])

    def swiss_prot_sample(self) -> Reading:
        """Short reviewed proteins from across the tree of life."""
        queries = (
            f"reviewed:true AND fragment:false AND length:[40 TO 300] AND taxonomy_id:{taxon}" for taxon in _TAXA
        )
        return Reading([protein for query in queries for protein in self.search(query, _PROTEINS_PER_TAXON).proteins])

"""UniProt, the PDB and AlphaFold DB. Only identifiers and queries are sent to them, never a sequence."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode, urlsplit

from foldlens.errors import NotFound, Refusal
from foldlens.proteins.inputs import Reading, read_contents
from foldlens.proteins.known_sites import Known
from foldlens.proteins.sequences import Protein
from foldlens.proteins.services.download_cache import CachedPage, Downloads
from foldlens.proteins.services.identifiers import Accession, AlphaFoldId, EntryName, PdbId
from foldlens.settings import Settings

_PAGE = 500
_FIELDS = (
    "accession,protein_name,organism_name,sequence,"
    "ft_act_site,ft_binding,ft_disulfid,ft_carbohyd,ft_mod_res,ft_transmem,ft_signal"
)
# Human, fly, thale cress, yeast, E. coli, B. subtilis, archaea, viruses and snakes, by NCBI taxonomy id.
_TAXA = (9606, 7227, 3702, 559292, 83333, 224308, 2157, 10239, 8570)
_SAMPLE_A_TAXON = 300


def _on(base: str, url: str) -> str:
    """An address from a reply, moved to the host that was configured."""
    return urlsplit(url)._replace(scheme=urlsplit(base).scheme, netloc=urlsplit(base).netloc).geturl()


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


def _read_structure(stem: str, chain: str | None, page: CachedPage) -> Reading:
    if b"ATOM " not in page.body and b"_atom_site." not in page.body and not page.body.startswith(b"\x1f\x8b"):
        raise ValueError("no atoms")
    return read_contents(page.body, stem, chain=chain)


def _read_models(page: CachedPage) -> list[tuple[str, str]]:
    """Each model's accession and address. The reply lists isoforms too, and in no order."""
    return [(model["uniprotAccession"], model["cifUrl"]) for model in json.loads(page.body)]


def _read_results(page: CachedPage) -> tuple[Reading, str]:
    if not page.body.startswith(b"Entry\t"):
        raise ValueError("not UniProt's table")
    return read_contents(page.body), page.following


class Services:
    def __init__(self) -> None:
        settings = Settings()
        self._home = settings.home
        self._uniprot = settings.uniprot_url.rstrip("/")
        self._alphafold = settings.alphafold_url.rstrip("/")
        self._rcsb = settings.rcsb_url.rstrip("/")

    def _by_accession(self, downloads: Downloads, name: str) -> Protein:
        url = f"{self._uniprot}/uniprotkb/{name}"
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

    def _by_entry_name(self, downloads: Downloads, name: str) -> Protein:
        url = f"{self._uniprot}/uniprotkb/search?{urlencode({'query': f'id:{name}', 'format': 'json', 'size': 5})}"
        return downloads.get(url, "UniProt", f"entry named {name}", partial(_read_named_entry, name))

    def _from_pdb(self, downloads: Downloads, wanted: PdbId, chain: str | None) -> Reading:
        if None not in (wanted.chain, chain) and wanted.chain != chain:
            raise Refusal(f"The identifier names chain {wanted.chain!r}, but chain {chain!r} was chosen: give one.")
        read = partial(_read_structure, wanted.name, wanted.chain or chain)
        return downloads.get(f"{self._rcsb}/download/{wanted.name}.cif", "The PDB", f"entry {wanted.name}", read)

    def _from_alphafold(self, downloads: Downloads, wanted: AlphaFoldId, chain: str | None = None) -> Protein:
        name = f"AF-{wanted.accession}-F{wanted.fragment}"
        what = f"prediction {name}"
        listing = f"{self._alphafold}/api/prediction/{wanted.accession.partition('-')[0]}"
        models = downloads.get(listing, "AlphaFold DB", what, _read_models)
        addresses = [address for accession, address in models if accession == wanted.accession]
        # A very long protein is predicted in fragments, which share an accession.
        address = next((address for address in addresses if f"{name}-" in address), None)
        if address is None:
            raise NotFound(f"AlphaFold DB has no {what}.")
        read = partial(_read_structure, name, chain)
        protein = downloads.get(_on(self._alphafold, address), "AlphaFold DB", what, read).required().proteins[0]
        if wanted.version is not None and f"_v{wanted.version}." not in address:
            latest = address.rpartition("/")[2]
            protein = protein.noted(f"Read AlphaFold DB's latest model, {latest}, not version {wanted.version}.")
        return replace(protein, id=name)

    def _with_alphafold(self, downloads: Downloads, protein: Protein) -> Protein:
        try:
            predicted = self._from_alphafold(downloads, AlphaFoldId(protein.id, fragment=1, version=None))
        except Refusal as refusal:
            return protein.noted(str(refusal))
        if predicted.structure and (structure := predicted.structure.along(protein.sequence)):
            return replace(protein, structure=structure).noted("The structure beside the fold is AlphaFold DB's.")
        return protein.noted("AlphaFold DB's prediction is of another sequence.")

    def fetch(
        self, wanted: Accession | EntryName | AlphaFoldId | PdbId, chain: str | None = None, *, structures: bool = True
    ) -> Reading:
        """With `structures`, a UniProt entry comes with AlphaFold DB's prediction, if that can be had."""
        downloads = Downloads(self._home)
        if isinstance(wanted, PdbId):
            return self._from_pdb(downloads, wanted, chain)
        if isinstance(wanted, AlphaFoldId):
            return Reading([self._from_alphafold(downloads, wanted, chain)])
        if chain is not None:
            raise Refusal("A chain can be chosen only in a PDB or mmCIF structure.")
        look_up = self._by_accession if isinstance(wanted, Accession) else self._by_entry_name
        protein = look_up(downloads, wanted.name)
        return Reading([self._with_alphafold(downloads, protein) if structures else protein])

    def search(self, query: str, most: int) -> Reading:
        found = Reading()
        parameters = {"query": query, "format": "tsv", "fields": _FIELDS, "size": min(_PAGE, most)}
        url = f"{self._uniprot}/uniprotkb/search?{urlencode(parameters)}"
        while url and len(found.proteins) + len(found.refused) < most:
            page, following = Downloads(self._home).get(url, "UniProt", "result for this query", _read_results)
            found.proteins += [replace(protein, origin=query) for protein in page.proteins]
            found.refused += page.refused
            url = following and _on(self._uniprot, following)
        return replace(found, proteins=found.proteins[:most])

    def swiss_prot_sample(self) -> Reading:
        """Short reviewed proteins from across the tree of life."""
        queries = (
            f"reviewed:true AND fragment:false AND length:[40 TO 300] AND taxonomy_id:{taxon}" for taxon in _TAXA
        )
        return Reading([protein for query in queries for protein in self.search(query, _SAMPLE_A_TAXON).proteins])

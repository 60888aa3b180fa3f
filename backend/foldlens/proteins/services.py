"""UniProt, the PDB and AlphaFold DB. Only identifiers and queries are sent to them, never a sequence."""

import hashlib
import json
import re
import time
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

import httpx
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from foldlens.errors import NotFound, Refusal
from foldlens.files import atomic
from foldlens.proteins.identifiers import is_accession
from foldlens.proteins.reading import Reading, read_contents
from foldlens.proteins.sequences import Protein
from foldlens.settings import Settings

_KEPT_SECONDS = 30 * 24 * 3600
_TIMEOUT = httpx.Timeout(60, connect=10)
_PAGE = 500
_FIELDS = (
    "accession,protein_name,organism_name,sequence,"
    "ft_act_site,ft_binding,ft_disulfid,ft_carbohyd,ft_mod_res,ft_transmem,ft_signal"
)
# Human, fly, thale cress, yeast, E. coli, B. subtilis, archaea, viruses and snakes, by NCBI taxonomy id.
_TAXA = (9606, 7227, 3702, 559292, 83333, 224308, 2157, 10239, 8570)
_SAMPLE_A_TAXON = 300


def _passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code == 429 or error.response.is_server_error
    return isinstance(error, httpx.TransportError)


@retry(retry=retry_if_exception(_passing), stop=stop_after_attempt(4), wait=wait_exponential(0.5), reraise=True)
def request(url: str, body: object = None, headers: dict[str, str] | None = None) -> httpx.Response:
    """A body is posted, and goes to no other address than the one given."""
    method = "GET" if body is None else "POST"
    reply = httpx.request(method, url, json=body, headers=headers, timeout=_TIMEOUT, follow_redirects=body is None)
    return reply.raise_for_status()


def _on(base: str, url: str) -> str:
    """An address from a reply, moved to the host that was configured."""
    return urlsplit(url)._replace(scheme=urlsplit(base).scheme, netloc=urlsplit(base).netloc).geturl()


class Services:
    def __init__(self) -> None:
        self._settings = Settings()

    def _get(self, url: str, service: str, what: str) -> tuple[bytes, str]:
        """The body, and the address of the next page if there is one."""
        path = self._settings.home.expanduser() / "downloads" / hashlib.sha256(url.encode()).hexdigest()
        if not path.exists() or time.time() - path.stat().st_mtime > _KEPT_SECONDS:
            try:
                reply = request(url)
            except httpx.HTTPError as error:
                if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (400, 404):
                    detail = f" It says: {error.response.text[:300]}" if error.response.status_code == 400 else ""
                    raise NotFound(f"{service} has no {what}.{detail}") from error
                if not path.exists():
                    cause = str(error).partition("\n")[0] or type(error).__name__
                    raise Refusal(
                        f"Cannot fetch {what} from {service} ({cause}). A downloaded file works too."
                    ) from error
            else:
                if "html" in reply.headers.get("content-type", ""):
                    raise Refusal(f"A web page came in place of {what} from {service}: is there a proxy or a login?")
                with atomic(path) as partial:
                    partial.write_bytes(reply.links.get("next", {}).get("url", "").encode() + b"\n" + reply.content)
        following, _, body = path.read_bytes().partition(b"\n")
        return body, following.decode()

    def _with_alphafold(self, protein: Protein) -> Protein:
        base, what = self._settings.alphafold_url.rstrip("/"), f"prediction of {protein.id}"
        try:
            entries = json.loads(self._get(f"{base}/api/prediction/{protein.id}", "AlphaFold DB", what)[0])
            # The reply lists isoforms too, and in no order.
            address = next((entry["cifUrl"] for entry in entries if entry["uniprotAccession"] == protein.id), None)
            if address is None:
                raise NotFound(f"AlphaFold DB has no {what}.")
            (chain,) = read_contents(self._get(_on(base, address), "AlphaFold DB", what)[0]).required().proteins
        except (ValueError, KeyError, TypeError):
            return protein.noted("AlphaFold DB's reply could not be read.")
        except Refusal as refusal:
            return protein.noted(str(refusal))
        if chain.structure and (structure := chain.structure.along(protein.sequence)):
            return replace(protein, structure=structure).noted("The structure beside the fold is AlphaFold DB's.")
        return protein.noted("AlphaFold DB's prediction is of another sequence.")

    def fetch(self, identifier: str, chain: str | None = None, *, structures: bool = True) -> Reading:
        name = identifier.strip().upper()
        if not is_accession(name):
            name = re.sub("^PDB_0000", "", name)
            url = f"{self._settings.rcsb_url.rstrip('/')}/download/{name}.cif"
            return read_contents(self._get(url, "The PDB", f"entry {name}")[0], name, chain=chain)
        url = f"{self._settings.uniprot_url.rstrip('/')}/uniprotkb/{name}.json"
        body, _ = self._get(url, "UniProt", f"entry {name}")
        if b'"inactiveReason"' in body:
            raise NotFound(f"UniProt's entry {name} has been deleted or split.")
        reading = read_contents(body, chain=chain)
        return replace(reading, proteins=[self._with_alphafold(one) if structures else one for one in reading.proteins])

    def search(self, query: str, most: int) -> Reading:
        base, found = self._settings.uniprot_url.rstrip("/"), Reading()
        parameters = {"query": query, "format": "tsv", "fields": _FIELDS, "size": min(_PAGE, most)}
        url = f"{base}/uniprotkb/search?{urlencode(parameters)}"
        while url and len(found.proteins) + len(found.refused) < most:
            body, following = self._get(url, "UniProt", "result for this query")
            page = read_contents(body)
            found.proteins += [replace(protein, origin=query) for protein in page.proteins]
            found.refused += page.refused
            url = following and _on(base, following)
        return replace(found, proteins=found.proteins[:most])

    def swiss_prot_sample(self) -> Reading:
        """Short reviewed proteins from across the tree of life."""
        queries = (
            f"reviewed:true AND fragment:false AND length:[40 TO 300] AND taxonomy_id:{taxon}" for taxon in _TAXA
        )
        return Reading([protein for query in queries for protein in self.search(query, _SAMPLE_A_TAXON).proteins])

"""AlphaFold DB: predicted structures by UniProt accession."""

import json
from dataclasses import replace
from functools import partial

from foldlens.errors import NotFound, Refusal
from foldlens.proteins.sequences import Protein
from foldlens.proteins.services.download_cache import CachedPage, Downloads
from foldlens.proteins.services.http_client import on_host_of
from foldlens.proteins.services.identifiers import AlphaFoldId
from foldlens.proteins.services.structure_replies import read_structure
from foldlens.settings import Settings


def _read_models(page: CachedPage) -> list[tuple[str, str]]:
    """Each model's accession and address. The reply lists isoforms too, and in no order."""
    return [(model["uniprotAccession"], model["cifUrl"]) for model in json.loads(page.body)]


class AlphaFoldDb:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.alphafold_url.rstrip("/")

    def prediction(self, downloads: Downloads, wanted: AlphaFoldId, chain: str | None = None) -> Protein:
        name = f"AF-{wanted.accession}-F{wanted.fragment}"
        what = f"prediction {name}"
        listing = f"{self._url}/api/prediction/{wanted.accession.partition('-')[0]}"
        models = downloads.get(listing, "AlphaFold DB", what, _read_models)
        addresses = [address for accession, address in models if accession == wanted.accession]
        # A very long protein is predicted in fragments, which share an accession.
        address = next((address for address in addresses if f"{name}-" in address), None)
        if address is None:
            raise NotFound(f"AlphaFold DB has no {what}.")
        read = partial(read_structure, name, chain)
        protein = downloads.get(on_host_of(self._url, address), "AlphaFold DB", what, read).required().proteins[0]
        if wanted.version is not None and f"_v{wanted.version}." not in address:
            latest = address.rpartition("/")[2]
            protein = protein.noted(f"Read AlphaFold DB's latest model, {latest}, not version {wanted.version}.")
        return replace(protein, id=name)

    def with_prediction(self, downloads: Downloads, protein: Protein) -> Protein:
        """A UniProt entry with its predicted structure, or else with a note that says why it has none."""
        try:
            predicted = self.prediction(downloads, AlphaFoldId(protein.id, fragment=1, version=None))
        except Refusal as refusal:
            return protein.noted(str(refusal))
        if predicted.structure and (structure := predicted.structure.along(protein.sequence)):
            return replace(protein, structure=structure).noted("The structure beside the fold is AlphaFold DB's.")
        return protein.noted("AlphaFold DB's prediction is of another sequence.")

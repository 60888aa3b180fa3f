"""Features from Biohub's managed ESMC. This is the one place that sends a sequence off the machine."""

from typing import Any

import httpx
import torch
from torch.nn.utils.rnn import pad_sequence

from foldlens.analysis.biohub_records import RemoteFeature, RemoteProtein
from foldlens.dictionaries.activations import Firing
from foldlens.dictionaries.dictionary import Code
from foldlens.errors import Refusal
from foldlens.features.ranking import rank, ranked_sites
from foldlens.proteins.sequences import Protein
from foldlens.proteins.services.http_client import request
from foldlens.settings import Settings
from foldlens.taps import Tap, parse_feature

DESCRIBED = "esmc-6b-2024-12-sae-layer60-k64-codebook16384"
"""The one dictionary that Biohub's descriptions are of."""
_DESCRIPTIONS = 5


class Biohub:
    def __init__(self, dictionary: str) -> None:
        """`dictionary` is the API's name for it, which holds its model and its layer."""
        settings = Settings()
        self.dictionary = dictionary
        self.model, _, rest = dictionary.partition("-sae-layer")
        if not rest.partition("-")[0].isdigit():
            raise Refusal(f"{dictionary!r} does not name its model and layer, as {DESCRIBED} does.")
        if not settings.biohub_token:
            raise Refusal("Biohub needs a token: set FOLDLENS_BIOHUB_TOKEN.")
        self._tap = Tap.parse(f"lm.{rest.partition('-')[0]}")
        self._base = settings.biohub_url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {settings.biohub_token.get_secret_value().strip()}"}

    def _post(self, route: str, **body: Any) -> Any:
        """JSON only: the service can also send pickles, which could run code."""
        reply = request(f"{self._base}/api/v1/{route}", {"model": self.model, **body}, self._headers).json()
        return reply.get("data", reply)

    def _firing(self, sequence: str) -> Firing:
        tokens = self._post("encode", inputs={"sequence": sequence})["outputs"]["sequence"]
        config = {"sae_config": {"models": [self.dictionary], "normalize_features": True}}
        code = self._post("logits", inputs={"sequence": tokens}, logits_config=config)["sae_outputs"][self.dictionary]
        indices, values = (
            pad_sequence([torch.tensor(row, dtype=dtype) for row in code[name]], batch_first=True)
            for name, dtype in (("feature_indices", torch.long), ("values", torch.float32))
        )
        if indices.shape != values.shape or {len(indices), code["shape"][0]} != {len(sequence) + 2}:
            raise ValueError("its code has not one row a token")
        return Firing(Code(indices[1:-1], values[1:-1]), code["shape"][1])

    def _description(self, feature: str) -> str | None:
        try:
            reply = request(f"{self._base}/esm/protein/api/v1alpha1/features/{parse_feature(feature)[1]}").json()
            return str(reply.get("data", reply)["description"])
        except (httpx.HTTPError, ValueError, KeyError, AttributeError):
            return None

    def annotate(self, protein: Protein) -> RemoteProtein:
        try:
            ranking = rank(self._tap, firing := self._firing(protein.sequence))
        except httpx.HTTPError as error:
            cause = (
                f"status {error.response.status_code}"
                if isinstance(error, httpx.HTTPStatusError)
                else type(error).__name__
            )
            raise Refusal(f"Biohub at {self._base} failed ({cause}).") from error
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            raise Refusal(f"Biohub's reply is not the JSON that was expected: {error!r}") from error
        described = ranking.by_max[:_DESCRIPTIONS] if self.dictionary == DESCRIBED else []
        features = [
            RemoteFeature(**row, description=self._description(row["id"]) if row["id"] in described else None)
            for row in ranked_sites(self._tap, firing, ranking)
        ]
        return RemoteProtein(
            id=protein.id, sequence=protein.sequence, features=features, ranking=ranking, notes=list(protein.notes)
        )

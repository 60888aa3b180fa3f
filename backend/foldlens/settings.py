"""Settings, each from the environment variable `FOLDLENS_` and its name."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from foldlens.errors import Refusal

CATALOG = "catalog.sqlite"
LEASE_SECONDS = 20.0
"""How long a worker may be silent before it counts as dead."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOLDLENS_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("foldlens"))
    """Where the catalog, downloads and a language model's answers are kept."""
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    token: SecretStr | None = Field(None, min_length=16)
    public_submissions: bool = False
    hosts: str = ""
    """The names that the server is reached by, with commas between."""
    writes_a_minute: PositiveInt = 300
    lease_seconds: float = Field(LEASE_SECONDS, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    uniprot_url: str = "https://rest.uniprot.org"
    rcsb_url: str = "https://files.rcsb.org"
    alphafold_url: str = "https://alphafold.ebi.ac.uk"
    biohub_url: str = "https://biohub.ai"
    biohub_token: SecretStr | None = None
    label_key: SecretStr | None = None
    """The API key that `foldlens label` sends to its endpoint."""

    def __init__(self, **values: object) -> None:
        try:
            super().__init__(**values)  # type: ignore[arg-type]
        except ValidationError as error:
            faults = (f"FOLDLENS_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
            raise Refusal(" ".join(faults)) from None

    @property
    def catalog(self) -> Path:
        return self.home.expanduser() / CATALOG

    @property
    def checks(self) -> Path:
        return self.home.expanduser() / "checks"

    @property
    def has_catalog(self) -> bool:
        return self.database_url is not None or os.path.exists(self.catalog)

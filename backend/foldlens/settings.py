"""Settings, each from the environment variable `FOLDLENS_` and its name."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

CATALOG = "catalog.sqlite"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FOLDLENS_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("foldlens"))
    """Where the catalog, downloads and a language model's answers are kept."""
    uniprot_url: str = "https://rest.uniprot.org"
    rcsb_url: str = "https://files.rcsb.org"
    alphafold_url: str = "https://alphafold.ebi.ac.uk"
    biohub_url: str = "https://biohub.ai"
    biohub_token: SecretStr | None = None
    label_key: SecretStr | None = None
    """The API key that `foldlens label` sends to its endpoint."""

    @property
    def catalog(self) -> Path:
        return self.home.expanduser() / CATALOG

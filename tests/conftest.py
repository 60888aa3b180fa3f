from functools import partial

import pytest
from hypothesis import settings
from rich.progress import Progress
from transformers import EsmForMaskedLM

import foldlens
from foldlens.catalog.database import open_catalog
from foldlens.pipeline.build import Source, build_atlas
from foldlens.proteins.inputs import read_contents
from foldlens.settings import Settings
from foldlens.storage.manifest import Options
from tests.hub import publish
from tests.lab import Postgres
from tests.samples import flat_file, random_esmfold, randomise, small_esmfold_config
from tests.servers import local_server
from tests.slow import is_slow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # The marks must be in place before `-m` reads them.
def pytest_collection_modifyitems(items):
    for item in filter(is_slow, items):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def services(tmp_path_factory):
    """No test touches the user's own catalog, or a real outside service."""
    with pytest.MonkeyPatch.context() as patch, local_server() as server:
        patch.setenv("FOLDLENS_HOME", str(tmp_path_factory.mktemp("home")))
        for service in ("UNIPROT", "RCSB", "ALPHAFOLD", "BIOHUB"):
            patch.setenv(f"FOLDLENS_{service}_URL", server.url)
        yield server


@pytest.fixture
def server(services, tmp_path, monkeypatch):
    """That stand-in, with no route and nothing yet downloaded from it."""
    monkeypatch.setenv("FOLDLENS_HOME", str(tmp_path / "home"))
    services.routes.clear()
    services.seen.clear()
    return services


@pytest.fixture
def hub(server, tmp_path):
    return partial(publish, server, tmp_path / "hf")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgres"])
def catalog_settings(request, tmp_path):
    postgres = request.getfixturevalue("postgres") if request.param == "postgres" else None
    address = postgres.new_database() if postgres else None
    yield Settings(home=tmp_path / "100% new", database_url=address)
    if postgres:
        postgres.drop_database(address)


@pytest.fixture
def catalog(catalog_settings):
    engine = open_catalog(catalog_settings)
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def reference():
    """`transformers`' own ESMFold, small and fully randomised."""
    return random_esmfold()


@pytest.fixture(scope="session")
def esmfold_folder(reference, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "random"
    reference.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def language_folder(tmp_path_factory):
    """A small ESM-2, fully randomised."""
    folder = tmp_path_factory.mktemp("models") / "language"
    config = small_esmfold_config()
    config.is_folding_model = False
    config.esmfold_config = None
    config.vocab_list = None
    config.intermediate_size = 4 * config.hidden_size
    randomise(EsmForMaskedLM(config)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def esmfold(esmfold_folder):
    return foldlens.load_model(esmfold_folder, precision="float32", device="cpu")


@pytest.fixture(scope="session")
def sapling():
    return foldlens.load_model("sapling", precision="float32", device="cpu")


@pytest.fixture(scope="session")
def small_options():
    return Options(recycles=0, features=16, pair_features=16, min_steps=30, examples=3, edge_minutes=0)


@pytest.fixture(scope="session")
def small_atlas(esmfold, language_folder, small_options, tmp_path_factory):
    """Six peptides through the random ESMFold, in a folder whose name is a glob pattern and holds a quote."""
    folder = tmp_path_factory.mktemp("atlases") / "it's [small]"
    options = small_options.model_copy(update={"edge_minutes": 4})  # More than it needs, so that all is traced.
    build_atlas(
        folder, esmfold, Source(read_contents(flat_file()).proteins, ["six.dat"]), options, Progress(disable=True)
    )
    return foldlens.open_atlas(folder, scorer=str(language_folder), precision="float32", device="cpu")

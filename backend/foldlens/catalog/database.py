"""Open the catalog, migrated to this version's tables."""

from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Engine, create_engine
from sqlalchemy.exc import DatabaseError

from foldlens.errors import Refusal
from foldlens.settings import CATALOG


def open_catalog(home: Path) -> Engine:
    path = home.expanduser() / CATALOG
    config = Config()
    config.set_main_option("script_location", str(files("foldlens_migrations")).replace("%", "%%"))
    try:
        # Submitted sequences are private to their owner.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": 30}, hide_parameters=True
        )
        with FileLock(path.with_suffix(".lock")), engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            # Python's sqlite3 starts no transaction for a change of schema, and half a migration cannot be resumed.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except (OSError, DatabaseError) as error:
        raise Refusal(f"Cannot open the catalog {path}: {error}. FOLDLENS_HOME chooses its folder.") from error
    except CommandError as error:
        raise Refusal(f"The catalog {path} is from a newer foldlens: upgrade it. ({error})") from error
    return engine

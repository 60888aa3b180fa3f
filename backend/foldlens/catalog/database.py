"""Open the catalog, on SQLite or Postgres, migrated to this version's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, ColumnElement, Connection, Double, Engine, create_engine, event, exc, func, make_url

from foldlens.errors import Refusal
from foldlens.settings import Settings

UNAVAILABLE = (exc.OperationalError, exc.InternalError, exc.InterfaceError, exc.TimeoutError)
"""What a catalog that is down, overloaded or unable to write raises. The same request may work later."""

_MIGRATING = 0x666F6C64  # The key of a Postgres advisory lock.


def _sqlite(path: Path) -> Engine:
    # Submitted sequences are private to their owner.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": 30}, hide_parameters=True, max_overflow=-1)
    event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete=ON"))
    return engine


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise Refusal("FOLDLENS_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    url = url.set(drivername="postgresql+psycopg")
    return create_engine(url, connect_args={"connect_timeout": 5}, hide_parameters=True, pool_pre_ping=True)


@contextmanager
def _alone(engine: Engine) -> Iterator[Connection]:
    """One transaction, which no other process's migration can overlap."""
    if engine.name == "postgresql":
        with engine.begin() as connection:
            connection.execute(func.pg_advisory_xact_lock(_MIGRATING).select())
            yield connection
        return
    with FileLock(Path(str(engine.url.database)).with_suffix(".lock")), engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        # Python's sqlite3 starts no transaction for a change of schema, and half a migration cannot be resumed.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def open_catalog(settings: Settings) -> Engine:
    address, config = settings.database_url, Config()
    name = "at FOLDLENS_DATABASE_URL" if address else f"{settings.catalog} (FOLDLENS_HOME chooses its folder)"
    config.set_main_option("script_location", str(files("foldlens_migrations")).replace("%", "%%"))
    try:
        engine = _postgres(address.get_secret_value()) if address else _sqlite(settings.catalog)
        with _alone(engine) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except (OSError, exc.DatabaseError) as error:
        raise Refusal(f"Cannot open the catalog {name}: {getattr(error, 'orig', error)}") from error
    except CommandError as error:
        raise Refusal(f"The catalog {name} is from a newer foldlens: upgrade it. ({error})") from error
    return engine


def clock(engine: Engine) -> ColumnElement[float]:
    """Seconds since 1970, by the database's own clock: workers on other machines may disagree about the time."""
    if engine.name == "postgresql":
        return func.extract("epoch", func.clock_timestamp()).cast(Double)
    return (func.julianday("now", type_=Double) - 2440587.5) * 86400

"""Open the catalog, on SQLite or Postgres, migrated to this version's tables."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, ColumnElement, Connection, Double, Engine, create_engine, event, exc, func, make_url
from sqlalchemy.orm import Session
from sqlalchemy.pool import NullPool

from foldlens.errors import Refusal
from foldlens.settings import Settings

UNAVAILABLE = (exc.OperationalError, exc.InternalError, exc.InterfaceError, exc.TimeoutError)
"""What a catalog that is down, overloaded or unable to write raises. The same request may work later."""

# The keys of Postgres's advisory locks.
_MIGRATING = 0x666F6C64
_WRITING = _MIGRATING + 1
_SPARE_BYTES = 1_000_000  # About what one result needs.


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
def _migration_transaction(engine: Engine) -> Iterator[Connection]:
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
    address = settings.database_url
    config = Config()
    name = "at FOLDLENS_DATABASE_URL" if address else f"{settings.catalog} (FOLDLENS_HOME chooses its folder)"
    config.set_main_option("script_location", str(files("foldlens_migrations")).replace("%", "%%"))
    try:
        engine = _postgres(address.get_secret_value()) if address else _sqlite(settings.catalog)
        with _migration_transaction(engine) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except (OSError, exc.DatabaseError) as error:
        raise Refusal(f"Cannot open the catalog {name}: {getattr(error, 'orig', error)}") from error
    except CommandError as error:
        raise Refusal(f"The catalog {name} is from a newer foldlens: upgrade it. ({error})") from error
    return engine


def _read_only_connection(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as trial:
            trial.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        # Even a reader makes SQLite's log, if there is none. Where it cannot, the file alone is the whole catalog.
        address += "&immutable=1"
    return sqlite3.connect(address, uri=True, timeout=30)


def read_catalog(settings: Settings) -> Engine:
    """Only to read label edits. It migrates nothing, and needs no right to write."""
    if settings.database_url:
        return _postgres(settings.database_url.get_secret_value())
    return create_engine("sqlite://", creator=lambda: _read_only_connection(settings.catalog), poolclass=NullPool)


@contextmanager
def exclusive(engine: Engine) -> Iterator[Session]:
    """A transaction that overlaps no other of its kind, in any process: what it has read still holds when it writes."""
    with Session(engine, expire_on_commit=False) as session, session.begin():
        if engine.name == "postgresql":
            session.execute(func.pg_advisory_xact_lock(_WRITING).select())
        else:
            session.connection().exec_driver_sql("BEGIN IMMEDIATE")
        yield session


def try_writing(engine: Engine) -> None:
    """Raises OSError, or one of `UNAVAILABLE`, if a job could not be stored now."""
    if engine.name == "sqlite":
        # A small change can fit in the space that the log already has, so it would not find a full disk.
        with tempfile.TemporaryFile(dir=Path(str(engine.url.database)).parent) as spare:
            spare.write(bytes(_SPARE_BYTES))
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = version_num")


def clock(engine: Engine) -> ColumnElement[float]:
    """Seconds since 1970, by the database's own clock: workers on other machines may disagree about the time."""
    if engine.name == "postgresql":
        return func.extract("epoch", func.clock_timestamp()).cast(Double)
    return (func.julianday("now", type_=Double) - 2440587.5) * 86400

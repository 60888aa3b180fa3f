"""The catalog's tables. A change here needs a migration."""

from typing import Any, Literal, get_args

from sqlalchemy import JSON, Double, Index, String, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Queue = Literal["submissions", "batches", "build"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
"""The most urgent first."""
CLIENT_QUEUES: tuple[Queue, ...] = ("submissions", "batches")
"""Those that a server puts its clients' jobs on."""
ANY_BUILD = "build"
"""Stands for the atlas of a build's jobs, which has no key yet."""
UNFINISHED = ("queued", "running")


def more_urgent(queue: Queue) -> tuple[Queue, ...]:
    return QUEUES[: QUEUES.index(queue)]


class Base(DeclarativeBase):
    pass


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index("ix_jobs_queue", "status", "created"), Index("ix_jobs_task", "task", "created"))

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    task: Mapped[str] = mapped_column(String(32))
    atlas: Mapped[str] = mapped_column(String(64))
    """Its manifest's key, which `atlas_keys` explains."""
    queue: Mapped[Queue] = mapped_column(String(16), server_default="submissions")
    owner: Mapped[str] = mapped_column(String(64), server_default="")
    """A hash of its client's cookie; empty if the job holds nothing that other clients may not know."""
    parent: Mapped[str | None] = mapped_column(String(32), index=True)
    options_hash: Mapped[str | None] = mapped_column("way", String(64))
    """That of the worker that took it."""
    status: Mapped[str] = mapped_column(String(16))
    stage: Mapped[str] = mapped_column(Text, default="")
    progress: Mapped[float] = mapped_column(Double, default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    created: Mapped[float] = mapped_column(Double)
    """In seconds since 1970, as is `heartbeat`."""
    heartbeat: Mapped[float | None] = mapped_column(Double)
    seconds_left: Mapped[float | None] = mapped_column(Double)
    error: Mapped[str | None] = mapped_column(Text)
    digest: Mapped[str | None] = mapped_column(String(64), index=True)
    """A hash of everything that the result depends on."""
    request: Mapped[str | None] = mapped_column(String(64))
    """A hash of what was asked and by whom, by which a repeat is known while the job is unfinished."""
    version: Mapped[str | None] = mapped_column(String(64))
    """The version of foldlens that wrote the result; null before 0.2.0."""
    subject: Mapped[str | None] = mapped_column(String(80), index=True)
    """What the result is listed with, for anyone to see."""
    arguments: Mapped[dict[str, Any]] = mapped_column(JSON)
    """They follow the `arguments` model of its kind, in `jobs.kinds`."""
    result: Mapped[str | None] = mapped_column(Text)
    """The JSON of its kind's `result` model."""


class Worker(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(String(32), primary_key=True)
    atlas: Mapped[str] = mapped_column(String(64), primary_key=True)
    options_hash: Mapped[str] = mapped_column("way", String(64))
    """A hash of the options that its results depend on."""
    queues: Mapped[str] = mapped_column(String(64), server_default="")
    """Their names, with spaces between."""
    heartbeat: Mapped[float] = mapped_column(Double)


class AtlasKey(Base):
    """What a key stands for: an atlas's own, or that of all its dictionaries. Rows are only ever added."""

    __tablename__ = "atlas_keys"

    key: Mapped[str] = mapped_column(String(64), primary_key=True)
    dictionaries: Mapped[dict[str, str]] = mapped_column(JSON)
    """Each tap's, by checksum."""
    name: Mapped[str | None] = mapped_column(Text)
    """What the atlas was served as, if that is known."""


class View(Base):
    __tablename__ = "views"

    id: Mapped[str] = mapped_column(String(16), primary_key=True)
    dictionaries: Mapped[str] = mapped_column(String(64), index=True)
    """The key of all that its atlas had, which `atlas_keys` explains."""
    taps: Mapped[str] = mapped_column(Text, server_default="")
    """Those of its features, with spaces between. Only their dictionaries decide where it is shown."""
    name: Mapped[str] = mapped_column(Text)
    created: Mapped[float] = mapped_column(Double)
    arrangement: Mapped[dict[str, Any]] = mapped_column(JSON)


class LabelEdit(Base):
    """Rows are only ever added. A feature's newest is the one that is shown."""

    __tablename__ = "label_edits"
    __table_args__ = (Index("ix_label_edits_feature", "dictionary", "feature"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    dictionary: Mapped[str] = mapped_column(String(64))
    """The checksum of the feature's dictionary."""
    feature: Mapped[str] = mapped_column(String(32))
    label: Mapped[str | None] = mapped_column(Text)
    author: Mapped[str] = mapped_column(Text)
    created: Mapped[float] = mapped_column(Double)

"""What is said about a kind of job. Its HTTP routes and the worker's dispatch are both made from this.

1. The server validates a `request`, and calls `check`, which refuses it or says what to store.
2. The catalog keeps those `arguments` until a worker takes the job.
3. The worker validates them again and calls `run`, whose `result` is stored for the client to fetch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from foldlens.atlas.atlas import Atlas
from foldlens.catalog.tables import Queue
from foldlens.records import Body, Record

if TYPE_CHECKING:
    from foldlens.analysis.analyzer import Analyzer

Request = TypeVar("Request", bound=Body)
Arguments = TypeVar("Arguments", bound=Body)
Result = TypeVar("Result", bound=Record)

Report = Callable[[str, float], None]
"""Takes the stage, in words, and the share of the job that is done. It raises if the job has been cancelled."""


@dataclass(frozen=True)
class Checked(Generic[Arguments]):
    """A request that has passed its check, and how to queue it."""

    arguments: Arguments
    is_batch: bool = False
    """It holds several proteins or variants, so it waits on the `batches` queue, whatever its kind's queue is."""
    reusable: bool = True
    """False if an earlier result will not do, as when the worker is to download the input."""
    public: bool = False
    """It holds nothing of the client's own, so any client may be given its result."""
    subject: str | None = None
    """What its result is listed with, for anyone to see."""
    model: str | None = None
    """The name of the model that will do it, if that is not the atlas's folding model."""


@dataclass(frozen=True, kw_only=True)
class JobKind(Generic[Request, Arguments, Result]):
    route: str
    """`POST /api/ROUTE` queues a job, and `GET /api/ROUTE/{job}` gives its state."""
    task: str
    """Its name in the catalog. Stored jobs are found by it, so it never changes."""
    request: type[Request]
    arguments: type[Arguments]
    """What the catalog stores. Jobs that an earlier version queued must still validate."""
    result: type[Result]
    check: Callable[[Atlas, Request], Checked[Arguments]]
    """Runs in the server, which has no model. It raises `Refusal` for a request that cannot be done."""
    run: Callable[["Analyzer", Arguments, Report], Result]
    queue: Queue = "submissions"
    operation: str | None = None
    """The name of its POST in the OpenAPI description; by default, `task`."""
    kept_seconds: float | None = None
    """How long a finished job is kept; by default, until it is deleted."""

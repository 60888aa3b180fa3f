"""Wake workers through Celery. The catalog is the record of jobs, so a message carries nothing and may be lost."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from foldlens.catalog.tables import Queue
from foldlens.errors import Refusal
from foldlens.logs import log_failure
from foldlens.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

WORK = "foldlens.work"


class Broker:
    def __init__(self, url: str) -> None:
        if not url.startswith(("redis://", "rediss://")):
            raise Refusal("FOLDLENS_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0.")
        self._url = url
        self._sender = ThreadPoolExecutor(1)
        self._unsent: set[Queue] = set()

    @cached_property
    def app(self) -> "Celery":
        from celery import Celery  # A server with its own worker should not wait for this.

        app = Celery("foldlens", broker=self._url, set_as_current=False)
        app.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 10},
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )
        return app

    def _send(self, queue: Queue) -> None:
        self._unsent.discard(queue)
        try:
            self.app.send_task(WORK, queue=queue)
        except Exception as error:  # Whatever went wrong, the workers also look in the catalog unasked.
            log_failure("The broker did not take a message", error)

    def wake(self, queue: Queue) -> None:
        """Returns at once, even while the broker is down."""
        if queue not in self._unsent:
            self._unsent.add(queue)
            self._sender.submit(self._send, queue)


def open_broker(settings: Settings) -> Broker | None:
    return Broker(settings.broker_url.get_secret_value()) if settings.broker_url else None

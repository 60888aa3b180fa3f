"""Logs, as lines of JSON on standard error. None holds a job's id, its input, or anything made from them."""

import logging
import traceback

from pythonjsonlogger.json import JsonFormatter

log = logging.getLogger("foldlens")


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(["levelname", "name", "message"], timestamp=True))
    logging.basicConfig(handlers=[handler], force=True)
    log.setLevel(level.upper())  # Libraries stay at warnings: httpx would log each accession that is fetched.


def log_failure(what: str, error: BaseException, **fields: object) -> None:
    """Log an error's type and traceback, but not its message, which may quote a user's input."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error(what, extra={"error": type(error).__name__, "frames": frames, **fields})

"""A lab on loopback: real Postgres and Redis, a server and workers, any of which can be stopped and started."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress

import httpx
import psutil
import psycopg
import pytest
import redis

from tests.commands import COMMAND, wait_for
from tests.programs import find


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def required(name):
    return find(name) or pytest.skip(f"{name} is not installed")


class Process:
    stop_signal = signal.SIGKILL

    def __init__(self, command, **options):
        self.command = list(map(str, command))
        self.options = options
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, **self.options)
        wait_for(self._started, 60)

    def _started(self):
        assert self.process.poll() is None, f"{self.command} exited"
        with suppress(httpx.TransportError, psycopg.OperationalError, redis.ConnectionError):
            return self.answers()

    def answers(self):
        return True

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def children(self):
        return psutil.Process(self.process.pid).children()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Postgres(Process):
    stop_signal = signal.SIGQUIT  # Its own way to crash, which takes its child processes along.

    def __init__(self):
        programs = os.path.dirname(os.path.realpath(required("initdb")))
        self.port = free_port()
        self.folder = tempfile.mkdtemp()
        options = {"cwd": self.folder, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            shutil.chown(self.folder, options.setdefault("user", "nobody"))
        initdb = [f"{programs}/initdb", "-D", "data", "-U", "foldlens", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--no-locale"], stdout=subprocess.DEVNULL, check=True, **options)
        super().__init__(
            [f"{programs}/postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", self.port, "-k", ""], **options
        )

    def url(self, database):
        return f"postgresql://foldlens@127.0.0.1:{self.port}/{database}"

    def answers(self):
        psycopg.connect(self.url("postgres")).close()
        return True

    def fill_disk(self):
        """Until it is started again, no file of its can grow. The limit is set as the user that it runs as."""
        for process in (self.process, *self.children()):
            subprocess.run([required("prlimit"), "--pid", str(process.pid), "--fsize=0:"], **self.options)

    def new_database(self):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := 'test_' + secrets.token_hex(4))}")
        return self.url(name)

    def drop_database(self, url):
        """Its hundreds of files are quick to delete only until they have reached the disk."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Process):
    def __init__(self):
        port = free_port()
        password = secrets.token_hex(8)
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)
        super().__init__(
            [required("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", password]
        )

    def answers(self):
        return self.client.ping()


class Server(Process):
    def __init__(self, arguments, environment, **options):
        port = free_port()
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        if token := environment.get("FOLDLENS_TOKEN"):
            self.client.headers["Authorization"] = f"Bearer {token}"
        command = [*COMMAND, *arguments, "--no-browser", "--host", "127.0.0.1", "--port", port]
        super().__init__(command, env=environment, **options)

    def answers(self):
        return self.client.get("/api/health").is_success


def lab_environment(postgres, broker, **settings):
    """One thread each, so that two workers share two cores."""
    given = {"database_url": postgres.new_database(), "broker_url": broker.url, **settings}
    return (
        os.environ
        | {"OMP_NUM_THREADS": "1"}
        | {f"FOLDLENS_{name.upper()}": str(value) for name, value in given.items()}
    )

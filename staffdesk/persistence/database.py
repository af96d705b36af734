"""One connection pool, used from plain code or, through threads, from the event loop."""

import asyncio
import os
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Lock
from typing import Concatenate, ParamSpec, Self, TypeVar

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, InterfaceError, OperationalError

from staffdesk.errors import Misconfigured, Unavailable
from staffdesk.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 8
_LOCK_WAIT_SECONDS = 60
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}


class Database:
    def __init__(self, url: str | URL) -> None:
        self.engine = _engine(url)
        self._sqlite = self.engine.dialect.name == "sqlite"
        self._readers = ThreadPoolExecutor(_THREADS, "staffdesk-read")
        # SQLite takes one writer at a time. Queueing here is cheaper than its sleep-and-retry.
        self._writers = ThreadPoolExecutor(1 if self._sqlite else _THREADS, "staffdesk-write")
        self._write_lock = Lock() if self._sqlite else nullcontext()

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """The configured database, created or migrated to the current tables."""
        from staffdesk.persistence.migrations import migrate

        url: str | URL | None = settings.database_url
        if url is None:
            file = settings.folder() / "staffdesk.db"
            if not file.exists():
                os.close(os.open(file, os.O_CREAT, 0o600))
            url = URL.create("sqlite", database=str(file))
        database = cls(url)
        migrate(database)
        return database

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (OperationalError, InterfaceError) as error:
            raise Unavailable("database_unavailable") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: committed on leaving, rolled back on an exception. Do not nest."""
        with self._write_lock, self.reading() as connection, connection.begin():
            if self._sqlite:
                # A transaction that began as a reader fails at once if another process writes.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await _in_thread(self._readers, self.reading, lambda c: query(c, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `change` as one transaction."""
        return await _in_thread(self._writers, self.writing, lambda c: change(c, *args, **kwargs))

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def _in_thread(
    threads: ThreadPoolExecutor,
    connect: Callable[[], AbstractContextManager[Connection]],
    work: Callable[[Connection], T],
) -> asyncio.Future[T]:
    def run() -> T:
        with connect() as connection:
            return work(connection)

    return asyncio.get_running_loop().run_in_executor(threads, run)


def _engine(plain_url: str | URL) -> Engine:
    try:
        url = make_url(plain_url)
        url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
        sqlite = url.get_backend_name() == "sqlite"
        engine = create_engine(
            url,
            pool_size=2 * _THREADS,
            hide_parameters=True,  # they are messages and pay, and errors end up in logs
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            **(
                {"connect_args": {"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None}}
                if sqlite
                else {"pool_pre_ping": True, "isolation_level": "READ COMMITTED"}
            ),
        )
    except ArgumentError:
        problem = "STAFFDESK_DATABASE_URL is not a database URL such as sqlite:///staffdesk.db."
        raise Misconfigured("bad_setting", problem) from None
    except ImportError as error:
        problem = f"STAFFDESK_DATABASE_URL needs a driver: install the package {error.name}."
        raise Misconfigured("missing_driver", problem) from None
    if sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"  # a commit survives a power cut
        "PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
    )

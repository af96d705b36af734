"""One connection pool, used from plain code or, through threads, from the event loop."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import copy_context
from threading import Lock, Semaphore
from time import monotonic
from typing import Concatenate, Self

from sqlalchemy import URL, Connection, exc

from staffdesk.errors import Unavailable
from staffdesk.persistence.engines import LOCK_WAIT_SECONDS, POOL_SIZE, engine_for
from staffdesk.settings import Settings

logger = logging.getLogger(__name__)


_THREADS = POOL_SIZE // 2
_PATIENCE_SECONDS = 15  # longer than a restart of the database
_RETRY_SECONDS = 0.25
_DEADLOCKS = ("40P01", "1213")
# PostgreSQL's "read-only", after a failover, is an InternalError.
_OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)


class Database:
    def __init__(self, url: str | URL) -> None:
        self.engine = engine_for(url)
        self._sqlite = self.engine.dialect.name == "sqlite"
        self._readers = ThreadPoolExecutor(_THREADS, "staffdesk-read")
        # SQLite takes one writer at a time. Queueing here is cheaper than its sleep-and-retry.
        self._writers = ThreadPoolExecutor(1 if self._sqlite else _THREADS, "staffdesk-write")
        # Elsewhere, writers that wait for a row must leave connections for the one that holds it.
        self._write_lock = Lock() if self._sqlite else Semaphore(_THREADS)

    @classmethod
    def at(cls, settings: Settings) -> Self:
        """The configured database, as it is."""
        own_file = URL.create("sqlite", database=str(settings.home / "staffdesk.db"))
        if not settings.database_url:
            settings.folder()
        database = cls(settings.database_url or own_file)
        if database._sqlite:  # which would create it for everyone to read
            with suppress(OSError):  # it exists; or else connecting names the fault
                os.close(os.open(str(database.engine.url.database), os.O_CREAT | os.O_EXCL, 0o600))
        return database

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """The configured database, created or migrated to the current tables."""
        from staffdesk.persistence.migrations import migrate

        database = cls.at(settings)
        with ExitStack() as unless_opened:
            unless_opened.callback(database.close)
            try:
                migrate(database)
            except (Unavailable, exc.DBAPIError) as error:
                # No record is involved yet, so the driver's own words can be shown.
                cause = str(error.__cause__ or error).partition("\n")[0]
                where = "at STAFFDESK_DATABASE_URL" if settings.database_url else "file"
                problem = f"The database {where} cannot be opened: {cause}"
                raise Unavailable("database_unavailable", problem) from None
            unless_opened.pop_all()
        return database

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except _OUTAGES as error:
            cause = _code_of(error)
            logger.warning("The database failed: %s", cause)
            raise Unavailable("database_unavailable", cause=cause) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: committed on leaving, rolled back on an exception. Do not nest."""
        with self._write_lock, self.reading() as connection, connection.begin():
            if self._sqlite:
                # A transaction that began as a reader fails at once if another process writes.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def read[**P, T](
        self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await _in_thread(self._readers, self.reading, lambda c: query(c, *args, **kwargs))

    async def write[**P, T](
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `change` as one transaction, and again if it was rolled back to end a deadlock."""
        return await _in_thread(self._writers, self.writing, lambda c: change(c, *args, **kwargs))

    async def write_patiently[**P, T](
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Outlasts a short outage. A commit may land unacknowledged, so `change` may run twice."""
        deadline = monotonic() + _PATIENCE_SECONDS
        while monotonic() < deadline:
            with suppress(Unavailable):
                return await self.write(change, *args, **kwargs)
            await asyncio.sleep(_RETRY_SECONDS)
        raise Unavailable("database_unavailable")

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def _in_thread[T](
    threads: ThreadPoolExecutor,
    connect: Callable[[], AbstractContextManager[Connection]],
    work: Callable[[Connection], T],
) -> asyncio.Future[T]:
    # Time in the queue counts, or each of a long queue would wait out the whole limit in turn.
    deadline = monotonic() + LOCK_WAIT_SECONDS

    def run() -> T:
        while monotonic() < deadline:
            try:
                with connect() as connection:
                    return work(connection)
            except Unavailable as error:
                if error.details.get("cause") not in _DEADLOCKS:
                    raise
        raise Unavailable("database_unavailable")

    return asyncio.get_running_loop().run_in_executor(threads, copy_context().run, run)


def _code_of(error: Exception) -> str:
    """The driver's code for it. Its text may quote a row."""
    cause = getattr(error, "orig", error)
    if cause.args and isinstance(cause.args[0], int):
        return str(cause.args[0])
    named = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return named or type(cause).__name__

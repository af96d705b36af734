"""A connection pool from a plain URL, set up so that the three databases behave alike."""

import sqlite3
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from staffdesk.errors import Misconfigured

LOCK_WAIT_SECONDS = 60
POOL_SIZE = 16
# A process that freezes, or whose machine vanishes, must not keep its locks for hours.
ABANDONED_SECONDS = 120


@dataclass(frozen=True)
class _Server:
    driver: str
    extra: str
    options: dict[str, str]
    """The URL's own options win over these."""
    limits: str
    """Run on each new connection."""


_POSTGRESQL = _Server(
    "postgresql+psycopg",
    "postgres",
    {
        "client_encoding": "utf8",
        "connect_timeout": "5",
        # A host that vanishes closes nothing; without these a query waits for it for hours.
        "keepalives_idle": "10",
        "keepalives_interval": "3",
        "tcp_user_timeout": "20000",
    },
    "SET lock_timeout = '{wait}s'; SET idle_in_transaction_session_timeout = '{abandoned}s';"
    " SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3",
)
_MYSQL = _Server(
    "mysql+pymysql",  # it tells MariaDB from MySQL by itself
    "mysql",
    {"charset": "utf8mb4", "connect_timeout": "5", "read_timeout": "600", "write_timeout": "60"},
    # MariaDB runs the first comment, and MySQL the second.
    "SET innodb_lock_wait_timeout = {wait}"
    " /*M! , idle_transaction_timeout = {abandoned} */ /*!80000 , wait_timeout = {abandoned} */",
)
_SERVERS = {"postgres": _POSTGRESQL, "postgresql": _POSTGRESQL, "mysql": _MYSQL, "mariadb": _MYSQL}


def engine_for(plain_url: str | URL) -> Engine:
    """Whatever driver the URL names, the product's own is used."""
    try:
        url = make_url(plain_url)
    except ArgumentError, ValueError:
        raise _not_a_database() from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        waiting = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
        engine = _pool(url.set(drivername="sqlite"), connect_args=waiting)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    if (server := _SERVERS.get(url.get_backend_name())) is None or not url.database:
        raise _not_a_database()
    url = url.set(drivername=server.driver, query={**server.options, **url.query})
    try:
        engine = _pool(url, pool_pre_ping=True, isolation_level="READ COMMITTED")
    except ImportError:
        problem = (
            f"STAFFDESK_DATABASE_URL needs a driver. Install staffdesk with its `{server.extra}`"
            f' extra: `pip install ".[{server.extra}]"` in its folder.'
        )
        raise Misconfigured("missing_driver", problem) from None
    limits = server.limits.format(wait=LOCK_WAIT_SECONDS, abandoned=ABANDONED_SECONDS)
    event.listen(engine, "connect", partial(_configure_server, limits))
    return engine


def _not_a_database() -> Misconfigured:
    problem = (
        "STAFFDESK_DATABASE_URL must be postgresql://user:password@host/name,"
        " mysql://user:password@host/name or sqlite:///file.db. Write an @ in a password as %40."
    )
    return Misconfigured("bad_setting", problem)


def _pool(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        pool_size=POOL_SIZE,
        max_overflow=4,  # four processes then stay within PostgreSQL's 100 connections
        hide_parameters=True,  # they are messages and pay, and errors end up in logs
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        **options,
    )


def _configure_server(statement: str, connection: Any, _record: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"  # a commit survives a power cut
                "PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
            )
        except sqlite3.OperationalError as error:
            # Of two processes that switch a new file to WAL together, one fails without waiting.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        else:
            return

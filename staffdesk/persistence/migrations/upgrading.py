"""Runs the migrations that are due, in one process at a time, and safely against a kill."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, event, text

from staffdesk.errors import Misconfigured, Unavailable
from staffdesk.persistence.database import Database
from staffdesk.persistence.migrations import is_current

_ALEMBIC = Lock()  # it keeps the running migration in a module global
_LOCK_NUMBER = int.from_bytes(b"staffdsk")
_LOCK_NAME = "CONCAT('staffdesk:', LEFT(DATABASE(), 50))"  # these locks span a MySQL server
_ALREADY_DONE = (1050, 1060, 1061, 1091)  # that table, column or index exists, or is gone


def upgrade(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", "staffdesk.persistence:migrations")
    with _ALEMBIC, database.writing() as connection, _alone(connection):
        if not is_current(connection):
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    match connection.dialect.name:
        case "sqlite":  # a writer is always alone
            yield
        case "postgresql":
            if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
                problem = f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'."
                raise Misconfigured("bad_setting", problem)
            connection.execute(text("SET LOCAL lock_timeout = '1h'"))
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})"))
            yield
        case _:
            if not connection.scalar(text(f"SELECT GET_LOCK({_LOCK_NAME}, 3600)")):
                raise Unavailable("database_unavailable")
            event.listen(connection.engine, "do_execute", _unless_done)
            try:
                yield
                connection.exec_driver_sql("COMMIT")  # the next process must see the new version
            finally:
                event.remove(connection.engine, "do_execute", _unless_done)
                connection.execute(text(f"SELECT RELEASE_LOCK({_LOCK_NAME})"))


def _unless_done(cursor: Any, statement: str, parameters: Any, _context: object) -> bool:
    """MySQL commits each change of a table at once, so a killed migration is left half done."""
    try:
        cursor.execute(statement, parameters)
    except cursor.connection.OperationalError as error:
        if error.args[0] not in _ALREADY_DONE:
            raise
    return True

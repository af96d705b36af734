"""Alembic migrations, applied when the database is opened.

After changing a table: `alembic revision --autogenerate --rev-id 0002 -m "what changed"`.
"""

from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from staffdesk.errors import Misconfigured
from staffdesk.persistence.database import Database

VERSION_TABLE = "ast_schema_version"  # Alembic's own name may belong to another application
FOLDER = Path(__file__).parent


def migrate(database: Database) -> None:
    """Processes that start together migrate once. An up-to-date database is only read."""
    with database.reading() as connection:
        if is_current(connection):
            return
    from staffdesk.persistence.migrations.upgrading import upgrade  # Alembic is slow to import

    upgrade(database)


def is_current(connection: Connection) -> bool:
    """Raises if the database is of a later version than this code."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return False
    found = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    known = sorted(file.name[:4] for file in FOLDER.glob("versions/[0-9]*.py"))
    if found and found not in known:
        problem = (
            f"The database is in format {found}, from a later staffdesk; this one reads formats up"
            f" to {known[-1]}. Upgrade staffdesk, or restore a backup. Nothing was changed."
        )
        raise Misconfigured("database_too_new", problem)
    return bool(found == known[-1])

"""Alembic's entry point. From its own command line it works on the configured database."""

from contextlib import closing
from typing import Any, Literal

from alembic import context
from alembic.autogenerate.api import AutogenContext
from sqlalchemy import Connection

from staffdesk.persistence.database import Database
from staffdesk.persistence.migrations import VERSION_TABLE
from staffdesk.persistence.tables import columns, every_table
from staffdesk.settings import Settings


def _render(kind: str, item: Any, script: AutogenContext) -> str | Literal[False]:
    if kind == "type" and type(item).__module__ == columns.__name__:
        script.imports.add("from staffdesk.persistence.tables import columns")
        return f"columns.{item!r}"
    return False


def _run(connection: Connection) -> None:
    context.configure(
        connection,
        target_metadata=every_table(),
        version_table=VERSION_TABLE,
        render_item=_render,
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    _run(given)
else:
    with closing(Database.at(Settings.load())) as database, database.writing() as opened:
        _run(opened)

"""All that is held about one employee: handing it over, and erasing it.

Tables are found by their columns, so a new one is covered without being named here.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select

from staffdesk.persistence import conversations, owners, references
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import chat, every_table, hr, signin

_CREDENTIALS = (chat.tokens, signin.accounts, signin.invitations, signin.subjects)


def export(connection: Connection, employee_id: str) -> dict[str, list[dict[str, Any]]]:
    """Their rows, by table. Left out: hashes of credentials, checkpoints and embeddings."""
    found = {}
    for table in every_table().sorted_tables:
        if table not in _CREDENTIALS and (theirs := _theirs(table, employee_id)) is not None:
            rows = connection.execute(table.select().where(theirs).order_by(*table.primary_key))
            found[table.name] = [{str(k): v for k, v in row.items()} for row in rows.mappings()]
    return {str(name): rows for name, rows in found.items() if rows}


def erase_conversations(connection: Connection, employee_id: str, now: datetime) -> None:
    owners.lock(connection, employee_id, now)
    theirs = select(chat.sessions.c.id).filter_by(employee_id=employee_id)
    for session_id in connection.scalars(theirs).all():
        conversations.delete(connection, employee_id, session_id)


def erase(connection: Connection, employee_id: str, now: datetime) -> None:
    """Their conversations, records and credentials. What they cost stays, under no name."""
    erase_conversations(connection, employee_id, now)
    erasures = owners.lock(connection, employee_id, now).erasures
    spent = chat.usage.update().filter_by(employee_id=employee_id)
    connection.execute(spent.values(employee_id="", session_id=""))
    connection.execute(hr.leave_events.delete().where(_of_their_requests(employee_id)))
    references.forget(connection, [employee_id])
    connection.execute(hr.people.delete().filter_by(id=employee_id))
    connection.execute(hr.people.update().filter_by(manager_id=employee_id).values(manager_id=None))
    # Running servers know by this count that their copies of the messages are out of date.
    owners.lock(connection, employee_id, now)
    counted = chat.owners.update().filter_by(employee_id=employee_id)
    connection.execute(counted.values(erasures=erasures + 1))


def empty_the_log(database: Database) -> None:
    """SQLite overwrites what is deleted, but earlier pages linger in its write-ahead log."""
    if database.engine.dialect.name == "sqlite":
        with database.reading() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _theirs(table: Table, employee_id: str) -> ColumnElement[bool] | None:
    for name in references.OWNS:
        if name in table.c:
            return table.c[name] == employee_id
    if "session_id" in table.c:
        sessions = select(chat.sessions.c.id).filter_by(employee_id=employee_id)
        return table.c.session_id.in_(sessions)
    if table is hr.leave_events:
        return _of_their_requests(employee_id) | (table.c.actor_id == employee_id)
    return table.c.id == employee_id if table is hr.people else None


def _of_their_requests(employee_id: str) -> ColumnElement[bool]:
    requests = select(hr.leave_requests.c.id).filter_by(person_id=employee_id)
    return hr.leave_events.c.request_id.in_(requests)

"""The queue of memory work. It is on the context rows: it needs no broker and survives a kill.

`due_at` is when a worker may next take a conversation. Taking it moves that time ahead, and the
worker keeps moving it while it lives.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from staffdesk.persistence.tables.chat import contexts

_THIS = contexts.c.session_id == bindparam("id")
_UPDATE = contexts.update().where(_THIS)
_MARK = _UPDATE.values(
    due_at=func.coalesce(contexts.c.due_at, bindparam("now", type_=contexts.c.due_at.type)),
    due_marks=contexts.c.due_marks + 1,
)
_ENTRY = select(
    contexts.c.due_at.is_not(None), contexts.c.due_marks, contexts.c.forced, contexts.c.failures
).where(_THIS)


@dataclass(frozen=True)
class Entry:
    pending: bool = False
    marks: int = 0
    forced: bool = False
    failures: int = 0


def mark(connection: Connection, session_id: str, now: datetime, *, force: bool = False) -> None:
    """`force` asks for everything to be summarised, whether or not a trigger has fired."""
    connection.execute(
        _MARK.values(forced=True) if force else _MARK, {"id": session_id, "now": now}
    )


def entry(connection: Connection, session_id: str) -> Entry:
    row = connection.execute(_ENTRY, {"id": session_id}).first()
    return Entry(bool(row[0]), *row[1:]) if row else Entry()


def ready(connection: Connection, now: datetime, limit: int) -> list[str]:
    query = select(contexts.c.session_id).where(contexts.c.due_at <= now)
    return list(connection.scalars(query.order_by(contexts.c.due_at).limit(limit)))


def size(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(contexts.c.due_at.is_not(None))) or 0


def claim(connection: Connection, session_id: str, now: datetime, until: datetime) -> Entry | None:
    free = _UPDATE.where(contexts.c.due_at <= now)
    taken = connection.execute(free, {"id": session_id, "due_at": until}).rowcount
    return entry(connection, session_id) if taken else None


def put_off(connection: Connection, session_id: str, until: datetime, failed: bool = False) -> None:
    queued = _UPDATE.where(contexts.c.due_at.is_not(None))
    connection.execute(
        queued.values(due_at=until, failures=contexts.c.failures + int(failed)), {"id": session_id}
    )


def finish(connection: Connection, session_id: str, claimed: Entry, now: datetime) -> bool:
    """False if more fell due meanwhile; the conversation is then ready to be taken again."""
    unchanged = _UPDATE.where(contexts.c.due_marks == claimed.marks)
    done = connection.execute(unchanged, {"id": session_id, "due_at": None, "forced": False})
    if not done.rowcount:
        put_off(connection, session_id, now)
    return bool(done.rowcount)

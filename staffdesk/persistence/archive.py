"""All of an employee's messages, across conversations, as recall reads them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from staffdesk.persistence.tables.chat import messages, owners
from staffdesk.persistence.tables.recall import vectors


class Archived(NamedTuple):
    id: int
    session_id: str
    round: int
    role: str
    content: str
    tokens: int
    used_tools: bool
    created_at: datetime


_m = messages.c
_MESSAGES = (
    select(
        *(_m.id, _m.session_id, _m.round, _m.role, _m.content, _m.tokens),
        _m.exchanges.is_not(None),
        _m.created_at,
    )
    .where(_m.employee_id == bindparam("employee_id"), _m.id > bindparam("after"), ~_m.excluded)
    .order_by(_m.id)
)


def messages_after(connection: Connection, employee_id: str, after: int) -> list[Archived]:
    """Oldest first, without the excluded ones."""
    rows = connection.execute(_MESSAGES, {"employee_id": employee_id, "after": after})
    return list(map(Archived._make, rows.all()))


def lately_active(connection: Connection, last_messages: int) -> dict[str, int]:
    """Who wrote the newest messages, the latest first, each with their count of erasures."""
    newest = select(_m.employee_id, owners.c.erasures).order_by(_m.id.desc()).limit(last_messages)
    rows = connection.execute(newest.join(owners, owners.c.employee_id == _m.employee_id))
    return {row.employee_id: row.erasures for row in rows}


def stored_vectors(connection: Connection, model: str, ids: Sequence[int]) -> dict[int, bytes]:
    found = select(vectors).where(vectors.c.message_id.in_(ids), vectors.c.model == model)
    return {row.message_id: row.body for row in connection.execute(found)}


def store_vectors(connection: Connection, model: str, bodies: Mapping[int, bytes]) -> None:
    """Replace these messages' vectors. A message that was deleted meanwhile is passed over."""
    # The row locks keep out a deletion, and another process with the same vectors.
    present = select(_m.id).where(_m.id.in_(bodies), ~_m.excluded).order_by(_m.id)
    ids = connection.scalars(present.with_for_update()).all()
    if ids:
        connection.execute(delete(vectors).where(vectors.c.message_id.in_(ids)))
        rows = [{"message_id": n, "model": model, "body": bodies[n]} for n in ids]
        connection.execute(insert(vectors), rows)

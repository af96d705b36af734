"""Finds an employee's messages by their text, at a cost that does not grow with their number."""

from hashlib import blake2b
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from staffdesk.persistence.tables.chat import messages, sessions
from staffdesk.persistence.tables.clients import fingerprints

_NEWEST = 50  # of the messages that share a fingerprint
_m, _f = messages.c, fingerprints.c


class Place(NamedTuple):
    session_id: str
    round: int
    is_last: bool
    """No round follows it."""


def bare(text: str) -> str:
    """Clients trim and reflow white space, so it does not count."""
    return "".join(text.split())


def of(text: str, after: str = "") -> str:
    """`after` is the fingerprint, in context, of the question before this text."""
    return blake2b(f"{after}\n{bare(text)}".encode(), digest_size=16).hexdigest()


def catch_up(connection: Connection, employee_id: str) -> None:
    """Take those of the messages stored since the last call, which spares other turns the work.

    The caller holds the owner's lock.
    """
    done = connection.scalar(select(func.max(_f.message_id)).filter_by(employee_id=employee_id))
    fresh = select(_m.id, _m.session_id, _m.role, _m.content).filter_by(employee_id=employee_id)
    rows, asked = [], dict[str, str]()
    for message in connection.execute(fresh.where(_m.id > (done or 0)).order_by(_m.id)).all():
        if message.session_id not in asked:
            asked[message.session_id] = _last_question(connection, message.session_id)
        in_context = of(message.content, asked[message.session_id])
        if message.role == "USER":
            asked[message.session_id] = in_context
        rows.append(
            {"message_id": message.id, "alone": of(message.content), "in_context": in_context}
        )
    if rows:
        connection.execute(fingerprints.insert().values(employee_id=employee_id), rows)


def places(
    connection: Connection, employee_id: str, kind: Literal["alone", "in_context"], fingerprint: str
) -> list[Place]:
    """Where such a message stands: at a conversation's end first, and then the newest first."""
    query = (
        select(_m.session_id, _m.round, sessions.c.rounds)
        .select_from(fingerprints.join(messages).join(sessions))
        .where(_f.employee_id == employee_id, _f[kind] == fingerprint)
        .order_by(_f.message_id.desc())
    )
    rows = connection.execute(query.limit(_NEWEST))
    found = (Place(row.session_id, row.round, row.round == row.rounds) for row in rows)
    return sorted(found, key=lambda place: not place.is_last)


def _last_question(connection: Connection, session_id: str) -> str:
    known = select(_f.in_context).join(messages).filter_by(session_id=session_id, role="USER")
    return connection.scalar(known.order_by(_m.round.desc()).limit(1)) or ""

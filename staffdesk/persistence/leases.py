"""One turn at a time in a conversation. A lease lapses by itself if its process dies."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection, select

from staffdesk.persistence import conversations
from staffdesk.persistence.tables.chat import sessions

FREE = {"lease": None, "lease_until": None, "stop_requested": False}


def renew(connection: Connection, held: Mapping[str, str], until: datetime) -> None:
    """`held` maps each lease to its conversation."""
    for lease, session_id in sorted(held.items(), key=lambda item: item[1]):  # one lock order
        mine = sessions.update().filter_by(id=session_id, lease=lease)
        connection.execute(mine, {"lease_until": until})


def still_wanted(connection: Connection, held: Mapping[str, str]) -> set[str]:
    """The leases whose turns were neither stopped, nor deleted, nor taken over."""
    theirs = sessions.c.id.in_(held.values())
    return set(
        connection.scalars(select(sessions.c.lease).where(theirs, ~sessions.c.stop_requested))
    )


def request_stop(connection: Connection, employee_id: str, session_id: str, now: datetime) -> bool:
    """Whether a turn was running."""
    if not conversations.get(connection, employee_id, session_id).running(now):
        return False
    running = sessions.update().where(sessions.c.id == session_id, sessions.c.lease.is_not(None))
    return connection.execute(running.values(stop_requested=True)).rowcount == 1


def release(connection: Connection, session_id: str, lease: str) -> None:
    connection.execute(sessions.update().filter_by(id=session_id, lease=lease), FREE)

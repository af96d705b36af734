"""One turn at a time in a conversation. A lease lapses by itself if its process dies."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from staffdesk.persistence import conversations
from staffdesk.persistence.tables.chat import sessions

FREE = {"lease": None, "lease_until": None, "stop_requested": False}

_WANTED = select(sessions.c.lease).where(
    sessions.c.id.in_(bindparam("ids", expanding=True)), ~sessions.c.stop_requested
)


class Lapsed(Exception):
    """Its holder has died, or only could not write: the database was away, or locked."""

    def __init__(self, session_id: str, until: datetime) -> None:
        self.session_id, self.until = session_id, until


def take_back(connection: Connection, lapsed: Lapsed) -> None:
    """Unless its holder has renewed it since."""
    unrenewed = sessions.update().filter_by(id=lapsed.session_id, lease_until=lapsed.until)
    connection.execute(unrenewed, FREE)


def renew(connection: Connection, held: Mapping[str, str], until: datetime) -> None:
    """`held` maps each lease to its conversation."""
    mine = sessions.c.id.in_(held.values()) & sessions.c.lease.in_(held)
    connection.execute(sessions.update().where(mine), {"lease_until": until})


def still_wanted(connection: Connection, held: Mapping[str, str]) -> set[str]:
    """The leases whose turns were neither stopped, nor deleted, nor taken over."""
    return set(connection.scalars(_WANTED, {"ids": list(held.values())}))


def request_stop(connection: Connection, employee_id: str, session_id: str, now: datetime) -> bool:
    """Whether a turn was running. The holder of a lapsed lease is told too, if it lives."""
    conversation = conversations.get(connection, employee_id, session_id)
    held = sessions.update().where(sessions.c.id == session_id, sessions.c.lease.is_not(None))
    told = connection.execute(held.values(stop_requested=True)).rowcount == 1
    return told and conversation.running(now)


def release(connection: Connection, session_id: str, lease: str) -> None:
    connection.execute(sessions.update().filter_by(id=session_id, lease=lease), FREE)

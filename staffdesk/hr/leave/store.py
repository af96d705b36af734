"""The rows behind leave that is filed here: drafts, requests and the audit trail."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import Connection, Executable, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from staffdesk.hr.records import FILED_HERE, LeaveRequest, Status
from staffdesk.hr.sql_source import REQUESTS_IN_RANGE, in_batches, select_as
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.hr import actions, leave_events, leave_locks, leave_requests

_FILED = (
    select_as(LeaveRequest, leave_requests)
    .where(leave_requests.c.source == FILED_HERE)
    .order_by(leave_requests.c.filed_at, leave_requests.c.id)
)
_BY_ID = _FILED.where(leave_requests.c.id == bindparam("id"))
_OF_PEOPLE = _FILED.where(REQUESTS_IN_RANGE)


@dataclass(frozen=True)
class Draft:
    id: str
    person_id: str
    kind: Literal["leave_request", "leave_cancel"]
    status: Literal["open", "confirmed", "cancelled"]
    summary: str
    shown: dict[str, Any]
    request_id: str | None
    expires_at: datetime


@dataclass(frozen=True)
class Event:
    request_id: str
    status: Status
    actor_id: str
    comment: str
    at: datetime


@contextmanager
def changing(database: Database, person_id: str) -> Iterator[Connection]:
    """A transaction in which no other process changes this person's leave."""
    mine = leave_locks.c.person_id == person_id
    with database.reading() as connection:
        exists = connection.scalar(select(leave_locks.c.person_id).where(mine))
    if not exists:
        with suppress(IntegrityError), database.writing() as connection:
            connection.execute(insert(leave_locks).values(person_id=person_id, changes=0))
    with database.writing() as connection:
        connection.execute(
            update(leave_locks).where(mine).values(changes=leave_locks.c.changes + 1)
        )
        yield connection


def add_draft(connection: Connection, draft: Draft) -> None:
    connection.execute(insert(actions), asdict(draft))


def draft_of(connection: Connection, person_id: str, draft_id: str) -> Draft | None:
    query = select(actions).where(actions.c.id == draft_id, actions.c.person_id == person_id)
    row = connection.execute(query).first()
    return Draft(**row._asdict()) if row else None


def settle_draft(connection: Connection, draft: Draft) -> None:
    change = update(actions).values(status=draft.status, request_id=draft.request_id)
    connection.execute(change.where(actions.c.id == draft.id))


def add_request(connection: Connection, request: LeaveRequest, now: datetime) -> None:
    connection.execute(insert(leave_requests), asdict(request))
    _note(connection, Event(request.id, request.status, request.person_id, request.reason, now))


def change_request(connection: Connection, event: Event) -> None:
    change = update(leave_requests).where(leave_requests.c.id == event.request_id)
    if event.status != "cancelled":
        change = change.values(
            decided_by=event.actor_id, decided_at=event.at, comment=event.comment
        )
    connection.execute(change.values(status=event.status))
    _note(connection, event)


def request(connection: Connection, request_id: str) -> LeaveRequest | None:
    return next(iter(_requests(connection, _BY_ID, id=request_id)), None)


def requests_of(
    connection: Connection, person_ids: Collection[str], start: date, end: date
) -> list[LeaveRequest]:
    return [
        request
        for ids in in_batches(person_ids)
        for request in _requests(connection, _OF_PEOPLE, ids=ids, start=start, end=end)
    ]


def pending_requests(connection: Connection) -> list[LeaveRequest]:
    return _requests(connection, _FILED.where(leave_requests.c.status == "pending"))


def all_requests(connection: Connection) -> list[LeaveRequest]:
    return _requests(connection, _FILED)


def events(connection: Connection) -> list[Event]:
    """The audit trail, oldest first."""
    columns = (column for column in leave_events.c if column.name != "id")
    rows = connection.execute(select(*columns).order_by(leave_events.c.id))
    return [Event(**row._asdict()) for row in rows]


def _requests(connection: Connection, query: Executable, **values: object) -> list[LeaveRequest]:
    return [LeaveRequest(*row) for row in connection.execute(query, values)]


def _note(connection: Connection, event: Event) -> None:
    connection.execute(insert(leave_events), asdict(event))

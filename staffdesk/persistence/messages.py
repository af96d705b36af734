"""The stored messages: the truth from which windows, summaries and recall are made."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, Literal, TypedDict

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from staffdesk.persistence import owners
from staffdesk.persistence.tables.chat import messages

Role = Literal["USER", "ASSISTANT"]
Status = Literal["complete", "stopped", "cut_off"]


class Exchange(TypedDict):
    """A tool call with its result."""

    id: str
    name: str
    arguments: dict[str, Any]
    result: str
    failed: bool
    tokens: int
    """What it costs in later prompts, where it is shrunk."""


@dataclass(frozen=True)
class Message:
    id: int
    session_id: str
    round: int
    role: Role
    content: str
    tokens: int
    created_at: datetime
    status: Status = "complete"
    excluded: bool = False
    exchanges: list[Exchange] | None = None
    recalled: list[int] | None = None
    budget: dict[str, int] | None = None


_ALL = select(*(messages.c[field.name] for field in fields(Message)))
_INSERT = messages.insert()
_IN_SESSION = messages.c.session_id == bindparam("id")
_IN_ROUNDS = _ALL.where(
    _IN_SESSION, messages.c.round.between(bindparam("first"), bindparam("last"))
).order_by(messages.c.round, messages.c.id)
_LAST_ANSWERED = (
    select(messages.c.round)
    .where(_IN_SESSION, messages.c.role == "ASSISTANT")
    .order_by(messages.c.round.desc())
    .limit(1)
)


def add(
    connection: Connection, employee_id: str, message: Message, request_key: str | None = None
) -> Message:
    """The message with the id that it was given. The caller holds the owner's lock."""
    row = {**vars(message), "employee_id": employee_id, "request_key": request_key}
    del row["id"]
    key = connection.execute(_INSERT, row).inserted_primary_key
    assert key is not None
    return replace(message, id=key[0])


def in_rounds(connection: Connection, session_id: str, after: int, through: int) -> list[Message]:
    """In order, with those that are excluded."""
    rows = connection.execute(_IN_ROUNDS, {"id": session_id, "first": after + 1, "last": through})
    return [Message(*row) for row in rows]


def with_ids(connection: Connection, employee_id: str, ids: Collection[int]) -> list[Message]:
    """Those that are this employee's, and may still be recalled."""
    return _where(
        connection,
        messages.c.id.in_(ids),
        messages.c.employee_id == employee_id,
        ~messages.c.excluded,
    )


def with_key(connection: Connection, request_key: str) -> Message | None:
    return next(iter(_where(connection, messages.c.request_key == request_key)), None)


def page(connection: Connection, session_id: str, size: int, before: int | None) -> list[Message]:
    """The newest `size` messages before that id, in order of time."""
    query = _ALL.where(messages.c.session_id == session_id)
    if before is not None:
        # Bounding the round as well lets the index find the page at any depth.
        its_round = select(messages.c.round).where(
            messages.c.id == before, messages.c.session_id == session_id
        )
        if (number := connection.scalar(its_round)) is not None:
            query = query.where(messages.c.round <= number)
        query = query.where(messages.c.id < before)
    rows = connection.execute(
        query.order_by(messages.c.round.desc(), messages.c.id.desc()).limit(size)
    )
    return [Message(*row) for row in rows][::-1]


def last_answered_round(connection: Connection, session_id: str) -> int:
    return connection.scalar(_LAST_ANSWERED, {"id": session_id}) or 0


def rounds_saying(connection: Connection, session_id: str, text: str) -> set[int]:
    saying = func.lower(messages.c.content).contains(text.lower(), autoescape=True)
    query = select(messages.c.round).where(messages.c.session_id == session_id, saying)
    return set(connection.scalars(query))


def exclude(
    connection: Connection, employee_id: str, session_id: str, rounds: Collection[int]
) -> None:
    """Keep these rounds in the owner's history, but out of every later prompt."""
    owners.note_erasure(connection, employee_id)
    these = (messages.c.session_id == session_id) & messages.c.round.in_(rounds)
    connection.execute(messages.update().where(these).values(excluded=True))


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Message]:
    rows = connection.execute(_ALL.where(*conditions))
    return sorted((Message(*row) for row in rows), key=lambda message: message.id)

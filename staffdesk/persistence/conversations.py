"""An employee's conversations. Every query names the owner: anyone else's does not exist."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection, bindparam, exists, func, select

from staffdesk.errors import NotFound
from staffdesk.persistence import checkpoints, contexts, messages, owners
from staffdesk.persistence.messages import Message
from staffdesk.persistence.tables import chat
from staffdesk.persistence.tables.chat import sessions

_TITLE_CHARS = 60


@dataclass(frozen=True)
class Conversation:
    id: str
    employee_id: str
    title: str
    created_at: datetime
    updated_at: datetime
    message_count: int = 0
    """Two for each answered round."""
    rounds: int = 0
    last_message_id: int | None = None
    lease_until: datetime | None = None
    family: str | None = None

    def running(self, now: datetime) -> bool:
        return self.lease_until is not None and self.lease_until > now


_ALL = select(*(sessions.c[field.name] for field in fields(Conversation)))
_FIND = _ALL.where(sessions.c.id == bindparam("id"), sessions.c.employee_id == bindparam("who"))
_OWNER = select(sessions.c.employee_id).where(sessions.c.id == bindparam("id"))
_INSERT = sessions.insert()


def find(connection: Connection, employee_id: str, session_id: str) -> Conversation | None:
    row = connection.execute(_FIND, {"id": session_id, "who": employee_id}).first()
    return Conversation(*row) if row else None


def get(connection: Connection, employee_id: str, session_id: str) -> Conversation:
    if conversation := find(connection, employee_id, session_id):
        return conversation
    raise NotFound("conversation_not_found")


def owner_of(connection: Connection, session_id: str) -> str | None:
    """For background work, which has no caller."""
    return connection.scalars(_OWNER, {"id": session_id}).first()


def recent(
    connection: Connection, employee_id: str, size: int, offset: int = 0, containing: str = ""
) -> list[Conversation]:
    query = _ALL.where(sessions.c.employee_id == employee_id)
    if words := containing.strip().lower():
        said = exists().where(
            chat.messages.c.session_id == sessions.c.id,
            func.lower(chat.messages.c.content).contains(words, autoescape=True),
        )
        query = query.where(func.lower(sessions.c.title).contains(words, autoescape=True) | said)
    newest = query.order_by(sessions.c.updated_at.desc(), sessions.c.id).limit(size).offset(offset)
    return [Conversation(*row) for row in connection.execute(newest)]


def create(connection: Connection, employee_id: str, opening: str, now: datetime) -> Conversation:
    """A conversation with its context row, titled by its opening message."""
    title = " ".join(opening.strip()[: 4 * _TITLE_CHARS].split())
    if len(title) > _TITLE_CHARS:
        title = title[: _TITLE_CHARS - 1] + "…"
    conversation = Conversation(str(uuid4()), employee_id, title, now, now)
    connection.execute(_INSERT, {**vars(conversation), "stop_requested": False})
    contexts.create(connection, conversation.id)
    return conversation


def create_with(
    connection: Connection, employee_id: str, title: str, history: Iterable[Message], now: datetime
) -> Conversation:
    """A new conversation that holds copies of these messages. Its memory is made afresh."""
    owners.lock(connection, employee_id, now)
    session_id = create(connection, employee_id, title, now).id
    last_id, rounds, answers = None, 0, 0
    for message in history:
        last_id = messages.add(connection, employee_id, replace(message, session_id=session_id)).id
        rounds, answers = message.round, answers + (message.role == "ASSISTANT")
    counts = {"last_message_id": last_id, "rounds": rounds, "message_count": 2 * answers}
    connection.execute(sessions.update().filter_by(id=session_id).values(counts))
    return get(connection, employee_id, session_id)


def branch(
    connection: Connection, employee_id: str, session_id: str, through_id: int, now: datetime
) -> Conversation:
    """A copy of the conversation as it stood at that message."""
    original = get(connection, employee_id, session_id)
    history = messages.in_rounds(connection, session_id, 0, original.rounds)
    until_then = [message for message in history if message.id <= through_id]
    copy = create_with(connection, employee_id, original.title, until_then, now)
    both = sessions.update().where(sessions.c.id.in_((session_id, copy.id)))
    connection.execute(both.values(family=original.family or session_id))
    copies = messages.in_rounds(connection, copy.id, 0, copy.rounds)
    ids = {old.id: new.id for old, new in zip(until_then, copies, strict=True)}
    contexts.copy(connection, session_id, copy.id, ids)
    return get(connection, employee_id, copy.id)


def other_branches(connection: Connection, conversation: Conversation) -> tuple[str, ...]:
    if conversation.family is None:
        return ()
    family = select(sessions.c.id).filter_by(family=conversation.family)
    return tuple(connection.scalars(family.where(sessions.c.id != conversation.id)))


def rename(connection: Connection, employee_id: str, session_id: str, title: str) -> Conversation:
    theirs = sessions.update().filter_by(id=session_id, employee_id=employee_id)
    connection.execute(theirs.values(title=title))
    return get(connection, employee_id, session_id)


def delete(connection: Connection, employee_id: str, session_id: str) -> None:
    """With its messages, summaries, facts and checkpoints. Recall follows the erasure."""
    owners.note_erasure(connection, employee_id)
    theirs = sessions.delete().filter_by(id=session_id, employee_id=employee_id)
    if not connection.execute(theirs).rowcount:
        raise NotFound("conversation_not_found")
    checkpoints.delete_thread(connection, session_id)

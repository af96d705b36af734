"""The two transactions of a turn: one admits the question, one stores what came of it."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from hashlib import sha256

from sqlalchemy import Connection, bindparam

from staffdesk.errors import Conflict, Invalid
from staffdesk.persistence import backlog, contexts, conversations, leases, messages, owners, usage
from staffdesk.persistence.contexts import Remembered
from staffdesk.persistence.messages import Message
from staffdesk.persistence.owners import Allowance
from staffdesk.persistence.tables.chat import sessions
from staffdesk.persistence.usage import Spend

_TAKE = sessions.update().where(sessions.c.id == bindparam("session"))
_HELD = _TAKE.where(sessions.c.lease == bindparam("held"))
_CLOSE = _HELD.values(message_count=sessions.c.message_count + 2, **leases.FREE)


@dataclass(frozen=True)
class Question:
    employee_id: str
    text: str
    tokens: int
    session_id: str | None = None
    idempotency_key: str | None = None

    @property
    def request_key(self) -> str | None:
        if not self.idempotency_key:
            return None
        return sha256(f"{self.employee_id}\n{self.idempotency_key}".encode()).hexdigest()


@dataclass(frozen=True)
class Admitted:
    """A question that is committed, with the lease to answer it."""

    employee_id: str
    question: Message
    lease: str
    previous_id: int | None
    """The conversation's newest message before this one."""
    erasures: int
    remembered: Remembered
    left_behind: tuple[str, ...] = ()
    """The conversation's other branches, which it must not recall."""


@dataclass(frozen=True)
class Repeated:
    """The same request came before. With no answer yet, its turn is still running."""

    question: Message
    answer: Message | None


Admit = Callable[[Connection, Question, Allowance, timedelta, datetime], Admitted | Repeated]


def admit(
    connection: Connection,
    asked: Question,
    allowed: Allowance,
    lease_for: timedelta,
    now: datetime,
    again: Message | None = None,
) -> Admitted | Repeated:
    """An unknown conversation, or someone else's, starts a new one. A refusal stores nothing.

    `again` is the stored question that this one repeats, where no key says so.
    """
    who, key = asked.employee_id, asked.request_key
    owner = owners.lock(connection, who, now)
    question = again or (messages.with_key(connection, key) if key else None)
    session_id = question.session_id if question else asked.session_id
    conversation = conversations.find(connection, who, session_id) if session_id else None

    if question and conversation:
        if question.content != asked.text:
            raise Conflict("key_reused")
        _, *answer = messages.in_rounds(
            connection, conversation.id, question.round - 1, question.round
        )
        latest = question.round == conversation.rounds
        if answer or (latest and conversation.running(now)):
            return Repeated(question, answer[0] if answer else None)
        if question.excluded:
            raise Invalid("model_moderation")
        if not latest:
            raise Conflict("retry_too_late")
    elif conversation and conversation.running(now):
        raise Conflict("conversation_busy")
    if conversation and conversation.lease_until and lease_for:
        raise leases.Lapsed(conversation.id, conversation.lease_until)

    owners.count_message(connection, owner, allowed, now)
    conversation = conversation or conversations.create(connection, who, asked.text, now)
    if question is None:
        number = conversation.rounds + 1
        unsaved = Message(0, conversation.id, number, "USER", asked.text, asked.tokens, now)
        question = messages.add(connection, who, unsaved, key)
    lease = secrets.token_hex(16)
    connection.execute(
        _TAKE,
        {
            "session": conversation.id,
            "rounds": question.round,
            "last_message_id": question.id,
            "updated_at": now,
            "lease": lease,
            "lease_until": now + lease_for,
            "stop_requested": False,
        },
    )
    remembered = contexts.load(connection, conversation.id)
    previous, others = (
        conversation.last_message_id,
        conversations.other_branches(connection, conversation),
    )
    return Admitted(who, question, lease, previous, owner.erasures, remembered, others)


def holds_lease(connection: Connection, turn: Admitted) -> bool:
    """A lease that lapsed still counts, unless another turn has taken the conversation since."""
    touch = {"session": turn.question.session_id, "held": turn.lease, "lease": turn.lease}
    return connection.execute(_HELD, touch).rowcount == 1


def store_answer(
    connection: Connection,
    turn: Admitted,
    answer: Message,
    spent: Sequence[Spend],
    memory_due: bool,
    now: datetime,
) -> Message | None:
    """The stored answer; or None, with only the cost stored, if the lease was lost."""
    session_id = turn.question.session_id
    usage.record(connection, turn.employee_id, session_id, spent, now)
    if not holds_lease(connection, turn):
        return None
    stored = messages.add(connection, turn.employee_id, replace(answer, session_id=session_id))
    connection.execute(
        _CLOSE,
        {
            "session": session_id,
            "held": turn.lease,
            "last_message_id": stored.id,
            "updated_at": now,
        },
    )
    if memory_due:
        backlog.mark(connection, session_id, now)
    return stored


def store_answer_once(
    connection: Connection,
    turn: Admitted,
    answer: Message,
    spent: Sequence[Spend],
    memory_due: bool,
    now: datetime,
) -> Message | None:
    """For a second attempt: the first may have committed, and lost only its acknowledgement."""
    owners.lock(connection, turn.employee_id, now)
    for row in messages.in_rounds(connection, answer.session_id, answer.round - 1, answer.round):
        if (row.role, row.content, row.created_at) == (
            answer.role,
            answer.content,
            answer.created_at,
        ):
            return row
    return store_answer(connection, turn, answer, spent, memory_due, now)


def store_failure(
    connection: Connection, turn: Admitted, spent: Sequence[Spend], exclude: bool, now: datetime
) -> None:
    """The question stays, unanswered. `exclude` keeps it out of every later prompt."""
    question = turn.question
    usage.record(connection, turn.employee_id, question.session_id, spent, now)
    if exclude:
        messages.exclude(connection, turn.employee_id, question.session_id, [question.round])
    leases.release(connection, question.session_id, turn.lease)


def reopen_in_a_copy(connection: Connection, turn: Admitted, now: datetime) -> Admitted:
    """For a run that was forked after its question was admitted, and so answers it again."""
    question = turn.question
    copy = conversations.branch(
        connection, turn.employee_id, question.session_id, question.id - 1, now
    )
    again = Question(turn.employee_id, question.content, question.tokens, copy.id)
    admitted = admit(connection, again, Allowance(), timedelta(0), now)
    assert isinstance(admitted, Admitted)  # it has no idempotency key
    return admitted

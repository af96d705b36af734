"""Checks a question before anything is stored, and admits one that reached the graph directly."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from langchain_core.messages import AnyMessage
from sqlalchemy import Connection

from staffdesk.errors import Invalid, TooLarge
from staffdesk.graph import transcript
from staffdesk.graph.services import Services
from staffdesk.llm.tokens import count_tokens
from staffdesk.persistence import conversations, rounds
from staffdesk.persistence.owners import Allowance
from staffdesk.persistence.rounds import Admitted, Question
from staffdesk.settings import Settings
from staffdesk.texts.cleaning import clean


def checked(
    settings: Settings, employee_id: str, text: str, session_id: str | None, key: str | None = None
) -> Question:
    if len(text) > settings.max_message_chars:
        raise TooLarge("message_too_long", limit=settings.max_message_chars)
    if not (text := clean(text)).strip():
        raise Invalid("blank_message")
    return Question(employee_id, text, count_tokens(text), session_id and clean(session_id), key)


def allowance(settings: Settings) -> Allowance:
    return Allowance(settings.rate_limit, settings.daily_tokens)


async def admit_directly(
    services: Services, employee_id: str, messages: Sequence[AnyMessage], session_id: str | None
) -> Admitted:
    """Here state wins over rows: a state that is behind them is a fork, and goes on in a copy."""
    *earlier, asked = messages
    reached, now = None, services.now()
    if seen := transcript.newest_stamp(earlier):
        session_id, reached = seen["session_id"], seen["message_id"]
    elif asked_before := transcript.stamp_of(asked):  # a fork at the first question in state
        session_id, reached = asked_before["session_id"], asked_before["message_id"] - 1
    question = checked(services.settings, employee_id, str(asked.text), session_id)

    def admit(connection: Connection) -> Admitted:
        stored = conversations.find(connection, employee_id, session_id) if session_id else None
        going_on = question
        if stored and reached is not None and stored.last_message_id != reached:
            copy = conversations.branch(connection, employee_id, stored.id, reached, now)
            going_on = replace(question, session_id=copy.id)
        # Nothing renews or frees the lease of a direct run, so it only marks whose turn this is.
        turn = rounds.admit(connection, going_on, allowance(services.settings), timedelta(0), now)
        assert isinstance(turn, Admitted)  # it has no idempotency key
        return turn

    return await services.database.write(admit)

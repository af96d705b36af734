"""A provider refuses a whole prompt. The cause may lie in its history, not in its question."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, select

from staffdesk.persistence import messages
from staffdesk.persistence.tables import chat

Place = tuple[str, int]
"""A conversation, and a round in it."""


def suspects(
    connection: Connection, session_id: str, shown: Collection[Place]
) -> list[Place] | None:
    """Of the rounds shown, those that no provider ever accepted: they have no answer.

    None if the question alone is to blame: there are none, and nothing here was refused before.
    """
    row = chat.messages.c

    def has(**values: object) -> bool:
        matching = (row[name] == value for name, value in values.items())
        return bool(connection.scalar(select(exists().where(*matching))))

    unanswered = [p for p in shown if not has(session_id=p[0], round=p[1], role="ASSISTANT")]
    return unanswered if unanswered or has(session_id=session_id, excluded=True) else None


def set_aside(connection: Connection, employee_id: str, places: Collection[Place]) -> None:
    for session_id, number in places:
        messages.exclude(connection, employee_id, session_id, [number])

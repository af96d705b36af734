"""Which stored conversation a resent history belongs to, and where in it the new question goes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection

from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.rounds import by_round
from staffdesk.persistence import conversations, fingerprints, messages, owners, rounds
from staffdesk.persistence.fingerprints import Place, bare
from staffdesk.persistence.messages import Message, Role
from staffdesk.persistence.owners import Allowance
from staffdesk.persistence.rounds import Admitted, Question, Repeated

_COMPARED = 20  # of the client's newest rounds
_TAKEN_IN = 200  # rounds of a history that is not known here


@dataclass(frozen=True)
class Resent:
    """A round as the client has it. A cut may have taken its question, and a failure its answer."""

    question: str = ""
    answer: str = ""

    def agrees_with(self, stored: Resent) -> bool:
        """A client that was stopped holds only the start of an answer."""
        asked, answered = bare(self.question), bare(self.answer)
        same_answer = not stored.answer or bare(stored.answer).startswith(answered)
        return asked in ("", bare(stored.question)) and same_answer


def admit_after(
    history: Sequence[Resent],
    connection: Connection,
    asked: Question,
    allowed: Allowance,
    lease_for: timedelta,
    now: datetime,
) -> Admitted | Repeated:
    """`rounds.admit`, in the conversation that ends with this history. One that has gone on since
    was edited or regenerated, and is branched; a history that nothing matches is taken in."""
    who, again, session_id = asked.employee_id, None, None
    owners.lock(connection, who, now)
    if asked.request_key and messages.with_key(connection, asked.request_key):
        return rounds.admit(connection, asked, allowed, lease_for, now)
    fingerprints.catch_up(connection, who)
    place = _find(connection, who, history) if history else None

    if place and place.is_last:
        session_id = place.session_id
    elif failed := _failed_before(connection, asked, history, place, now):
        again = failed
    elif place:
        *_, end = messages.in_rounds(connection, place.session_id, place.round - 1, place.round)
        session_id = conversations.branch(connection, who, place.session_id, end.id, now).id
    elif rows := list(_as_rows(history[-_TAKEN_IN:], now)):
        session_id = conversations.create_with(connection, who, rows[0].content, rows, now).id
    asked = replace(asked, session_id=session_id)
    return rounds.admit(connection, asked, allowed, lease_for, now, again)


def _find(connection: Connection, who: str, history: Sequence[Resent]) -> Place | None:
    """By the whole history; or, since clients cut it to fit their own limits, by its last round."""
    last, questions = history[-1], _in_context(history)
    answer = fingerprints.of(last.answer, questions)
    ways: tuple[tuple[Literal["alone", "in_context"], str, str], ...] = (
        ("in_context", answer, last.answer),
        ("in_context", questions, last.question),
        ("alone", fingerprints.of(last.question), last.question),
        ("alone", fingerprints.of(last.answer), last.answer),
    )
    for kind, fingerprint, needs in ways:
        for place in fingerprints.places(connection, who, kind, fingerprint) if needs else ():
            if _leads_to(connection, history[-_COMPARED:], place):
                return place
    return None


def _leads_to(connection: Connection, history: Sequence[Resent], place: Place) -> bool:
    """Whether the client has nothing that is not stored. It may have left out the middle."""
    start = max(place.round - 2 * _COMPARED, 0)
    rows = messages.in_rounds(connection, place.session_id, 0, min(start, _COMPARED))
    rows += messages.in_rounds(connection, place.session_id, start, place.round)
    pairs = by_round(replace(row, excluded=False) for row in rows)
    *earlier, last = (Resent(*(row.content for row in pair)) for pair in pairs)
    unmatched = reversed(earlier)
    return history[-1].agrees_with(last) and all(
        any(map(resent.agrees_with, unmatched)) for resent in reversed(history[:-1])
    )


def _failed_before(
    connection: Connection,
    asked: Question,
    history: Sequence[Resent],
    place: Place | None,
    now: datetime,
) -> Message | None:
    """The same question, if it is stored at that place and got no answer."""
    if place:
        after = [(place.session_id, place.round)]
    elif history:
        return None
    else:
        opening = fingerprints.of(asked.text)
        found = fingerprints.places(connection, asked.employee_id, "in_context", opening)
        after = [(each.session_id, 0) for each in found[:1]]
    for session_id, number in after:
        question, *later = messages.in_rounds(connection, session_id, number, number + 2)
        running = conversations.get(connection, asked.employee_id, session_id).running(now)
        if question.content == asked.text and not (later or running or question.excluded):
            return question
    return None


def _in_context(history: Sequence[Resent]) -> str:
    fingerprint = ""
    for resent in history:
        fingerprint = fingerprints.of(resent.question, fingerprint)
    return fingerprint


def _as_rows(history: Sequence[Resent], now: datetime) -> Iterator[Message]:
    for number, resent in enumerate((each for each in history if each.question), 1):
        said: dict[Role, str] = {"USER": resent.question, "ASSISTANT": resent.answer}
        for role, text in said.items():
            if text:
                yield Message(0, "", number, role, text, count_tokens(text), now)

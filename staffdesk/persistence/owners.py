"""The row that each employee's writes queue on, and the limits that it counts."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.exc import IntegrityError

from staffdesk.errors import RateLimited
from staffdesk.persistence.tables.chat import owners

_THEIRS = owners.c.employee_id == bindparam("who")
_LOCK = select(owners).where(_THEIRS).with_for_update()
_UPDATE = owners.update().where(_THEIRS)
_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Allowance:
    """0 means no limit."""

    messages_a_minute: int = 0
    tokens_a_day: int = 0


@dataclass(frozen=True)
class Owner:
    employee_id: str
    erasures: int
    minute_start: datetime
    minute_messages: int
    day: date
    day_tokens: int


def lock(connection: Connection, employee_id: str, now: datetime) -> Owner:
    """Take this before any other row of theirs, so that transactions cannot deadlock."""
    if row := connection.execute(_LOCK, {"who": employee_id}).first():
        return Owner(*row)
    owner = Owner(employee_id, 0, now, 0, now.date(), 0)
    try:
        with connection.begin_nested():
            connection.execute(owners.insert(), vars(owner))
    except IntegrityError:  # another process was first
        return lock(connection, employee_id, now)
    return owner


def count_message(connection: Connection, owner: Owner, allowed: Allowance, now: datetime) -> None:
    """Raises `RateLimited` past the allowance. The day is that of `now`'s time zone."""
    same_minute = now < owner.minute_start + _MINUTE
    messages = owner.minute_messages if same_minute else 0
    tokens = owner.day_tokens if now.date() == owner.day else 0
    if 0 < allowed.messages_a_minute <= messages:
        seconds = math.ceil((owner.minute_start + _MINUTE - now).total_seconds())
        raise RateLimited("rate_limited", limit=allowed.messages_a_minute, seconds=seconds)
    if 0 < allowed.tokens_a_day <= tokens:
        seconds = 86_400 - (now.hour * 3600 + now.minute * 60 + now.second)
        raise RateLimited("daily_tokens", limit=allowed.tokens_a_day, seconds=seconds)
    counts = {
        "minute_start": owner.minute_start if same_minute else now,
        "minute_messages": messages + 1,
        "day": now.date(),
        "day_tokens": tokens,
    }
    connection.execute(_UPDATE, {"who": owner.employee_id, **counts})


def note_erasure(connection: Connection, employee_id: str) -> None:
    """Tells every process that its copies of this employee's messages are out of date."""
    connection.execute(_UPDATE.values(erasures=owners.c.erasures + 1), {"who": employee_id})

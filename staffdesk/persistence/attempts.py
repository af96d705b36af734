"""Counts tries at a password in the database, so that every server process shares the count."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from staffdesk.errors import RateLimited
from staffdesk.persistence.tables.signin import attempts


@dataclass(frozen=True)
class Counter:
    digest: str
    most: int
    period: timedelta


def count(connection: Connection, counter: Counter, now: datetime) -> None:
    """Raises `RateLimited` once the period's tries are used up."""
    this = attempts.c.digest == counter.digest
    fresh = {"digest": counter.digest, "tries": 1, "until": now + counter.period}
    row = connection.execute(attempts.select().where(this).with_for_update()).first()
    if row is None:
        try:
            with connection.begin_nested():
                connection.execute(attempts.insert(), fresh)
        except IntegrityError:  # another process was first
            count(connection, counter, now)
    elif row.until <= now:
        connection.execute(attempts.update().where(this), fresh)
    elif row.tries < counter.most:
        connection.execute(attempts.update().where(this), {"tries": row.tries + 1})
    else:
        seconds = math.ceil((row.until - now).total_seconds())
        raise RateLimited("too_many_attempts", seconds=seconds, minutes=math.ceil(seconds / 60))


def uncount(connection: Connection, counter: Counter) -> None:
    this = attempts.update().where(attempts.c.digest == counter.digest, attempts.c.tries > 0)
    connection.execute(this.values(tries=attempts.c.tries - 1))


def clear(connection: Connection, counter: Counter) -> None:
    connection.execute(attempts.delete().where(attempts.c.digest == counter.digest))

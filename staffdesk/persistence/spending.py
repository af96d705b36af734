"""Usage by day. A day that is over is added up once, so a chart costs one day's rows at most."""

from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import IntegrityError

from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.chat import usage
from staffdesk.persistence.tables.spending import days

MOST_DAYS = 366
_DAY = timedelta(days=1)
_STRAGGLERS = timedelta(hours=1)  # a row is dated before it is committed


@dataclass(frozen=True)
class Day:
    day: date
    calls: int
    failures: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    cost: Decimal | None
    """None where no call had a known price."""


def by_day(database: Database, now: datetime, count: int) -> list[Day]:
    """The last `count` days of `now`'s time zone, oldest first. Blocks."""
    wanted = [now.date() - back * _DAY for back in reversed(range(count))]
    zone = str(now.tzinfo)
    stored = select(*(days.c[field.name] for field in fields(Day)))
    with database.reading() as connection:
        rows = connection.execute(stored.where(days.c.zone == zone, days.c.day >= wanted[0]))
        known = {row.day: Day(*row) for row in rows}
        first = connection.scalar(select(func.min(usage.c.created_at))) or now
        missing = (d for d in wanted if d not in known and d >= first.astimezone(now.tzinfo).date())
        added = {day: _add_up(connection, day, now.tzinfo) for day in missing}
    if over := [vars(each) for day, each in added.items() if day < (now - _STRAGGLERS).date()]:
        with suppress(IntegrityError), database.writing() as connection:  # or another process did
            connection.execute(days.insert().values([each | {"zone": zone} for each in over]))
    return [known.get(day) or added.get(day) or Day(day, 0, 0, 0, 0, 0, None) for day in wanted]


def _add_up(connection: Connection, day: date, zone: tzinfo | None) -> Day:
    start, end = (datetime.combine(each, time(), zone) for each in (day, day + _DAY))
    summed = (usage.c.prompt_tokens, usage.c.cached_tokens, usage.c.completion_tokens, usage.c.cost)
    totals = select(func.count(), func.count(usage.c.error), *map(func.sum, summed))
    *counts, cost = connection.execute(
        totals.where(usage.c.created_at >= start, usage.c.created_at < end)
    ).one()
    calls, failures, prompt, cached, completion = (int(each or 0) for each in counts)
    return Day(day, calls, failures, prompt, cached, completion, cost)

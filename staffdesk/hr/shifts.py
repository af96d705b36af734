"""Turns a time clock's bare punches into days. Its in and out states cannot be trusted."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise

from staffdesk.hr.records import AttendanceDay

_HOUR = timedelta(hours=1)
_DAY = timedelta(days=1)
_SAME_PUNCH = timedelta(minutes=5)  # people press twice
_LONGEST_SHIFT = 18 * _HOUR
_NEIGHBOURS = 3  # days on either side that show which shift someone is on
_DAY_SHIFT_TURNS = 4 * _HOUR  # a day worker who leaves after midnight is gone by then
_NIGHT_SHIFT_TURNS = 14 * _HOUR


def days_from_punches(
    person_id: str,
    punches: Iterable[datetime],
    source: str,
    hours: tuple[time | None, time | None] = (None, None),
) -> list[AttendanceDay]:
    """One person's punches, as a row for each day on which a shift began.

    Lateness is known only for day shifts, and only given the company's `hours`. A day with no
    punch gets no row: a clock cannot tell absence from leave or a business trip.
    """
    ordered = sorted(set(punches))
    nights = _night_shift_dates(ordered)
    shifts: dict[date, list[datetime]] = {}
    for punch in ordered:
        today = punch.date()
        turn = _NIGHT_SHIFT_TURNS if today in nights else _DAY_SHIFT_TURNS
        day = (punch - turn).date()
        begun = shifts.get(day)
        if day < today and begun and punch - begun[0] > _LONGEST_SHIFT and punch.hour >= 4:
            day = today
        shifts.setdefault(day, []).append(punch)
    return [
        _day(person_id, day, shift, source, (None, None) if day in nights else hours)
        for day, shift in shifts.items()
    ]


def _night_shift_dates(punches: list[datetime]) -> set[date]:
    """The dates around which more spells between punches look like nights than like days."""
    votes: dict[date, int] = {}
    for day, spells in groupby(pairwise(punches), lambda spell: spell[0].date()):
        for begin, end in spells:
            if 4 * _HOUR <= end - begin <= 13 * _HOUR:
                overnight = end.date() > day and begin.hour >= 15
                daytime = end.date() == day and begin.hour >= 4
                # Of the two spells that make up 24 hours, the shorter is the one worked.
                weight = (24 * _HOUR - (end - begin)) // timedelta(minutes=1)
                votes[day] = votes.get(day, 0) + weight * (overnight - daytime)
    near = range(-_NEIGHBOURS, _NEIGHBOURS + 1)
    return {
        day
        for day in {punch.date() for punch in punches}
        if sum(votes.get(day + n * _DAY, 0) / 4 ** abs(n + 0.5) for n in near) > 0
    }


def _day(
    person_id: str,
    day: date,
    shift: list[datetime],
    source: str,
    hours: tuple[time | None, time | None],
) -> AttendanceDay:
    first, last = shift[0], shift[-1]
    row = AttendanceDay(person_id, day, source, first_in=f"{first:%H:%M}", missing_punches=1)
    if last - first <= _SAME_PUNCH:
        return row  # it may have been the way in or the way out, so nothing else is known
    row = row._replace(last_out=f"{last:%H:%M}", missing_punches=0)
    starts, ends = hours
    if starts and ends and starts < ends:
        late = _minutes(first - datetime.combine(day, starts))
        early = _minutes(datetime.combine(day, ends) - last.replace(second=0))
        row = row._replace(late_count=int(late > 0), late_minutes=late)
        row = row._replace(early_count=int(early > 0), early_minutes=early)
    return row


def _minutes(span: timedelta) -> int:
    return max(0, span // timedelta(minutes=1))

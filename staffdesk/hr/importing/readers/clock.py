"""What time clocks give: a bare log, a list of punches, or the report that they make of a month."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import pairwise

from staffdesk.errors import Invalid
from staffdesk.hr.figures import ZERO
from staffdesk.hr.importing import cells, headers
from staffdesk.hr.importing.batch import Batch, Entry, Mention, Punch
from staffdesk.hr.importing.cells import Cell
from staffdesk.hr.importing.files import Line
from staffdesk.hr.importing.headers import Column, Header
from staffdesk.hr.importing.readers.attendance import ONE, stated_day
from staffdesk.hr.importing.table import Row, Skip, Table, masked
from staffdesk.hr.records import AttendanceDay, LeaveTaken
from staffdesk.hr.shifts import days_from_punches

_LABELS = {"工号": "id", "id": "id", "no": "id", "姓名": "name", "name": "name"}
_ON_LEAVE, _ON_A_TRIP = "25", "26"
_USER = re.compile(r"[A-Za-z]*\d+")
_BROKEN_STAMP = re.compile(r"\d{4}--?\d+--?\d+ -?\d+:-?\d+:-?\d+")


def attlog_header(top: list[Line]) -> Header | None:
    """A log has no header. Most of its lines hold a user number beside a date and time."""
    places = [place for _, line in top if (place := _log_columns(line))]
    if len(places) * 2 <= len(top):
        return None
    user, *at = max(places, key=places.count)
    columns = [
        Column(user, "User", "user", "", None),
        *(Column(i, "Time", "at", "", None) for i in at),
    ]
    return Header((), tuple(columns), 0)


def _log_columns(line: Sequence[Cell]) -> tuple[int, ...] | None:
    filled = [index for index, cell in enumerate(line) if cells.text(cell)]
    if len(filled) < 2 or not all(len(cells.text(line[index])) <= 32 for index in filled):
        return None
    for user, at, *rest in (filled, filled[::-1]):
        if not _USER.fullmatch(cells.text(line[user])):
            continue
        if _BROKEN_STAMP.fullmatch(cells.text(line[at])):  # a log may open with a run of them
            return user, at
        try:
            if cells.dates(line[at]):
                if cells.times(line[at]):
                    return user, at
                if rest and cells.times(line[rest[0]]):
                    return user, at, rest[0]
        except ValueError:
            return None
    return None


def read_attlog(batch: Batch, tables: list[Table]) -> None:
    def punch(row: Row, _who: Mention) -> Iterator[Punch]:
        stamp = row.table.columns["at"]
        if not _USER.fullmatch(row.text("clock")):
            raise Skip("import_torn_line")
        day, times = row.day(stamp[0]), row.times(stamp[-1])
        # A workbook hands over midnight as a bare date.
        if day is None or not (times or isinstance(row.cells[stamp[0].index], date)):
            raise Skip("import_torn_line")
        yield _punch(batch, day, times[0] if times else time())

    for table in tables:
        batch.each(table, punch)


def read_punches(batch: Batch, tables: list[Table]) -> None:
    def punches(row: Row, _who: Mention) -> Iterator[Punch]:
        if re.search("无效|失效", row.text("result")):
            raise Skip("import_void_punch")
        for at in row.times("at"):
            day = row.day("at") or row.day("day")
            if day is None:
                raise Skip("import_no_date")
            yield _punch(batch, day + timedelta(days=row.text("at").startswith("次日")), at)

    for table in tables:
        batch.each(table, punches)


def _punch(batch: Batch, day: date, at: time) -> Punch:
    # A clock that has lost power starts again in 2000.
    if day.year <= 2000 or day > batch.today + timedelta(days=366):
        raise Skip("import_wrong_clock", day=day)
    return Punch("", datetime.combine(day, at))


def calendar_header(top: list[Line]) -> Header | None:
    """The report's two sheets with a column for each day: its punches, and its schedule."""
    rows = [[cells.text(cell) for cell in line] for _, line in top[:8]]
    words = "".join(cell for row in rows for cell in row).replace(" ", "").casefold()
    is_log = re.search("(工号|id|no):.*(姓名|name):", words)
    if not (is_log or re.search("排班信息|scheduleinformation", words)):
        return None
    at = next((at for at, row in enumerate(rows) if _day_numbers(row)), None)
    if at is None:
        return None
    titles = tuple(" ".join(row) for row in rows[:at])
    names = ["" if is_log else headers.plain(label)[0] for label in rows[at]]
    columns = [Column(index, rows[at][index], name, "", None) for index, name in enumerate(names)]
    has_weekdays = not is_log and at + 1 < len(rows) and not any(map(str.isdigit, rows[at + 1]))
    return Header(titles, tuple(columns), top[at + has_weekdays][0])


def _day_numbers(labels: Sequence[str]) -> dict[int, int]:
    numbers = {at: int(label) for at, label in enumerate(labels) if re.fullmatch(r"\d\d?", label)}
    days = list(numbers.values())
    in_turn = all(after in (before + 1, 1) for before, after in pairwise(days))
    return numbers if len(set(days)) > 1 and in_turn else {}


def _dated_columns(table: Table) -> dict[int, date]:
    period = cells.dates_in(" ".join(table.header.titles))
    if not period:
        raise Invalid("import_no_period", sheet=table.sheet.name)
    dated, day = {}, period[0]
    for index, number in _day_numbers([column.label for column in table.header.columns]).items():
        days = (day + timedelta(days=ahead) for ahead in range(62))
        day = dated[index] = next((each for each in days if each.day == number), day)
    return {index: day for index, day in dated.items() if len(period) < 2 or day <= period[1]}


def read_report(batch: Batch, tables: list[Table]) -> None:
    """Punches give the times, 异常统计 the clock's own figures, and the schedule what was due."""
    days: dict[tuple[str, date], AttendanceDay] = {}
    codes: dict[tuple[str, date], str] = {}
    people: dict[str, Mention] = {}

    def figures(row: Row, who: Mention) -> Iterator[AttendanceDay]:
        people[number := who.keys[0][1]] = who
        stated = stated_day(batch, [], row)
        known = {name: value for name, value in stated._asdict().items() if value is not None}
        punched = days.get((number, stated.day))
        if punched:  # the log has every punch, the figures only those inside a period
            known |= {
                "first_in": punched.first_in,
                "last_out": punched.last_out,
                "absent_days": ZERO,
            }
        elif stated.first_in or stated.last_out:
            known |= {
                "absent_days": ZERO,
                "missing_punches": int(not (stated.first_in and stated.last_out)),
            }
        elif stated.absent_days:
            known["absent_days"] = ONE
        days[number, stated.day] = (punched or stated)._replace(**known)
        yield from ()

    def schedule(dated: dict[int, date], row: Row, who: Mention) -> Iterator[AttendanceDay]:
        people[number := who.keys[0][1]] = who
        codes.update({(number, day): row.table.text(row.cells[at]) for at, day in dated.items()})
        yield from ()

    for table in sorted(tables, key=lambda table: "clock" in table):
        if "day" in table:
            batch.each(table, figures)
        elif "clock" in table:
            batch.each(table, partial(schedule, _dated_columns(table)))
        else:
            for who, punches in _log(batch, table).items():
                people[number := who.keys[0][1]] = who
                batch.people.setdefault(who, {})
                days |= {(number, d.day): d for d in days_from_punches("", punches, batch.layout)}
    judged = any("day" in table for table in tables)
    for key, code in codes.items():
        if code in (_ON_LEAVE, _ON_A_TRIP):
            days.setdefault(key, AttendanceDay("", key[1], batch.layout))
    for key, day in days.items():
        batch.entries.append(
            Entry("", 0, people[key[0]], _as_scheduled(day, codes.get(key), judged))
        )


def _as_scheduled(day: AttendanceDay, code: str | None, judged: bool) -> AttendanceDay:
    if judged and day.late_count is None:  # a day that is not among the exceptions
        day = day._replace(late_count=0, late_minutes=0, early_count=0, early_minutes=0)
    if code == _ON_LEAVE:
        return day._replace(
            scheduled=True, absent_days=ZERO, leave=(LeaveTaken("请假", ONE, "days"),)
        )
    if code == _ON_A_TRIP:
        return day._replace(scheduled=True, absent_days=ZERO, trip_days=ONE)
    return day if code is None else day._replace(scheduled=bool(code))


def _log(batch: Batch, table: Table) -> dict[Mention, list[datetime]]:
    """考勤记录: a row of labels for each person, then their times under each day."""
    dated = _dated_columns(table)
    punches: dict[Mention, list[datetime]] = defaultdict(list)
    who = None
    for row in table:
        texts = [table.text(cell) for cell in row.cells]
        if labelled := _labelled(texts):
            who = Mention(labelled.get("name", ""), (("clock", labelled["id"].lstrip("0") or "0"),))
            punches.setdefault(who, [])
        elif who and not _day_numbers(texts):
            for at, day in dated.items():
                try:
                    punches[who] += [datetime.combine(day, t) for t in table.times(row.cells[at])]
                except ValueError:
                    reason = Skip("import_not_a_time", column=day, value=masked(texts[at]))
                    batch.skip(table.sheet.name, row.number, reason)
    return punches


def _labelled(texts: list[str]) -> dict[str, str]:
    filled = [text for text in texts if text]
    values = {
        _LABELS[name]: value
        for label, value in pairwise(filled)
        if label.endswith(":") and not value.endswith(":")
        if (name := headers.plain(label)[0]) in _LABELS
    }
    return values if "id" in values else {}

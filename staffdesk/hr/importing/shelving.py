"""Writes records, so that what is there already is replaced rather than added to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict
from datetime import timedelta
from itertools import product
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, select

from staffdesk.hr.company import Company
from staffdesk.hr.importing.batch import Punch, Record
from staffdesk.hr.importing.follow_ups import as_followed_up
from staffdesk.hr.records import (
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    StatedBalance,
)
from staffdesk.hr.shifts import days_from_punches
from staffdesk.persistence.references import in_portions
from staffdesk.persistence.tables import hr

Values = dict[str, Any]

TABLES: dict[type, Table] = {
    AttendanceDay: hr.attendance,
    Punch: hr.punches,
    OvertimeApproval: hr.overtime_approvals,
    LeaveRequest: hr.leave_requests,
    StatedBalance: hr.balances,
    Payslip: hr.payslips,
}
PUNCHED = "time_clock"
"""The source of a day that was worked out from bare punches."""
PRECEDENCE = (
    PUNCHED,
    "clock_report",
    "feishu_attendance",
    "wecom_daily",
    "dingtalk_attendance",
    "attendance",
)
"""Of two sources for one day, the later in this list counts."""

_SHIFT_CONTEXT = timedelta(days=5)  # nearby days show which shift someone is on


class Shelves:
    def __init__(self, connection: Connection, company: Company) -> None:
        self._connection = connection
        self._company = company
        self._hours = company.work_starts, company.work_ends
        self.added: set[tuple[Any, ...]] = set()
        self.updated: set[tuple[Any, ...]] = set()
        self.outranked = Counter[str]()
        """How many days each other source keeps."""

    def put(
        self,
        records: Iterable[tuple[str, int, Record]],
        *,
        undated: bool,
        progress: Callable[[float], None],
    ) -> None:
        """Each record comes with the id of its person, and of the identity that its file gave."""
        grouped: dict[Table, dict[str, list[tuple[int, Record]]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for person_id, identity_id, record in records:
            grouped[TABLES[type(record)]][person_id].append((identity_id, record))
        for table, by_person in grouped.items():
            for done, portion in enumerate(portions := in_portions(by_person)):
                progress(done / len(portions))
                rows = [_values(p, *each) for p in portion for each in by_person[p]]
                self._put(table, self._if_changed(rows) if undated else rows)

    def hand_over(
        self, person_ids: Collection[str], owners: Mapping[int, str], heirs: Mapping[str, str]
    ) -> None:
        """Move records to whoever their identity now is. One with none goes to the id's heir."""
        for table, portion in product(TABLES.values(), in_portions(person_ids)):
            theirs = table.c.person_id.in_(portion)
            rows = [
                row | {"person_id": owners.get(row["identity_id"]) or heirs[row["person_id"]]}
                for row in self._select(table, theirs)
            ]
            self._connection.execute(delete(table).where(theirs))
            self._put(table, rows)

    def _put(self, table: Table, rows: list[Values]) -> None:
        if not rows:
            return
        of_people = table.c.person_id.in_({row["person_id"] for row in rows})
        if "id" in table.c:
            known = self._select(table, of_people)
            for ids in in_portions({row["id"] for row in rows} - {row["id"] for row in known}):
                known += self._select(table, table.c.id.in_(ids))
            self._drop_covered(table, rows, known)
            rows = as_followed_up(rows, known)
        else:
            when = list(table.primary_key)[-1]
            moments = [row[when.name] for row in rows]
            known = self._select(table, of_people & when.between(min(moments), max(moments)))
        self._replace(table, rows, known)
        if table is hr.punches:
            self._make_days(rows)

    def _replace(self, table: Table, rows: list[Values], known: list[Values]) -> None:
        names = table.primary_key.columns.keys()
        before = {tuple([row[name] for name in names]): row for row in known}
        changed: dict[tuple[Any, ...], Values] = {}
        for row in rows:
            key = tuple([row[name] for name in names])
            old = changed.get(key) or before.get(key)
            if old and table is hr.attendance and _rank(old) > _rank(row):
                self.outranked[old["source"]] += old["source"] != row["source"]
            elif old is None or any(old[c] != v for c, v in row.items() if c != "identity_id"):
                changed[key] = {column: row.get(column) for column in table.c.keys()}  # noqa: SIM118
        stale = [dict(zip(names, key, strict=True)) for key in changed if key in before]
        if stale:
            same = (table.c[name] == bindparam(name) for name in names)
            self._connection.execute(delete(table).where(*same), stale)
        if changed:
            self._connection.execute(insert(table), list(changed.values()))
        for key in changed:
            # A balance sheet has one record a person, however many types of leave it shows.
            (self.updated if key in before else self.added).add(
                key[:1] if table is hr.balances else key
            )

    def _drop_covered(self, table: Table, rows: list[Values], known: list[Values]) -> None:
        """A list has no ids, so it replaces what an earlier list said of the same days."""
        first, last = ("start", "end") if table is hr.leave_requests else ("day", "day")
        listed = defaultdict(list)
        for row in rows:
            if row["source"] in ("leave", "overtime"):
                listed[row["person_id"], row["source"]].append(row)
        ids = {row["id"] for row in rows}
        for old in known:
            newer = (
                listed.get((old["person_id"], old["source"]), ()) if old["id"] not in ids else ()
            )
            if any(row[first] <= old[last] and old[first] <= row[last] for row in newer):
                self._connection.execute(delete(table).where(table.c.id == old["id"]))
                self.updated.add((old["id"],))

    def _if_changed(self, rows: list[Values]) -> list[Values]:
        """An undated sheet that comes again would otherwise forgive the leave taken since."""
        known = self._select(
            hr.balances, hr.balances.c.person_id.in_({r["person_id"] for r in rows})
        )

        def figures(row: Values) -> tuple[Any, ...]:
            stated = (
                row[c]
                for c in ("person_id", "leave_type", "opening", "earned", "taken", "remaining")
            )
            return (*stated, row["as_of"].year)

        seen = set(map(figures, known))
        return [row for row in rows if figures(row) not in seen]

    def _make_days(self, punches: list[Values]) -> None:
        """From all of the punches around the new ones: a shift may lie across two files."""
        people = {row["person_id"] for row in punches}
        moments = [row["at"] for row in punches]
        first, last = min(moments) - _SHIFT_CONTEXT, max(moments) + _SHIFT_CONTEXT
        around = hr.punches.c.at.between(first - _SHIFT_CONTEXT, last + _SHIFT_CONTEXT)
        by_person = defaultdict(list)
        for row in self._select(hr.punches, hr.punches.c.person_id.in_(people) & around):
            by_person[row["person_id"]].append(row)
        days = [
            _values(person_id, rows[-1]["identity_id"], day)
            for person_id, rows in by_person.items()
            for day in days_from_punches(person_id, (r["at"] for r in rows), PUNCHED, self._hours)
            if first.date() <= day.day <= last.date()
        ]
        columns = hr.attendance.c
        self._connection.execute(
            delete(hr.attendance).where(
                columns.person_id.in_(people),
                columns.day.between(first.date(), last.date()),
                columns.source == PUNCHED,
            )
        )
        uncounted = Shelves(self._connection, self._company)
        uncounted._put(hr.attendance, days)
        self.outranked += uncounted.outranked

    def _select(self, table: Table, condition: ColumnElement[bool]) -> list[Values]:
        names = table.c.keys()
        rows = self._connection.execute(select(table).where(condition))
        return [dict(zip(names, row, strict=True)) for row in rows]


def _values(person_id: str, identity_id: int, record: Record) -> Values:
    values = record._asdict() if isinstance(record, tuple) else asdict(record)
    if isinstance(record, AttendanceDay):
        values["leave"] = [
            [name, f"{n.normalize():f}", unit] for name, n, unit in record.leave
        ] or None
    elif isinstance(record, Payslip):
        values["lines"] = [[name, str(amount)] for name, amount in record.lines]
    return values | {"person_id": person_id, "identity_id": identity_id}


def _rank(day: Values) -> tuple[bool, int]:
    """An export's empty row, for someone with no schedule, gives way to any source with facts."""
    says = ("scheduled", "first_in", "last_out", "leave", "absent_days", "late_count")
    empty = (
        day["scheduled"] is False and day["present_days"] is None and not any(day[c] for c in says)
    )
    source = day["source"]
    return source == "attendance" or not empty, PRECEDENCE.index(
        source
    ) if source in PRECEDENCE else -1

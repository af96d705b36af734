"""What staffdesk asks of an HR system. `SqlSource` answers from imported files.

Methods are called from worker threads, several at once. Ranges include both ends, and order does
not matter. A source checks no permissions: `staffdesk.hr.access` has done so already. To report an
outage, raise `staffdesk.errors.Unavailable`. `staffdesk.hr.contract` tests an implementation.
"""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Protocol

from staffdesk.hr.records import (
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    Person,
    StatedBalance,
)


class Directory(Protocol):
    def person(self, person_id: str) -> Person | None:
        """By exact id. A leaver is returned too, with `active` false."""

    def people_called(self, key_or_name: str) -> Sequence[Person]:
        """Everyone with exactly this employee number or other key; failing that, this name."""

    def search_people(self, text: str, limit: int) -> Sequence[Person]:
        """Present staff with each word of `text` in their name, department or title; any case."""

    def reports(self, manager_ids: Collection[str]) -> Sequence[Person]:
        """Those who report directly to any of these people, leavers included."""


class TimeRecords(Protocol):
    def attendance(
        self, person_ids: Collection[str], start: date, end: date
    ) -> Sequence[AttendanceDay]:
        """At most one row for a person and a day. No row means no data."""

    def attendance_span(self, person_id: str) -> tuple[date, date] | None:
        """The first and the last day on record."""

    def overtime_approvals(
        self, person_ids: Collection[str], start: date, end: date
    ) -> Sequence[OvertimeApproval]:
        """Those whose `day` is in the range, whatever their status."""


class LeaveRecords(Protocol):
    def leave_requests(
        self, person_ids: Collection[str], start: date, end: date
    ) -> Sequence[LeaveRequest]:
        """The HR system's own requests that touch the range. Those filed here are kept here."""

    def days_on_leave(self, person_id: str) -> Sequence[AttendanceDay]:
        """Every attendance row that shows leave."""

    def balances(self, person_id: str) -> Sequence[StatedBalance]:
        """Every balance that the company has stated for this person."""


class Payroll(Protocol):
    def payslips(self, person_id: str) -> Sequence[Payslip]:
        """At most one for a month."""


class HRSource(Directory, TimeRecords, LeaveRecords, Payroll, Protocol):
    """All four. Return nothing for a kind of record that the system does not hold."""

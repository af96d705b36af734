"""One question to the desk: who asks, on what day, and in which language."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from staffdesk.hr.access import Access
from staffdesk.hr.dates import Reading
from staffdesk.hr.desk import Desk
from staffdesk.hr.figures import Report, name_of, report
from staffdesk.hr.records import AttendanceDay, LeaveRequest, OvertimeApproval, Person
from staffdesk.hr.workdays import Span
from staffdesk.texts import Language, say

MEMBERS_SHOWN = 50


@dataclass(frozen=True)
class Enquiry:
    desk: Desk
    access: Access
    today: date
    language: Language

    @classmethod
    def of(cls, desk: Desk, employee_id: str, now: datetime, language: Language) -> Self:
        today = now.astimezone(desk.company.zone).date()
        return cls(desk, Access.of(desk.source, employee_id), today, language)

    @property
    def reading(self) -> Reading:
        return Reading(self.desk.calendar, self.today)

    def say(self, key: str, /, **values: object) -> str:
        return say(self.language, key, **values)

    def name(self, person: Person) -> str:
        return name_of(person, self.language)

    def no_data(self, records: str, month: Span, reach: date | None = None) -> Report:
        """With no figure in it, so that none can be worded as a zero."""
        name = f"{month.start:%Y-%m}"
        note = self.say("report.no_data", records=self.say(f"report.{records}"), month=name)
        return report(month=name, no_data=True, note=note, data_through=reach)

    def members(self, rows: list[Report]) -> Report:
        """A team's rows, of which the first matter most."""
        more = len(rows) - MEMBERS_SHOWN
        return report(members=rows[:MEMBERS_SHOWN], members_not_shown=more if more > 0 else None)


def by_person[Record: (AttendanceDay, LeaveRequest, OvertimeApproval)](
    records: Iterable[Record],
) -> dict[str, list[Record]]:
    grouped: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        grouped[record.person_id].append(record)
    return grouped

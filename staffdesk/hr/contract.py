"""Tests that any `HRSource` should pass. They only read, so a staging system will do.

class TestOurSource(SourceContract):
    person_id = "1042"  # present staff, with a manager, attendance and a payslip

    @pytest.fixture
    def source(self):
        return OurSource(...)
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from pydantic import TypeAdapter

from staffdesk.hr.leave.accounts import ALWAYS
from staffdesk.hr.records import (
    FILED_HERE,
    AttendanceDay,
    LeaveRequest,
    OvertimeApproval,
    Payslip,
    Person,
    StatedBalance,
)
from staffdesk.hr.source import HRSource

_NOBODY = "no such person/?%_'"


class SourceContract:
    """Subclass it under a name that pytest collects, with a `source` fixture and a `person_id`."""

    person_id: str

    def test_a_person_is_found_by_id_and_by_name(self, source: HRSource) -> None:
        person = self._person(source)
        assert person.id == self.person_id, "person() must keep the id as text, unchanged"
        assert person in source.people_called(person.name), "people_called() misses their name"

    def test_part_of_a_name_finds_present_staff_up_to_the_limit(self, source: HRSource) -> None:
        name = self._person(source).name
        found = _typed(source.search_people(name[1:].swapcase(), 1000), Person)
        assert self.person_id in [p.id for p in found], "search_people() must match any part"
        assert all(person.active for person in found), "search_people() returns a leaver"
        assert len(source.search_people(name[0], 1)) == 1, "search_people() ignores its limit"

    def test_a_manager_has_exactly_those_who_name_them(self, source: HRSource) -> None:
        manager_id = self._person(source).manager_id
        assert manager_id, "choose a person who has a manager"
        assert source.person(manager_id), "manager_id must be an id that person() knows"
        below = _typed(source.reports([manager_id]), Person)
        assert self.person_id in [person.id for person in below], "reports() misses them"
        assert {p.manager_id for p in below} == {manager_id}, "reports() must be direct ones"

    def test_nobody_has_no_records(self, source: HRSource) -> None:
        """A filter that an API ignores when it is empty or unknown would give everyone's."""
        assert source.person(_NOBODY) is None, "person() must return None for an unknown id"
        answers: list[object] = [
            *(source.people_called(_NOBODY), source.search_people(_NOBODY, 10)),
            *(source.attendance_span(_NOBODY), source.days_on_leave(_NOBODY)),
            *(source.balances(_NOBODY), source.payslips(_NOBODY)),
        ]
        for ids in ([], [_NOBODY]):
            answers += [source.reports(ids), source.attendance(ids, *ALWAYS)]
            answers += [
                source.overtime_approvals(ids, *ALWAYS),
                source.leave_requests(ids, *ALWAYS),
            ]
        assert not any(answers), "an unknown id, or none at all, must give no records"

    def test_records_have_the_stated_types_and_are_that_persons_own(self, source: HRSource) -> None:
        ids = [self.person_id]
        for records in (
            _typed(source.attendance(ids, *ALWAYS), AttendanceDay),
            _typed(source.days_on_leave(self.person_id), AttendanceDay),
            _typed(source.overtime_approvals(ids, *ALWAYS), OvertimeApproval),
            _typed(source.leave_requests(ids, *ALWAYS), LeaveRequest),
            _typed(source.balances(self.person_id), StatedBalance),
            _typed(source.payslips(self.person_id), Payslip),
        ):
            assert all(r.person_id == self.person_id for r in records), "someone else's record"
            assert all(r.source not in ("", FILED_HERE) for r in records), "name your own source"

    def test_attendance_has_one_row_a_day_and_agrees_with_itself(self, source: HRSource) -> None:
        rows = source.attendance([self.person_id], *ALWAYS)
        days = sorted(row.day for row in rows)
        assert len(set(days)) == len(days), "two rows for one day would be added together"
        span = (days[0], days[-1]) if days else None
        assert source.attendance_span(self.person_id) == span, "attendance_span() disagrees"
        on_leave = {row for row in rows if row.leave}
        assert set(source.days_on_leave(self.person_id)) == on_leave, "days_on_leave() disagrees"

    def test_a_range_includes_both_its_ends_and_nothing_else(self, source: HRSource) -> None:
        ids = [self.person_id]
        for row in source.attendance(ids, *ALWAYS)[:2]:
            assert list(source.attendance(ids, row.day, row.day)) == [row], "attendance() range"
        for approval in source.overtime_approvals(ids, *ALWAYS)[:2]:
            days = {a.day for a in source.overtime_approvals(ids, approval.day, approval.day)}
            assert days == {approval.day}, "overtime_approvals() range"
        for request in source.leave_requests(ids, *ALWAYS)[:5]:
            for day in (request.start, request.end):
                found = source.leave_requests(ids, day, day)
                assert request in found, "leave_requests() must give those that touch the range"
                assert all(r.start <= day <= r.end for r in found), "leave_requests() range"

    def test_a_month_has_one_payslip_dated_its_first_day(self, source: HRSource) -> None:
        months: list[date] = [payslip.month for payslip in source.payslips(self.person_id)]
        assert len(set(months)) == len(months), "two payslips for one month"
        assert all(month.day == 1 for month in months), "Payslip.month must be the first day"

    def test_several_threads_may_ask_at_once(self, source: HRSource) -> None:
        with ThreadPoolExecutor(4) as threads:
            answers = set(threads.map(source.person, [self.person_id] * 12))
        assert answers == {self._person(source)}, "the answers differ between threads"

    def _person(self, source: HRSource) -> Person:
        person = source.person(self.person_id)
        assert person is not None, "person_id must be someone whom the source knows"
        return _typed([person], Person)[0]


def _typed[Record](records: Sequence[Record], kind: type[Record]) -> Sequence[Record]:
    """Dataclasses check nothing themselves: a float for money, or text for a date, gets through."""
    adapter = TypeAdapter(kind)
    for record in records:
        assert isinstance(record, kind), f"expected {kind.__name__}"
        try:
            adapter.dump_python(record, warnings="error")
        except ValueError as fault:
            raise AssertionError(f"a field of {kind.__name__} has the wrong type") from fault
    return records

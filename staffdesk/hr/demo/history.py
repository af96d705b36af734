"""A demo employee's month. The same person and month always give the same records."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from staffdesk.hr.figures import ZERO
from staffdesk.hr.overtime import pay_due, worked
from staffdesk.hr.records import DEMO, AttendanceDay, LeaveRequest, LeaveTaken, Payslip, Person
from staffdesk.hr.workdays import Calendar, Span

_ONE = Decimal(1)
_STARTS, _ENDS, _LUNCH = 9 * 60, 18 * 60, 60
_MONTHS_WITH_A_DAY_OFF = (4, 7, 8, 11)  # fewer days than anyone is granted


@dataclass(frozen=True)
class Month:
    days: list[AttendanceDay]
    requests: list[LeaveRequest]
    payslip: Payslip


def month_of(person: Person, month: Span, calendar: Calendar) -> Month:
    chance = Random(f"{person.id} {month.start}")
    employed = Span(person.hired_on or date.min, person.left_on or date.max)
    blank = AttendanceDay(person.id, month.start, DEMO, False, ZERO, None, None, *[0] * 6)  # type: ignore[arg-type]
    blank = blank._replace(absent_days=ZERO, overtime_hours=ZERO)
    days = {
        day: _attended(blank._replace(day=day), calendar, chance)
        for day in month.days()
        if employed.holds(day)
    }
    requests = []
    workdays = [day for day, row in days.items() if row.scheduled]
    if workdays and (kind := _leave_type(person, month, chance)):
        day = chance.choice(workdays)
        days[day] = blank._replace(day=day, scheduled=True, leave=(LeaveTaken(kind, _ONE, "days"),))
        number = f"D{day:%y%m%d}{person.id}"
        requests.append(LeaveRequest(number, person.id, DEMO, kind, day, day, "approved"))
    rows = list(days.values())
    share = Decimal(len(workdays)) / max(len(calendar.workdays(month)), 1)
    return Month(rows, requests, _payslip(person, month, rows, share, calendar))


def _leave_type(person: Person, month: Span, chance: Random) -> str | None:
    settled = person.hired_on and person.hired_on.year < month.start.year
    if settled and month.start.month in _MONTHS_WITH_A_DAY_OFF:
        return "年假"
    return "病假" if chance.random() < 0.12 else None


def _attended(blank: AttendanceDay, calendar: Calendar, chance: Random) -> AttendanceDay:
    due, luck = calendar.is_workday(blank.day), chance.random()
    if not due and luck > 0.03:
        return blank
    if due and luck > 0.998:
        return blank._replace(scheduled=True, absent_days=_ONE)
    late = chance.randint(2, 35) if due and luck < 0.06 else 0
    early = chance.randint(10, 40) if 0.06 <= luck < 0.07 else 0
    forgot = 0.07 <= luck < 0.09
    extra = chance.randint(1, 3) if 0.09 <= luck < 0.22 else 0
    came = _STARTS + (late or -chance.randint(1, 25))
    went = _ENDS + (-early or extra * 60 + chance.randint(1, 25))
    return blank._replace(
        scheduled=due,
        present_days=_ONE,
        first_in=_time(came),
        last_out=None if forgot else _time(went),
        work_minutes=None if forgot else went - came - _LUNCH,
        late_count=int(late > 0),
        late_minutes=late,
        early_count=int(early > 0),
        early_minutes=early,
        missing_punches=int(forgot),
        overtime_hours=Decimal(extra if due else 8),
    )


def _time(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _payslip(
    person: Person, month: Span, days: list[AttendanceDay], share: Decimal, calendar: Calendar
) -> Payslip:
    """Plausible deductions, not any city's real ones."""
    steps = Random(person.id).randint(10, 20) + (14 if person.id.endswith("0") else 0)
    wage = Decimal(870 * steps)
    earnings = (
        ("基本工资 Base pay", round(wage * share, 2)),
        ("加班费 Overtime pay", pay_due(wage, worked(calendar, days, ()))),
        ("餐补 Meal allowance", Decimal(20 * sum(bool(day.present_days) for day in days))),
    )
    gross = sum((amount for _, amount in earnings), ZERO)
    insurance, fund = (round(wage * share * Decimal(rate), 2) for rate in ("0.105", "0.07"))
    taxable = max(gross - insurance - fund - 5000, ZERO)
    tax = round(max(taxable * 3 / 100, taxable / 10 - 210, taxable / 5 - 1410), 2)
    deductions = (
        ("社保 Social insurance", -insurance),
        ("公积金 Housing fund", -fund),
        ("个税 Income tax", -tax),
    )
    net = gross - insurance - fund - tax
    return Payslip(person.id, month.start, DEMO, gross, net, earnings + deductions, wage)

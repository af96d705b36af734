"""Whatever is requested, approved and cancelled, in whatever order, the books balance."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from staffdesk.errors import Conflict, Invalid
from staffdesk.hr.company import ANNUAL, Company
from staffdesk.hr.leave.accounts import Account
from staffdesk.hr.leave.charges import Tariff
from staffdesk.hr.leave.requests import Wish, check, requested
from staffdesk.hr.records import AttendanceDay, LeaveRequest, LeaveTaken, Person, StatedBalance
from staffdesk.hr.workdays import Calendar

KIND = ANNUAL.model_copy(update={"carry_over_days": Decimal(5), "carry_over_until": "01-15"})
COMPANY = Company(leave_types=[KIND], hours_per_day="7.5")
TARIFF = Tariff(COMPANY, Calendar(COMPANY))
TODAY, YEARS = date(2026, 12, 1), (2026, 2027)
ANN = Person("ann", career_started_on=date(2022, 1, 1))
QUICK = settings(max_examples=40)

days = st.dates(date(2026, 12, 14), date(2027, 2, 1))
halves = st.sampled_from([None, "am", "pm"])


@st.composite
def wishes(draw):
    start = draw(days)
    if draw(st.integers(0, 3)) == 0:
        hours = Decimal(draw(st.integers(1, 14))) / 4
        return Wish("年假", str(start), start_half=draw(halves), hours=hours)
    end = start + timedelta(draw(st.integers(0, 6)))
    return Wish("年假", str(start), str(end), draw(halves), draw(halves))


@st.composite
def accounts(draw):
    """Built through the same checks as real requests."""
    left = Decimal(draw(st.integers(0, 16))) / 2
    sheet = StatedBalance("ann", "年假", date(2026, 11, 30), "sheet", "days", left)
    account = Account(TARIFF, ANN, TODAY, [], stated=[sheet])
    statuses = st.sampled_from(["pending", "approved", "approved", "rejected", "cancelled"])
    for n, wish in enumerate(draw(st.lists(wishes(), min_size=3, max_size=12))):
        with suppress(Conflict, Invalid):
            request = requested(account, wish, "en")
            check(account, request, "en")
            filed = replace(request, id=str(n), status=draw(statuses))
            account = replace(account, requests=[*account.requests, filed])
    return account


def balances(account):
    return [account.ledger.balance(KIND, year) for year in YEARS]


@QUICK
@given(accounts())
def test_no_accepted_requests_overdraw_any_year(account):
    assert all(balance.closing >= 0 for balance in balances(account))


@QUICK
@given(accounts())
def test_every_hour_requested_is_charged_once_and_no_day_holds_more_than_a_day(account):
    charges = [c for r in account.requests if r.stands for c in TARIFF.charges(r)]
    this_year, next_year = balances(account)
    spent = account.stated[0].remaining * COMPANY.hours_per_day - this_year.available
    assert spent + next_year.taken + next_year.pending == sum(c.hours for c in charges)
    for day in {charge.day for charge in charges}:
        assert sum(c.hours for c in charges if c.day == day) <= COMPANY.hours_per_day


@QUICK
@given(accounts(), st.dates(TODAY, date(2027, 12, 31)))
def test_on_any_day_the_columns_add_up(account, today):
    b = balances(replace(account, today=today))[1]
    assert b.opening + b.earned - b.taken - b.expired == b.remaining
    assert b.closing == balances(account)[1].closing


@QUICK
@given(accounts())
def test_approving_changes_nothing_that_is_available(account):
    approved = [replace(r, status="approved") if r.stands else r for r in account.requests]
    after = balances(replace(account, requests=approved))
    assert [b.available for b in after] == [b.available for b in balances(account)]


@QUICK
@given(accounts(), st.randoms())
def test_seeing_the_same_leave_in_exports_in_any_order_changes_nothing(account, random):
    approved = [request for request in account.requests if request.status == "approved"]
    twins = [replace(r, id=f"x{r.id}", source="export") for r in approved if random.random() < 0.5]
    hours = {}
    for charge in TARIFF.counted_once(approved, []):
        hours[charge.day] = hours.get(charge.day, 0) + charge.hours
    pending = {charge.day for charge in account.ledger.charges if charge.pending}
    attended = [
        AttendanceDay("ann", day, "export", leave=(LeaveTaken("年休假", amount, "hours"),))
        for day, amount in hours.items()
        if day not in pending
    ]
    requests = [*account.requests, *twins]
    random.shuffle(requests)
    seen = replace(account, requests=requests, days_on_leave=attended)
    assert balances(seen) == balances(account)


@given(days, st.integers(0, 9), st.integers(0, 9))
def test_leave_cut_in_two_costs_the_same(start, first, second):
    def cost(begin, end, **halves):
        request = LeaveRequest("", "ann", "x", "年假", begin, end, "approved", **halves)
        return TARIFF.days(request)

    cut, end = start + timedelta(first), start + timedelta(first + second)
    assert cost(start, cut, end_half="am") + cost(cut, end, start_half="pm") == cost(start, end)


@given(days, st.integers(0, 9), st.integers(1, 200))
def test_a_length_that_another_system_states_is_charged_exactly(start, length, hours):
    end = start + timedelta(length)
    request = LeaveRequest("", "ann", "x", "年假", start, end, "approved")
    charges = TARIFF.charges(replace(request, amount=Decimal(hours), unit="hours"))
    assert sum(charge.hours for charge in charges) == hours

import pytest

from staffdesk.persistence.tables import hr


def payslip(office, month, net="7000.10", **lines):
    lines = [[name, str(amount)] for name, amount in ({"base": 8700} | lines).items()]
    office.add(hr.payslips, person_id="ann", month=f"{month}-01", net_pay=net, lines=lines)


def approval(office, day, hours, status="approved", **more):
    row = {"day": day, "hours": hours, "status": status} | more
    office.add(hr.overtime_approvals, id=f"{day}{status}", person_id="ann", **row)


@pytest.fixture
def paid(office):
    office.configure(wage_column="base")
    payslip(office, "2026-12")
    return office


@pytest.mark.parametrize(
    ("day", "hours", "kind", "pay"),
    [
        ("2027-01-05", 2, "workday", 150),
        ("2027-01-09", 8, "rest_day", 800),
        ("2027-01-01", 8, "holiday", 1200),
        ("2027-01-31", 2, "workday", 150),
        ("2027-02-05", 8, "holiday", 1200),
        ("2027-02-08", 8, "holiday", 1200),
        ("2027-02-09", 8, "rest_day", 800),
        ("2027-02-12", 8, "rest_day", 800),
    ],
)
def test_8700_a_month_is_50_an_hour_at_the_rate_of_the_day(paid, day, hours, kind, pay):
    approval(paid, day, hours)
    month = paid.ask("get_overtime", month=day[:7])
    assert (month["hourly_wage"], month[f"{kind}_hours"], month["pay_due"]) == (50, hours, pay)


def test_time_off_in_lieu_is_not_paid_as_well(paid):
    approval(paid, "2027-01-02", 8, paid=False)
    paid.worked("2027-01-03", overtime_hours=8, overtime_paid_hours=2)
    month = paid.ask("get_overtime")
    assert (month["overtime_hours"], month["in_lieu_hours"], month["pay_due"]) == (16, 14, 200)


def test_hours_past_36_are_flagged_and_still_paid(paid):
    for day in (9, 10, 16):
        approval(paid, f"2027-01-{day:02}", 12)
    assert "over_limit" not in paid.ask("get_overtime")
    approval(paid, "2027-01-17", 1)
    month = paid.ask("get_overtime")
    assert (month["overtime_hours"], month["over_limit"], month["pay_due"]) == (37, True, 3700)


def test_hours_credited_and_hours_approved_for_a_day_are_never_added(office):
    approval(office, "2027-01-04", 3)
    office.worked("2027-01-04", overtime_hours="2.5")
    month = office.ask("get_overtime")
    assert (month["overtime_hours"], month["approved_hours"]) == (2.5, 3)


def test_only_approved_overtime_counts(office):
    for status in ("approved", "pending", "rejected", "cancelled", "amended"):
        approval(office, "2027-01-04", 2, status)
    month = office.ask("get_overtime")
    assert (month["overtime_hours"], month["pending_hours"]) == (2, 2)


def test_pay_is_unknown_until_the_company_names_the_wage(office):
    payslip(office, "2026-12")
    approval(office, "2027-01-04", 2)
    month = office.ask("get_overtime")
    assert "pay_due" not in month
    assert "unknown" in month["note"]


def test_chinas_rates_are_not_applied_elsewhere(paid):
    paid.configure(wage_column="base", country="SG")
    approval(paid, "2027-01-04", 2)
    assert "pay_due" not in paid.ask("get_overtime")


def test_punches_alone_do_not_mean_zero_overtime(office):
    office.worked("2027-01-04", first_in="09:00", last_out="23:00")
    assert office.ask("get_overtime")["no_data"] is True


@pytest.mark.parametrize("reader", ["meg", "hal"])
def test_a_manager_or_admin_sees_the_hours_and_nothing_of_the_pay(paid, reader):
    approval(paid, "2027-01-04", 2)
    month = paid.ask("get_overtime", by=reader, employee="ann")
    assert month["overtime_hours"] == 2
    assert not {"pay_due", "hourly_wage"} & month.keys()


def test_a_teams_overtime_names_those_who_worked_some(paid):
    approval(paid, "2027-01-04", 2)
    team = paid.ask("get_overtime", by="meg", employee="team")
    assert team["members"] == [{"id": "ann", "name": "Ann", "overtime_hours": 2}]


def test_the_latest_payslip_shows_each_line_and_what_changed(office):
    payslip(office, "2026-11", "7000.10", tax=100, bonus=50)
    payslip(office, "2026-12", "7000.30", tax="100.2")
    slip = office.ask("get_payslip")
    assert (slip["month"], slip["net_pay"], slip["net_pay_change"]) == ("2026-12", 7000.3, 0.2)
    assert slip["lines"][1] == {"name": "tax", "amount": 100.2, "change": 0.2}
    assert slip["lines_gone"] == ["bonus"]


def test_a_blank_net_pay_is_unknown_and_a_missing_month_is_no_data(office):
    payslip(office, "2026-09", net=None)
    assert "net_pay" not in office.ask("get_payslip")
    missing = office.ask("get_payslip", month="上个月")
    assert (missing["no_data"], missing["latest_month"]) == (True, "2026-09")


@pytest.mark.parametrize("reader", ["bob", "meg", "hal"])
def test_nobody_reads_anothers_payslip(paid, reader):
    assert paid.ask("get_payslip", by=reader)["no_data"] is True
    assert "error" in paid.ask("get_payslip", by=reader, employee="ann")

"""The samples' right answers: counts in the report, and each person's figures through the tools."""

import random

import pytest

from staffdesk.persistence.tables import hr

DINGTALK, WECOM, ATTLOG = "dingtalk-attendance.xlsx", "wecom-daily.xlsx", "1_attlog.dat"
APPROVALS, BALANCES, PAYROLL = (
    "dingtalk-overtime-approvals.xlsx",
    "leave-balance.xlsx",
    "payroll.xlsx",
)
ROSTERS = ["roster.xlsx", "roster-with-history.xlsx", "roster-gbk.csv"]
ALL = [*ROSTERS, DINGTALK, WECOM, ATTLOG, APPROVALS, BALANCES, PAYROLL]
ORDERS = [ALL, ALL[::-1], *(random.Random(seed).sample(ALL, len(ALL)) for seed in range(2))]
TOTALLED = ("late_count", "late_minutes", "overtime_hours")


def assert_attendance(admin, people):
    for key, right in people.items():
        got = admin.september(key)
        for figure in right.keys() - {"name", "employee_no", "left", "leave"}:
            assert got.get(figure, 0) == right[figure], (key, figure)
        leave = {each.pop("type"): each for each in got.get("leave", ())}
        assert leave == {name.replace("调休假", "调休"): n for name, n in right["leave"].items()}


@pytest.mark.parametrize("name", ALL)
def test_each_sample_is_counted_right_and_adds_nothing_the_second_time(admin, expected, name):
    right, report = expected[name], admin.samples(name)
    counted = ("person_day_rows", "distinct_records", "usable_punches", "people")
    records = next(right[key] for key in counted if key in right)
    assert (report.layout, report.people) == (right["layout"], len(right["per_person"]))
    assert (report.records, report.added, report.updated) == (records, records, 0)
    again = admin.samples(name)
    assert (again.records, again.added, again.updated) == (records, 0, 0)


@pytest.mark.parametrize("name", [DINGTALK, WECOM])
def test_an_attendance_export_alone_gives_its_own_figures(admin, expected, name):
    people, report = expected[name]["per_person"], admin.samples(name)
    assert_attendance(admin, people)
    assert report.totals == {key: sum(each[key] for each in people.values()) for key in TOTALLED}
    assert not report.skipped + report.notes + report.unlinked


def test_a_clock_log_gives_shifts_and_lists_its_bad_lines(admin, expected):
    report = admin.samples(ATTLOG)
    assert [row for row, _ in report.skipped] == [21, 82, 83]
    for number, right in expected[ATTLOG]["per_person"].items():
        assert admin.september(number)["days_present"] == right["shift_days_with_a_punch"]


def test_an_approval_counts_once_and_an_amendment_takes_its_place(admin, expected):
    right = expected[APPROVALS]
    assert admin.samples(APPROVALS).totals == {"overtime_hours": right["approved_hours_all"]}
    for key, person in right["per_person"].items():
        amended = right["amendment_hours_not_included"] * (person["name"] == "欧阳岚")
        hours = admin.ask("get_overtime", key, month="2026-09").get("overtime_hours", 0)
        assert hours == person["approved_hours_starting_2026_09"] + amended


def test_a_roster_takes_its_status_from_the_sheet(admin, expected):
    admin.samples("roster.xlsx")
    people = admin.desk.source.everyone()
    assert sorted(
        (p.name, str(p.hired_on), p.left_on and str(p.left_on)) for p in people
    ) == sorted(tuple(each.values()) for each in expected["roster.xlsx"]["per_person"].values())
    assert [person.name for person in people if not person.active] == ["孟远帆"]
    assert str(admin.person("林知夏").career_started_on) == "2017-03-04"


def test_job_history_gives_the_first_day_and_the_current_department(admin, expected):
    admin.samples(name := "roster-with-history.xlsx")
    people = admin.desk.source.everyone()
    assert sorted((p.name, str(p.hired_on), p.department) for p in people) == sorted(
        tuple(each.values()) for each in expected[name]["per_person"].values()
    )


@pytest.mark.parametrize("order", ORDERS, ids=range(len(ORDERS)))
def test_all_samples_in_any_order_are_seven_people_with_the_right_figures(admin, expected, order):
    assert not admin.samples(*order).unlinked
    assert len(admin.desk.source.everyone()) == 7
    for account, right in expected["roster-gbk.csv"]["per_person"].items():
        person = admin.person(account)
        assert (person.name, person.employee_no, str(person.hired_on)) == tuple(right.values())
        assert person.id == (person.employee_no or person.id)
        assert person.active == (person.name != "孟远帆")
    assert_attendance(admin, expected[DINGTALK]["per_person"])
    for number, right in expected[BALANCES]["per_person"].items():
        left = {b["type"]: b["remaining"] for b in admin.ask("get_leave", number)["balances"]}
        assert left["年假"] == right["annual_days_left"]
        assert left.get("调休") == right["time_off_hours_left"]
    for email, right in expected[PAYROLL]["per_person"].items():
        slip = admin.ask("get_payslip", email)
        assert (slip["month"], slip["net_pay"]) == ("2026-09", right["net_pay"])
        lines = {line["name"]: line["amount"] for line in slip["lines"]}
        assert slip["gross_pay"] == right["gross"]
        assert lines["本月代扣个人所得税"] == right["tax_this_month"]
        assert lines["代扣社保(个人)"] == right["social_insurance"]
        assert lines["代扣公积金(个人)"] == right["housing_fund"]


def test_no_id_card_bank_or_private_phone_number_reaches_the_database(admin, settings):
    if settings.database_url:
        pytest.skip("it reads the bytes of a SQLite file")
    admin.samples(*ALL)
    stored = b"".join(file.read_bytes() for file in settings.home.glob("staffdesk.db*"))
    assert "林知夏".encode() in stored
    for secret in ("9900001990", "0000000000000000012", "10000000001", "工资卡号"):
        assert secret.encode() not in stored


def test_a_dry_run_reports_the_same_and_changes_nothing(admin):
    admin.samples(WECOM)
    before = [admin.rows(table) for table in (hr.people, hr.person_keys, hr.attendance)]
    rehearsed = admin.samples(DINGTALK, dry_run=True)
    assert [admin.rows(table) for table in (hr.people, hr.person_keys, hr.attendance)] == before
    assert rehearsed == admin.samples(DINGTALK)


def test_freshness_says_how_far_each_kind_reaches(admin):
    admin.samples(DINGTALK, PAYROLL)
    found = {each.kind: (str(each.reaches), each.file) for each in admin.importer.freshness()}
    assert found["attendance"] == ("2026-09-30", DINGTALK)
    assert found["pay"] == ("2026-09-01", PAYROLL)
    assert found["balances"] == ("None", None)

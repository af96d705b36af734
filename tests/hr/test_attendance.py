from datetime import datetime, time

from staffdesk.hr.shifts import days_from_punches
from staffdesk.persistence.tables import hr

ORDINARY = {"scheduled": True, "present_days": 1, "late_count": 0, "absent_days": 0}


def punch(office, *moments):
    punches = map(datetime.fromisoformat, moments)
    for day in days_from_punches("ann", punches, "clock", (time(9), time(18))):
        office.add(hr.attendance, **day._asdict() | {"leave": None})


def test_a_month_gives_the_sources_own_figures_and_each_exception(office):
    office.worked("2027-01-04", **ORDINARY | {"late_count": 1}, late_minutes=12, first_in="09:12")
    office.worked("2027-01-05", **ORDINARY, early_count=1, early_minutes=40, missing_punches=1)
    office.worked("2027-01-06", **ORDINARY | {"present_days": 0, "absent_days": 1})
    month = office.ask("get_attendance")
    assert (month["days_due"], month["days_present"], month["late_minutes"]) == (3, 2, 12)
    assert [(e["date"][-2:], e["kind"]) for e in month["exceptions"]] == [
        *(("04", "late"), ("05", "early"), ("05", "missing_punch"), ("06", "absent"))
    ]
    assert month["calendar"] == {"present": [4, 5], "holiday": [1]}
    assert (month["source"], month["data_through"]) == ("export", "2027-01-06")


def test_a_month_with_no_data_has_no_figures(office):
    office.worked("2026-09-01", **ORDINARY)
    month = office.ask("get_attendance", month="2026-10")
    assert (month["no_data"], month["data_through"]) == (True, "2026-09-01")
    assert not [value for value in month.values() if type(value) is int]


def test_until_this_months_export_arrives_the_latest_month_is_shown(office):
    office.worked("2026-09-01", **ORDINARY)
    month = office.ask("get_attendance")
    assert (month["month"], month["days_present"]) == ("2026-09", 1)
    assert "2027-01" in month["note"]


def test_a_workday_that_no_source_mentions_is_not_an_absence(office):
    punch(office, "2027-01-04 08:55", "2027-01-04 18:05", "2027-01-06 08:55", "2027-01-06 18:05")
    month = office.ask("get_attendance")
    assert (month["days_due"], month["days_present"], month["days_without_record"]) == (3, 2, 1)
    assert "absent_days" not in month


def test_in_at_ten_and_out_at_six_is_one_shift_on_the_day_that_it_began(office):
    punch(office, "2027-01-04 22:00", "2027-01-05 06:00")
    month = office.ask("get_attendance")
    assert (month["calendar"]["present"], month["missing_punches"]) == ([4], 0)


def test_in_but_never_out_is_a_missing_punch_and_neither_absence_nor_overtime(office):
    punch(office, "2027-01-04 08:55")
    month = office.ask("get_attendance")
    assert (month["days_present"], month["missing_punches"]) == (1, 1)
    assert not {"absent_days", "overtime_hours"} & month.keys()


def test_half_a_days_leave_and_half_a_day_worked_is_not_late(office):
    punch(office, "2027-01-04 13:00", "2027-01-04 18:05")
    assert office.ask("get_attendance")["late_count"] == 1
    office.take("2027-01-04", start_half="am")
    month = office.ask("get_attendance")
    assert (month["days_present"], month["late_count"]) == (0.5, 0)
    assert month["leave"] == [{"type": "annual leave", "amount": 0.5, "unit": "days"}]


def test_an_afternoon_off_does_not_excuse_a_late_morning(office):
    punch(office, "2027-01-04 09:30", "2027-01-04 12:00")
    office.take("2027-01-04", start_half="pm")
    month = office.ask("get_attendance")
    assert (month["late_minutes"], month["early_count"]) == (30, 0)


def test_leave_approved_here_is_no_absence_though_the_export_says_so(office):
    office.worked("2027-01-04", **ORDINARY | {"present_days": 0, "absent_days": 1})
    request = office.file("2027-01-04")
    assert office.ask("get_attendance")["absent_days"] == 1
    office.desk.leave.decide("meg", request, "approve", None, office.now)
    assert office.ask("get_attendance")["absent_days"] == 0


def test_a_source_that_has_weighed_the_leave_keeps_its_own_figures(office):
    office.take("2027-01-04", leave_type="事假", hours=4)
    office.worked("2027-01-04", **ORDINARY, leave=[["事假", "4", "hours"]])
    month = office.ask("get_attendance", language="zh")
    assert month["days_present"] == 1
    assert month["leave"] == [{"type": "事假", "amount": 4, "unit": "hours"}]


def test_last_month_is_counted_from_today_in_the_companys_time_zone(office):
    office.now = datetime.fromisoformat("2026-12-31T16:30+00:00")  # 1 January in Shanghai
    assert office.ask("get_attendance", month="last month")["month"] == "2026-12"
    office.configure(time_zone="Europe/London")
    assert office.ask("get_attendance", month="last month")["month"] == "2026-11"


def test_a_team_is_totalled_and_those_without_data_are_named(office):
    office.worked("2027-01-04", "bob", **ORDINARY | {"late_count": 1}, late_minutes=7)
    office.worked("2027-01-04", "ann", **ORDINARY)
    team = office.ask("get_attendance", by="ceo", employee="团队")
    assert (team["team_size"], team["late_minutes"]) == (3, 7)
    assert [(m["id"], m.get("no_data")) for m in team["members"]] == [
        *(("bob", None), ("ann", None), ("meg", True))
    ]


def test_a_large_team_is_totalled_whole_but_listed_in_part(office):
    for n in range(60):
        office.hire(f"p{n}", manager_id="ann")
        office.worked("2027-01-04", f"p{n}", **ORDINARY | {"late_count": 1})
    team = office.ask("get_attendance", employee="team")
    assert (team["late_count"], len(team["members"]), team["members_not_shown"]) == (60, 50, 10)

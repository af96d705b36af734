from datetime import date

from staffdesk.hr.company import Company
from staffdesk.hr.workdays import Calendar, Span


def test_2027_has_248_workdays_with_five_make_up_days(office):
    year = office.ask("get_calendar", start="2027-01-01", end="2027-12-31")
    assert year["working_days"] == 248
    assert [day[5:] for day in year["make_up_workdays"]] == [
        *("01-31", "02-14", "05-08", "09-26", "10-09")
    ]
    assert len(year["holidays"]) == 7
    assert "provisional" not in year


def test_only_the_statutory_days_of_a_break_are_holidays():
    festival = Span(date(2027, 2, 5), date(2027, 2, 12)).days()
    assert list(map(Calendar(Company()).kind, festival)) == ["holiday"] * 4 + ["rest_day"] * 4


def test_a_year_with_no_published_arrangement_is_provisional(office):
    result = office.ask("get_calendar", start="2035")
    assert result["provisional"] is True
    assert "2035" in result["note"]


def test_the_company_can_override_any_day(office):
    overrides = {
        "workdays": ["2027-03-06"],
        "rest_days": ["2027-03-01"],
        "holidays": ["2027-03-03"],
    }
    office.configure(calendar=overrides)
    week = office.ask("get_calendar", start="2027-03-01", end="2027-03-07")
    assert (week["working_days"], week["make_up_workdays"]) == (4, ["2027-03-06"])
    assert week["holidays"][0]["name"] == "Company holiday"


def test_a_year_whose_make_up_days_the_company_has_entered_is_not_provisional(office):
    office.configure(calendar={"workdays": ["2035-02-04"]})
    assert "provisional" not in office.ask("get_calendar", start="2035")


def test_another_country_has_its_own_holidays_and_weekend(office):
    office.configure(country="DE-BY", weekend=["sun"])
    week = office.ask("get_calendar", start="this week")
    assert (week["working_days"], week["holidays"][0]["name"]) == (5, "Epiphany")


def test_a_range_without_holidays_names_the_next_one(office):
    holiday = office.ask("get_calendar", start="下周", language="zh")["next_holiday"]
    assert (holiday["start"], holiday["length_days"]) == ("2027-02-05", 9)
    assert "春节" in holiday["name"]


def test_a_backward_or_endless_range_is_refused(office):
    backward = office.ask("get_calendar", start="2027-02-01", end="2027-01-01")
    endless = office.ask("get_calendar", start="2000-01-01", end="2099-01-01")
    assert backward["error"]["code"] == "ends_before_start"
    assert endless["error"]["code"] == "range_too_long"

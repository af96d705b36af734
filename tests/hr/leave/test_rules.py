from datetime import date
from decimal import Decimal

import pytest

from staffdesk.hr.company import ANNUAL
from staffdesk.hr.leave.entitlement import joiners_share, statutory_days

CARRYING = [ANNUAL.model_dump() | {"carry_over_days": 5, "carry_over_until": "03-31"}]


@pytest.mark.parametrize(
    ("began", "days"),
    [
        *(("2026-07-02", 0), ("2026-07-01", 5), ("2017-07-02", 5)),
        *(("2017-07-01", 10), ("2007-07-02", 10), ("2007-07-01", 15)),
    ],
)
def test_statutory_leave_follows_total_working_years(began, days):
    assert statutory_days(date.fromisoformat(began), date(2027, 7, 1)) == days


@pytest.mark.parametrize(
    ("tier", "joined", "days"),
    [(5, "07-01", 2), (5, "10-20", 1), (5, "10-21", 0), (10, "03-01", 8), (15, "01-01", 15)],
)
def test_a_joiners_first_year_is_prorated_and_rounded_down(tier, joined, days):
    assert joiners_share(Decimal(tier), date.fromisoformat(f"2027-{joined}")) == days


def test_a_joiner_has_nothing_before_a_share_at_first_and_all_of_it_later(office):
    office.hire("joy", hired_on="2026-03-01")
    assert [office.balance(year, by="joy")["earned"] for year in (2025, 2026, 2027)] == [0, 8, 10]


def test_the_companys_sheet_wins_over_a_computed_balance(office):
    office.sheet("2027-01-04", 17, earned=18, taken=1)
    office.exported_leave("2027-01-04", "2027-01-05")
    balance = office.balance()
    assert (balance["remaining"], balance["taken"], balance["stated_on"]) == (16, 2, "2027-01-04")


def test_with_no_balance_and_no_career_start_nothing_is_guessed(office):
    office.hire("new", career_started_on=None)
    result = office.ask("get_leave", by="new")
    assert "balances" not in result
    assert "unknown" in result["note"]
    draft = office.draft("2027-01-11", by="new")
    assert "balance_after" not in draft
    assert "not been checked" in draft["note"]


def test_last_years_sheet_is_mentioned_but_is_not_this_years_balance(office):
    office.sheet("2026-09-30", 6)
    assert (office.balance(2026)["remaining"], office.balance()["remaining"]) == (6, 10)
    assert "6 days on 2026-09-30" in office.ask("get_leave")["note"]


def test_personal_leave_needs_no_balance(office):
    assert office.draft("2027-03-01", "2027-03-31", "事假")["days"] == 23


@pytest.mark.parametrize(
    ("start", "end", "more", "days"),
    [
        ("2027-01-08", "2027-01-11", {}, 2),
        ("2027-01-08", "2027-01-09", {"end_half": "am"}, 1),
        ("2027-01-09", "2027-01-11", {"start_half": "pm"}, 1),
        ("2027-01-11", "2027-01-15", {"end_half": "am"}, 4.5),
        ("2027-01-11", "2027-01-12", {"start_half": "pm", "end_half": "am"}, 1),
        ("2027-01-29", "2027-02-01", {}, 3),
        ("2026-09-28", "2026-10-09", {"leave_type": "事假"}, 5),
        ("2026-12-28", "2027-01-08", {}, 9),
        ("2027-01-11", None, {"hours": 1.5}, 0.1875),
        ("2027-01-11", "2027-01-12", {"hours": 16}, 2),
        ("2027-01-11", None, {"start_half": "am", "end_half": "pm"}, 1),
        ("2027-01-11", None, {"start_half": "am"}, 0.5),
        ("明天下午", None, {}, 0.5),
        ("下周", None, {}, 5),
    ],
)
def test_leave_costs_its_working_days(office, start, end, more, days):
    assert office.draft(start, end, **more)["days"] == days


def test_ten_weekdays_that_include_two_public_holidays_take_eight_days(office):
    office.configure(country="DE")  # Good Friday and Easter Monday
    assert office.draft("2027-03-22", "2027-04-02")["days"] == 8


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"start": "2027-01-09", "end": "2027-01-10"}, "no_working_days"),
        ({"start": "2027-01-09", "hours": 2}, "no_working_days"),
        ({"start": "2027-01-12", "end": "2027-01-11"}, "ends_before_start"),
        ({"start": "明天", "start_half": "pm", "end_half": "am"}, "ends_before_start"),
        ({"start": "明天", "hours": 9}, "bad_hours"),
        ({"start": "明天", "hours": 0}, "bad_hours"),
        ({"start": "明天", "hours": "NaN"}, "bad_arguments"),
        ({"start": "明天", "end": "后天", "hours": 2}, "bad_hours"),
        ({"start": "2023-01-11"}, "leave_out_of_range"),
        ({"start": "明天", "end": "2099-01-01"}, "leave_out_of_range"),
        ({"start": "明天", "leave_type": "sabbatical"}, "unknown_leave_type"),
        ({"start": "明天", "reason": "x" * 1001}, "remark_too_long"),
        ({"start": "2027-01-11T14:00", "end": "2027-01-11T16:00"}, "time_of_day"),
        ({"start": "some day"}, "bad_date"),
        ({"start": None}, "no_start"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused_with_its_cause(office, arguments, code):
    assert office.draft(**arguments)["code"] == code


def test_leave_after_ones_last_day_is_refused(office):
    office.hire("lee", left_on="2027-01-08")
    assert office.draft("2027-01-08", "2027-01-11", by="lee")["code"] == "outside_employment"


@pytest.mark.parametrize("how", ["file", "take"])
def test_an_overlap_is_refused_and_names_the_other_request(office, how):
    other = getattr(office, how)("2027-01-11", "2027-01-13")
    refusal = office.draft("2027-01-13", "2027-01-14", "sick")
    assert refusal["code"] == "overlap"
    assert other in refusal["message"]


def test_a_day_that_attendance_shows_as_leave_is_not_requested_again(office):
    office.worked("2027-01-04", leave=[["病假", "8", "hours"]])
    assert office.draft("2027-01-04")["code"] == "leave_on_record"


def test_a_morning_off_and_then_that_afternoon_are_both_accepted(office):
    office.file("2027-01-11", start_half="am", end_half="am")
    office.file("2027-01-11", start_half="pm", end_half="pm")
    assert office.balance()["pending"] == 1


def test_pending_days_count_against_the_balance(office):
    office.sheet("2027-01-01", 5)
    office.file("2027-01-11", "2027-01-13")
    refusal = office.draft("2027-01-18", "2027-01-20")
    assert "3 days requested, 2 available after 3 pending" in refusal["message"]
    assert office.draft("2027-01-18", "2027-01-19")["balance_after"] == 0


def test_a_debt_is_carried_over(office):
    office.sheet("2026-12-31", -2)
    office.take("2027-01-11", "2027-01-20")
    balance = office.balance()
    assert [balance[key] for key in ("opening", "earned", "taken", "remaining")] == [-2, 10, 8, 0]


def test_taking_more_than_a_computed_grant_invents_no_debt(office):
    office.exported_leave("2026-03-02", "2026-03-17")
    assert office.balance()["opening"] == 0


@pytest.mark.parametrize("stated", [True, False])
def test_carried_days_are_used_first_and_the_rest_expire(office, stated):
    office.configure(leave_types=CARRYING)
    if stated:
        office.sheet("2027-01-01", 15, opening=5, earned=10, taken=0)
    else:
        office.sheet("2026-12-31", 7)
    office.take("2027-03-01", "2027-03-02")
    office.travel_to("2027-03-31")
    assert (office.balance()["remaining"], office.balance()["expiring"]) == (13, 3)
    office.travel_to("2027-04-01")
    assert (office.balance()["remaining"], office.balance()["expired"]) == (10, 3)


def test_days_that_will_have_expired_do_not_pay_for_later_leave(office):
    office.configure(leave_types=CARRYING)
    office.sheet("2026-12-31", 5)
    assert "5 of those expire on 2027-03-31" in office.draft("2027-07-01", "2027-07-15")["message"]
    assert office.draft("2027-03-01", "2027-03-19")["balance_after"] == 0


def test_nothing_is_carried_from_a_year_before_the_records_begin(office):
    office.configure(leave_types=CARRYING)
    assert office.balance()["opening"] == 0


def test_across_new_year_each_day_is_charged_to_its_own_year(office):
    office.travel_to("2026-12-21")
    draft = office.draft("2026-12-30", "2027-01-06")
    assert "for 2026: 8 days" in draft["summary"]
    assert "for 2027: 7 days" in draft["summary"]
    office.take("2026-12-30", "2027-01-06")
    assert (office.balance(2026)["taken"], office.balance(2027)["taken"]) == (2, 3)


def test_days_promised_to_next_year_cannot_be_spent_in_this_one(office):
    office.configure(leave_types=CARRYING)
    office.travel_to("2026-12-01")
    office.sheet("2026-11-30", 5)
    office.take("2027-03-01", "2027-03-19")
    assert office.draft("2026-12-02")["code"] == "not_enough_leave"


def test_time_off_in_lieu_runs_on_in_hours_across_years(office):
    office.sheet("2026-09-30", 12, "调休", "hours")
    office.take("2027-01-11", leave_type="调休假")
    assert office.balance(kind="time off in lieu")["remaining"] == 4
    assert office.draft("2027-01-12", leave_type="TOIL")["code"] == "not_enough_leave"


def test_leave_in_a_year_with_no_published_calendar_is_marked_provisional(office):
    office.travel_to("2035-01-08")
    assert "provisional" in office.draft("2035-03-01")["note"]


class TestCountedOnce:
    def test_filed_here_and_then_seen_in_both_kinds_of_export(self, office):
        office.take("2027-01-04", "2027-01-05")
        office.exported_leave("2027-01-04", "2027-01-05", "年休假", amount=2)
        office.worked("2027-01-04", leave=[["年假", "1", "days"]])
        assert office.balance()["taken"] == 2
        assert len(office.ask("get_leave")["requests"]) == 1

    def test_still_pending_here_but_taken_according_to_attendance(self, office):
        office.file("2027-01-04")
        office.worked("2027-01-04", leave=[["年假", "8", "hours"]])
        assert (office.balance()["taken"], office.balance()["pending"]) == (1, 0)

    def test_recorded_as_another_type(self, office):
        office.take("2027-01-04")
        office.worked("2027-01-04", leave=[["病假", "1", "days"]])
        assert office.balance()["taken"] == 0

    def test_but_a_morning_there_and_an_afternoon_here_are_two_absences(self, office):
        office.exported_leave("2027-01-04", "2027-01-04", end_half="am")
        office.worked("2027-01-04", leave=[["年假", "0.5", "days"]])
        office.take("2027-01-04", start_half="pm")
        assert office.balance()["taken"] == 1

    def test_filed_here_and_then_included_in_a_later_sheet(self, office):
        office.take("2027-01-11")
        office.travel_to("2027-02-01")
        office.sheet("2027-01-31", 9)
        assert office.balance()["remaining"] == 9

    def test_but_a_sheet_cannot_include_what_was_approved_after_it(self, office):
        office.sheet("2027-01-05", 9)
        office.take("2027-01-04")
        assert office.balance()["remaining"] == 8

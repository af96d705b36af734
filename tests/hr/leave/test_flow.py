import json
import subprocess
import sys
from datetime import timedelta
from io import BytesIO

import pytest
from openpyxl import load_workbook

from staffdesk.errors import Conflict, Forbidden, Invalid, NotFound
from staffdesk.hr.leave import store
from staffdesk.hr.leave.export import export_requests
from staffdesk.hr.roles import name_manager


def standing(office):
    balance = office.balance()
    return balance["remaining"], balance["pending"]


def trail(office):
    with office.database.reading() as connection:
        return [(event.status, event.actor_id) for event in store.events(connection)]


def inbox(office, approver):
    return [record["id"] for record in office.desk.leave.inbox(approver, office.now)]


def cancel(office, request_id, by="ann"):
    result = office.ask("request_leave", by=by, cancel=request_id)
    if "error" in result:
        return result["error"]["code"]
    return office.desk.leave.confirm(by, result["action"]["id"], office.now)["request_status"]


def test_the_balance_and_the_audit_trail_follow_each_step(office):
    leave, now = office.desk.leave, office.now
    draft = office.draft("下周三", "周五", "年假", language="zh")
    assert draft["summary"] == (
        "申请年假：2027-01-13（周三）至 2027-01-15（周五），共 3 天。之后剩余 7 天。"
    )
    assert (standing(office), inbox(office, "meg")) == ((10, 0), [])

    request = leave.confirm("ann", draft["id"], now)["request_id"]
    assert (standing(office), inbox(office, "meg")) == ((10, 3), [request])

    leave.decide("meg", request, "approve", "Enjoy", now)
    assert (standing(office), inbox(office, "meg")) == ((7, 0), [])
    state = leave.action("ann", draft["id"], now)
    assert (state["status"], state["request_status"]) == ("confirmed", "approved")

    assert cancel(office, request.lower()) == "cancelled"
    assert standing(office) == (10, 0)
    assert trail(office) == [("pending", "ann"), ("approved", "meg"), ("cancelled", "ann")]


def test_a_rejection_frees_the_days_and_carries_its_comment(office):
    office.desk.leave.decide("meg", office.file("2027-01-11"), "reject", "Release day", office.now)
    assert office.ask("get_leave")["requests"][0]["comment"] == "Release day"
    assert office.draft("2027-01-11")["balance_after"] == 9


def test_repeating_a_step_changes_nothing_and_reversing_it_is_refused(office):
    leave, now = office.desk.leave, office.now
    kept, dropped = office.draft("2027-01-11")["id"], office.draft("2027-01-12")["id"]
    filed = leave.confirm("ann", kept, now)
    assert leave.confirm("ann", kept, now + timedelta(days=9)) == filed
    assert leave.cancel("ann", dropped, now) == leave.cancel("ann", dropped, now)
    decided = leave.decide("meg", filed["request_id"], "approve", "Yes", now)
    assert leave.decide("meg", filed["request_id"], "approve", "Again", now) == decided
    with pytest.raises(Conflict, match="already confirmed"):
        leave.cancel("ann", kept, now)
    with pytest.raises(Conflict, match="was cancelled"):
        leave.confirm("ann", dropped, now)
    with pytest.raises(Conflict, match="already been approved"):
        leave.decide("meg", filed["request_id"], "reject", None, now)
    assert trail(office) == [("pending", "ann"), ("approved", "meg")]


CONFIRM = """
import sys
from datetime import datetime
from staffdesk.errors import Conflict
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.persistence.database import Database

url, now, *drafts = sys.argv[1:]
desk = Desk(Database(url), Company())
print(flush=True)
input()
for draft in drafts:
    try:
        print(desk.leave.confirm("ann", draft, datetime.fromisoformat(now))["request_id"])
    except Conflict as refusal:
        print(refusal.code)
"""


def test_two_processes_file_a_draft_once_and_never_overdraw_together(office):
    shared = office.draft("2027-01-11")["id"]
    rivals = [office.draft(f"2027-03-{d:02}", f"2027-03-{d + 4:02}")["id"] for d in (1, 8)]
    url = office.database.engine.url.render_as_string(hide_password=False)
    command = [sys.executable, "-c", CONFIRM, url, office.now.isoformat(), shared]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([*command, rival], **pipes) for rival in rivals]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    one, other = (process.communicate()[0].split() for process in processes)
    assert one[0] == other[0]
    assert [one[1], other[1]].count("not_enough_leave") == 1
    assert standing(office) == (10, 6)


def test_the_balance_is_checked_again_on_confirmation(office):
    draft = office.draft("2027-01-11", "2027-01-13")
    office.sheet("2027-01-05", 2)
    with pytest.raises(Conflict, match="Not enough annual leave"):
        office.desk.leave.confirm("ann", draft["id"], office.now)
    assert trail(office) == []


def test_an_expired_draft_is_not_filed(office):
    draft, later = office.draft("2027-01-11"), office.now + timedelta(hours=24)
    with pytest.raises(Conflict, match="expired"):
        office.desk.leave.confirm("ann", draft["id"], later)
    assert office.desk.leave.action("ann", draft["id"], later)["status"] == "expired"


def test_what_is_filed_is_what_was_shown(office):
    draft = office.draft("tomorrow", hours=1.5, reason="Dentist")
    office.desk.leave.confirm("ann", draft["id"], office.now + timedelta(hours=20))
    filed = office.ask("get_leave")["requests"][0]
    assert (filed["start"], filed["hours"], filed["reason"]) == ("2027-01-07", 1.5, "Dentist")


def test_a_draft_that_would_now_cost_more_days_is_not_filed(office):
    draft = office.draft("2027-01-08", "2027-01-11")
    office.configure(calendar={"workdays": ["2027-01-09"]})
    with pytest.raises(Conflict, match="have changed"):
        office.desk.leave.confirm("ann", draft["id"], office.now)


@pytest.mark.parametrize("other", ["bob", "meg", "hal"])
def test_someone_elses_draft_or_request_does_not_exist(office, other):
    leave, draft = office.desk.leave, office.draft("2027-01-12")
    for step in (leave.confirm, leave.cancel, leave.action):
        with pytest.raises(NotFound):
            step(other, draft["id"], office.now)
    assert cancel(office, office.file("2027-01-11"), by=other) == "unknown_request"
    assert leave.action("ann", draft["id"], office.now)["status"] == "open"


@pytest.mark.parametrize("other", ["bob", "ceo", "hal"])
def test_only_ones_own_manager_decides(office, other):
    request = office.file("2027-01-11")
    assert inbox(office, other) == []
    with pytest.raises(NotFound):
        office.desk.leave.decide(other, request, "approve", None, office.now)


def test_an_admin_decides_where_there_is_no_manager_or_they_have_left(office):
    office.hire("lee", has_left=True)
    office.hire("orphan", manager_id="lee")
    requests = {office.file("2027-01-11", by=who) for who in ("ceo", "orphan")}
    assert set(inbox(office, "hal")) == requests
    for request in requests:
        assert office.desk.leave.decide("hal", request, "approve", None, office.now)


def test_nobody_approves_their_own(office):
    office.hire("solo", manager_id="solo", is_admin=True)
    for who, other in ("hal", "solo"), ("solo", "hal"):
        request = office.file("2027-01-11", by=who)
        assert request not in inbox(office, who)
        assert request in inbox(office, other)
        with pytest.raises(Forbidden):
            office.desk.leave.decide(who, request, "approve", None, office.now)


def test_a_pending_request_follows_its_owner_to_a_new_manager(office):
    request = office.file("2027-01-11")
    name_manager(office.desk, ["ann"], "bob")
    assert (inbox(office, "meg"), inbox(office, "bob")) == ([], [request])


def test_the_inbox_shows_the_balance_and_who_else_is_off(office):
    office.take("2027-01-12", "2027-01-14", by="bob")
    office.file("2027-01-11", "2027-01-12", reason="Moving house")
    [record] = json.loads(json.dumps(office.desk.leave.inbox("meg", office.now)))
    assert (record["employee"]["name"], record["days"]) == ("Ann", 2)
    assert (record["reason"], record["balance"]["available"]) == ("Moving house", 8)
    assert record["also_off"] == [
        {"name": "Bob", "start": "2027-01-12", "end": "2027-01-14", "status": "approved"}
    ]


def test_a_cancelled_request_cannot_be_approved(office):
    request = office.file("2027-01-11")
    cancel(office, request)
    with pytest.raises(Conflict, match="cancelled"):
        office.desk.leave.decide("meg", request, "approve", None, office.now)
    with pytest.raises(Invalid):
        office.desk.leave.decide("meg", request, "maybe", None, office.now)


def test_leave_that_has_begun_is_given_back_by_an_admin_alone(office):
    request = office.take("2027-01-11")
    office.travel_to("2027-01-11")
    assert cancel(office, request) == "leave_begun"
    with pytest.raises(Forbidden):
        office.desk.leave.revoke("meg", request, None, office.now)
    office.desk.leave.revoke("hal", request, "She came to work", office.now)
    assert (standing(office), trail(office)[-1]) == ((10, 0), ("cancelled", "hal"))


def test_another_systems_request_is_neither_decided_nor_cancelled_here(office):
    office.exported_leave("2027-01-11", "2027-01-11", status="pending")
    assert inbox(office, "meg") == []
    assert cancel(office, "X2027-01-11") == "filed_elsewhere"


@pytest.mark.parametrize("text", ['=HYPERLINK("x")', "+1", "@SUM(A1)", "#N/A", "007"])
def test_the_export_keeps_what_people_typed_as_text(office, text):
    request = office.file("2027-01-11", end_half="am", reason=text + "\x07")
    office.desk.leave.decide("meg", request, "approve", text, office.now)
    book = load_workbook(BytesIO(export_requests(office.desk).xlsx))
    row = {head.value: cell for head, cell in zip(*book["Requests"].rows, strict=True)}
    assert (row["Days"].value, row["Decided by"].value) == (0.5, "Meg")
    assert str(row["Filed at"].value) == "2027-01-06 10:00:00"
    for cell in (row["Reason"], row["Comment"], book["Audit trail"]["F3"]):
        assert (cell.value, cell.data_type, cell.quotePrefix) == (text, "s", True)

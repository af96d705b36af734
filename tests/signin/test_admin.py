import csv
from datetime import datetime, timedelta
from decimal import Decimal
from io import BytesIO
from zoneinfo import ZoneInfo

from openpyxl import load_workbook

from staffdesk.hr.records import Person
from staffdesk.persistence import spending, usage
from staffdesk.persistence.tables import chat
from staffdesk.signin import invitations
from tests.deployment import refusal

ROSTER = "工号,姓名,入职日期,邮箱"


def upload(admin, *lines, name="file.csv", **options):
    query = {"name": name, **options}
    return admin.post("/admin/imports", params=query, content="\n".join(lines).encode())


def people(admin, **query):
    return admin.get("/admin/people", params=query).json()


def test_a_dry_run_reports_what_an_import_then_does(admin):
    lines = ("工号,姓名,日期,迟到次数", "A1,试甲,2026-09-01,1", "A1,试甲,someday,1")
    rehearsed = upload(admin, *lines, dryRun=True).json()
    assert (rehearsed["added"], rehearsed["totals"]["lateCount"]) == (1, 1)
    assert [each["row"] for each in rehearsed["skipped"]] == [3]
    assert people(admin, q="试甲")["total"] == 0
    assert upload(admin, *lines).json() == rehearsed | {"dryRun": False}
    assert people(admin, q="试甲")["total"] == 1
    freshness = {each["kind"]: each for each in admin.get("/admin/overview").json()["freshness"]}
    assert freshness["attendance"]["file"] == "file.csv"


def test_an_upload_may_be_larger_than_a_message_but_not_than_the_stated_limit(admin):
    limit = admin.get("/admin/overview").json()["maxUploadBytes"]
    assert upload(admin, "\0" * 3_000_000).status_code == 422
    chunks = (bytes(2**20) for _ in range(limit // 2**20 + 1))
    too_large = admin.post("/admin/imports?name=large.csv", content=chunks)
    assert refusal(too_large) == (413, "body_too_large")


def test_a_policy_is_added_listed_and_removed(admin):
    def names():
        return {each["name"] for each in admin.get("/admin/policies").json()["records"]}

    before = names()
    upload(admin, "# 差旅", "出差住宿每晚不超过五百元。", name="差旅 2026.md").raise_for_status()
    (added,) = names() - before
    assert admin.delete("/admin/policies", params={"name": added}).status_code == 204
    assert names() == before


def test_only_records_in_doubt_can_be_linked(admin):
    upload(admin, ROSTER, "B1,试乙,2020-01-01,", "B2,试乙,2021-01-01,")
    assert upload(admin, "邮箱,姓名,月份,实发工资", "b@example.com,试乙,2026-09,80").json()[
        "unlinked"
    ]
    (waiting,) = admin.get("/admin/unlinked").json()["records"]
    assert {each["id"] for each in waiting["candidates"]} == {"B1", "B2"}
    settled = admin.post("/admin/links", json={"record": "B1", "person": "E100"})
    assert refusal(settled) == (409, "not_waiting")
    linked = admin.post("/admin/links", json={"record": waiting["person"]["id"], "person": "B2"})
    assert (linked.json()["id"], admin.get("/admin/unlinked").json()["records"]) == ("B2", [])


def test_an_admin_cannot_merge_a_record_they_control_into_someones_account(company, admin):
    upload(admin, ROSTER, "C1,试丙,2020-01-01,", "C2,试丙,2021-01-01,")
    upload(admin, "邮箱,姓名,月份,实发工资", "c@example.com,试丙,2026-09,80")
    for who in ("C1", "c@example.com"):
        company.token(who)
    by_hand = admin.post("/admin/links", json={"record": "c@example.com", "person": "C1"})
    by_file = upload(admin, ROSTER, "C1,试丙,2020-01-01,c@example.com")
    assert refusal(by_hand) == refusal(by_file) == (409, "both_signed_in")
    admin.post("/admin/links", json={"record": "c@example.com", "person": "c@example.com"})


def test_people_are_searched_and_paged(admin):
    first = people(admin, q="ENGINEERING", size=6)
    rest = people(admin, q="engineering", size=6, cursor=first["nextCursor"])
    ids = [each["id"] for each in first["records"] + rest["records"]]
    assert (ids, first["total"], rest["hasMore"]) == ([f"E{n:03}" for n in range(1, 11)], 10, False)
    assert [people(admin, q="E029", leavers=shown)["total"] for shown in (False, True)] == [0, 1]


def test_an_appointment_takes_effect_at_once(company, plain, admin):
    def appoint(who, **change):
        return admin.patch(f"/admin/people/{who}", json=change)

    theirs = company.client(plain, "E061")
    assert appoint("E061", isAdmin=True).json()["managerId"] == "E100"
    assert theirs.get("/admin/people").is_success
    appoint("E061", isAdmin=False)
    assert refusal(theirs.get("/admin/people")) == (403, "admin_only")
    assert appoint("E062", managerId="E061").json()["managerId"] == "E061"
    assert refusal(appoint("E061", managerId="E062")) == (409, "manager_cycle")
    assert appoint("E062", managerId=None).json()["managerName"] is None
    assert refusal(appoint("E100", isAdmin=False)) == (409, "own_admin_role")


def test_everyone_without_a_way_in_is_invited_once(admin, member):
    waiting = {p["id"] for p in people(admin, size=500)["records"] if p["access"] == "none"}
    made = admin.post("/admin/invitations", json={}).json()
    assert {each["id"] for each in made["records"]} == waiting
    assert member not in waiting
    assert len(made["csv"].splitlines()) == len(waiting) + 1 > 5
    assert admin.post("/admin/invitations", json={}).json()["records"] == []


def test_a_name_never_becomes_a_formula_in_the_list_of_links():
    made = invitations.Invitation(Person("E1", name="=1+1"), "link", datetime.max)
    assert list(csv.reader(invitations.as_csv([made], "en").splitlines()))[1][1] == "'=1+1"


def test_leave_and_templates_come_as_workbooks(admin):
    for path in ("/admin/leave.xlsx?start=2026-01-01&language=zh", "/admin/templates/roster"):
        assert load_workbook(BytesIO(admin.get(path).content)).active.max_column > 3
    backwards = admin.get("/admin/leave.xlsx?start=2026-02-01&end=2026-01-01")
    assert refusal(backwards) == (422, "bad_period")


def test_usage_shows_a_turn_but_none_of_its_words(company, plain, admin):
    def calls():
        return sum(day["calls"] for day in admin.get("/admin/usage").json()["records"])

    before = calls()
    company.client(plain, "E005").ask("a private matter")
    assert calls() == before + 1
    assert "private" not in admin.get("/admin/usage").text


def test_usage_follows_the_companys_days_and_a_past_day_is_added_up_once(database):
    now = datetime(2026, 3, 9, 12, tzinfo=ZoneInfo("America/New_York"))  # the 8th had 23 hours
    midnight = now.replace(hour=0)

    def spend(when, cost=None, error=None):
        with database.writing() as connection:
            spent = usage.Spend("chat", "model", 100, 40, 9, False, cost, 5, error)
            usage.record(connection, "E1", "s", [spent], when)

    def chart():
        return [(d.day.day, d.calls, d.failures, d.cost) for d in spending.by_day(database, now, 3)]

    spend(midnight - timedelta(seconds=1), Decimal("0.1"))
    spend(midnight - timedelta(days=1), Decimal("0.2"), "model_down")
    spend(midnight)
    assert chart() == [(7, 0, 0, None), (8, 2, 1, Decimal("0.3")), (9, 1, 0, None)]
    with database.writing() as connection:
        connection.execute(chat.usage.delete())
    assert chart() == [(7, 0, 0, None), (8, 2, 1, Decimal("0.3")), (9, 0, 0, None)]

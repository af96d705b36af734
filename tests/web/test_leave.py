import re
from datetime import date

from playwright.sync_api import expect

from tests.standin import calls
from tests.web.browsing import a_free_week, assert_accessible, button, look_up


def test_leave_is_drafted_confirmed_approved_and_then_shows_its_status(visit, provider):
    page = visit("E002")
    draft = look_up(page, provider, "request_leave", **a_free_week(), reason="<i>Moving</i>")
    expect(draft).to_contain_text("Nothing is filed until you confirm.")
    manager = visit("E010", "/#/inbox")
    expect(manager.get_by_text("Nothing to approve")).to_be_visible()

    button(draft, "Confirm").dblclick()
    expect(draft.locator(".badge")).to_have_text("Pending")
    manager.reload()
    expect(manager.locator(".count")).to_have_text("1")
    expect(manager.locator(".card")).to_contain_text("<i>Moving</i>")
    assert_accessible(manager)
    manager.get_by_label("Comment (optional)").fill("Good luck")
    button(manager, "Approve").click()
    expect(manager.get_by_text("Nothing to approve")).to_be_visible()

    page.reload()
    expect(draft.locator(".badge")).to_have_text("Approved")
    expect(draft).to_contain_text("Good luck")
    expect(button(draft, "Confirm")).to_have_count(0)


def test_a_cancelled_draft_stays_cancelled(page, provider):
    draft = look_up(page, provider, "request_leave", **a_free_week())
    button(draft, "Cancel").click()
    expect(draft).to_contain_text("Nothing was filed.")
    page.reload()
    expect(draft.locator(".badge")).to_have_text("Cancelled")


def test_a_linked_draft_waits_for_its_owner_and_a_manager_sees_who_else_is_off(
    visit, company, server, provider
):
    def draft(who):
        provider.script.append(calls("request_leave", a_free_week()))
        return company.client(server, who).ask("Leave, please").all("action")[0]["id"]

    company.client(server, "E004").post(f"/assistant/actions/{draft('E004')}/confirm")
    link = f"/#/actions/{draft('E003')}"
    stranger = visit("E004", link)
    expect(stranger.get_by_role("alert")).to_contain_text("There is no such draft.")
    expect(stranger.locator(".draft")).to_have_count(0)
    page = visit("E003", link)
    button(page, "Confirm").click()
    expect(page.locator(".badge")).to_have_text("Pending")

    manager = visit("E010", "/#/inbox")
    requests = manager.locator(".card")
    colleague = requests.first.get_by_role("heading").inner_text()
    expect(requests.nth(1).locator("dl")).to_contain_text(colleague)
    for left in (1, 0):
        button(requests.first, "Reject").click()
        expect(requests).to_have_count(left)
    page.reload()
    expect(page.locator(".badge")).to_have_text("Rejected")


def test_a_draft_shows_its_terms_and_a_filed_request_can_be_withdrawn(
    visit, company, server, provider
):
    roster = "工号,姓名,入职日期,参加工作日期\nV1,试丙,2000-01-03,2000-01-03".encode()
    company.client(server, "E100").post("/admin/imports?name=v.csv", content=roster)
    wish = a_free_week() | {"leave_type": "年假"}
    provider.script.append(calls("request_leave", wish))
    turn = company.client(server, "V1").ask("Leave, please")
    (action,) = turn.all("action")
    page = visit("V1", f"/#/c/{turn.id}")
    filing = page.locator(".draft").first

    def term(name):
        return filing.locator(".terms > div", has_text=name).locator("dd")

    start, end = (date.fromisoformat(wish[side]) for side in ("start", "end"))
    dates = rf"^{start:%a}\s{start.day}\s{start:%b}.+ {end:%a}\s{end.day}\s{end:%b}"
    expect(term("Dates")).to_have_text(re.compile(dates))
    expect(term("Length")).to_have_text(re.compile(rf"^{action['days']} day"))
    left = [f"{year['balanceAfter']} days" for year in action.get("byYear", [action])]
    expect(term("Balance after")).to_have_text(left)
    button(filing, "Confirm").click()
    expect(filing).to_contain_text("Sent to HR.")

    filed = filing.locator(".card-head small").text_content().rpartition(" ")[2]
    withdrawal = look_up(page, provider, "request_leave", cancel=filed)
    button(withdrawal, "Confirm").click()
    expect(withdrawal).to_contain_text("This leave was withdrawn.")
    page.reload()
    expect(page.locator(".draft .badge")).to_have_text(["Withdrawn"] * 2)

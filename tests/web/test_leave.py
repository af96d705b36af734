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
    page = visit("E003", f"/#/actions/{draft('E003')}")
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

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.standin import Refusal
from tests.web.browsing import PHONE, assert_accessible, button, look_up

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


@pytest.fixture
def admin(company, server):
    return company.client(server, "E100")


def figure(card, name):
    return card.locator(".figures > div", has_text=name).locator("dd")


def test_files_are_previewed_with_what_is_skipped_and_only_then_imported(visit, admin):
    page = visit("E100", "/#/admin")
    payroll = (
        "工号,姓名,月份,实发工资\nZ1,<b>甲</b>,2026-09,80\nZ2,乙,2026-09,<b>much</b>\n,,2026-09,5"
    )
    page.locator(".drop").evaluate(DROP, {"pay & more.csv": payroll, "odd.csv": "a,b\n1,2"})
    pay, odd = page.locator(".card").first, page.locator(".card").last
    expect(odd).to_contain_text("This layout is not recognised")
    expect(pay.locator("tbody")).to_contain_text("It names no person")
    expect(pay).to_contain_text("<b>much</b>")
    to_add = figure(pay, "To add").inner_text()
    assert_accessible(page)
    assert admin.get("/admin/people?q=Z1").json()["total"] == 0

    button(page, "Import 1 file").click()
    expect(figure(pay, "Added")).to_have_text(to_add)
    expect(page.get_by_role("row", name="Pay ").last).to_contain_text("pay & more.csv")
    assert admin.get("/admin/people?q=Z1").json()["total"] == 1


def test_an_admin_links_records_sets_roles_and_invites(visit, admin):
    for table in (
        "工号,姓名,入职日期\nB1,试乙,2020-01-01\nB2,试乙,2021-01-01",
        "邮箱,姓名,月份,实发工资\nb@example.com,试乙,2026-09,80",
    ):
        admin.post("/admin/imports?name=a.csv", content=table.encode()).raise_for_status()
    page = visit("E100", "/#/admin/people", viewport=PHONE, color_scheme="dark")
    dialog, unlinked = page.get_by_role("dialog"), page.locator(".capped li", has_text="b@example")
    button(unlinked, "Link").click()
    dialog.get_by_label("B2").check()
    button(dialog, "Save").click()
    expect(unlinked).to_have_count(0)

    page.get_by_label("Search people").fill("B2")
    person = page.locator(".staff")
    expect(person).to_have_count(1)
    assert_accessible(page)
    button(person, "Edit 试乙").click()
    dialog.get_by_label("Search people").fill("E030")
    dialog.get_by_label("E030").check()
    assert_accessible(page)
    button(dialog, "Save").click()
    expect(person).to_contain_text("Reports to")

    button(person, "Invite 试乙").click()
    link = dialog.locator(".link").inner_text()
    with page.expect_download() as download:
        dialog.get_by_role("link", name="Download 1 link").click()
    assert link in Path(download.value.path()).read_text("utf-8")

    page.keyboard.press("Escape")
    button(person, "Edit 试乙").click()
    dialog.get_by_label("HR admin").check()
    button(dialog, "Save").click()
    expect(person).to_contain_text("HR admin")
    (saved,) = admin.get("/admin/people?q=B2").json()["records"]
    assert (saved["managerId"], saved["isAdmin"]) == ("E030", True)


def test_everyone_new_is_invited_at_once_and_only_once(visit):
    page = visit("E100", "/#/admin/people")
    button(page, "Invite everyone new").click()
    links = page.get_by_role("dialog").locator(".link")
    expect(links.first).to_contain_text("#invite=")
    assert len(set(links.all_inner_texts())) == links.count() > 10
    assert_accessible(page)
    page.keyboard.press("Escape")
    button(page, "Invite everyone new").click()
    expect(page.get_by_role("dialog")).to_contain_text("Everyone has been invited")


def test_a_policy_is_added_cited_as_text_and_removed(visit, provider):
    page, rule = visit("E100", "/#/admin/policies"), "A zeppelin needs a permit, ![x](/x) says HR."
    document = f"# Airships\n\n## Parking\n\n{rule}\n".encode()
    page.locator("[type=file]").set_input_files(
        {"name": "Airships.md", "mimeType": "text/markdown", "buffer": document}
    )
    button(page, "Import 1 file").click()
    expect(page.locator(".rows")).to_contain_text("Airships")

    page.get_by_role("link", name="New conversation").click()
    cited = look_up(page, provider, "search_policy", query="zeppelin").locator("blockquote")
    expect(cited).to_contain_text("A zeppelin needs a permit")
    expect(cited.locator("*")).to_have_count(0)

    page.goto("/#/admin/policies")
    page.get_by_role("button", name="Remove Airships").click()
    button(page, "Delete").click()
    expect(page.locator(".rows")).not_to_contain_text("Airships")


def test_usage_cost_and_failures_are_charted_by_day(visit, admin, provider):
    provider.script.append(Refusal(401))
    for message in ("This fails", "This works"):
        admin.ask(message)
    page = visit("E100", "/#/admin/usage")
    button(page, "7 days").click()
    for title in ("Model calls", "Tokens", "Cost", "Failed calls"):
        chart = page.locator(".chart", has=page.get_by_role("heading", name=title))
        expect(chart.locator(".bars > div")).to_have_count(7)
        expect(chart.locator(".bars i").first).to_be_visible()
    failures = sum(day["failures"] for day in admin.get("/admin/usage?days=7").json()["records"])
    expect(chart.locator("b")).to_have_text(str(failures))
    assert_accessible(page)


def test_an_employee_is_offered_neither_inbox_nor_admin(visit):
    page = visit("E001", "/#/admin")
    expect(page.locator(".welcome")).to_be_visible()
    expect(page.locator(".nav-link")).to_have_text(["New conversation"])

import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.standin import calls, says
from tests.web.browsing import (
    PHONE,
    a_free_week,
    ask,
    assert_accessible,
    button,
    conversation_id,
    look_up,
)

MONTH = f"{date.today() - timedelta(days=70):%Y-%m}"
A_GAP = re.compile(r"undefined|NaN|null|Invalid Date|\[object|\b[a-z]+\.[a-z]+[A-Z_]\w+|[{}]")


def test_cards_show_the_tools_figures_and_not_the_models_and_survive_a_reload(
    page, provider, company, server
):
    look_up(page, provider, "get_payslip", "Your net pay is 1.23.")
    look_up(page, provider, "get_attendance", month=MONTH)
    stored = f"/assistant/conversations/{conversation_id(page)}/messages"
    records = company.client(server, "E001").get(stored).json()["records"]
    pay, attendance = (use["result"] for message in records for use in message["tools"])
    page.reload()

    payslip, calendar = page.locator(".card").first, page.locator(".month")
    expect(payslip.locator("dd").first).to_contain_text(f"¥{pay['net_pay']:,.2f}")
    expect(payslip.locator("tbody tr")).to_have_count(len(pay["lines"]))
    expect(payslip).to_contain_text("Source: Demo company · Data up to")
    present = calendar.locator("td", has_text="Present")
    expect(present).to_have_text(
        [re.compile(rf"^{n}\b") for n in attendance["calendar"]["present"]]
    )
    first = calendar.locator("td", has_text=re.compile(r"^1\b"))
    assert first.evaluate("cell => cell.cellIndex") == date.fromisoformat(f"{MONTH}-01").weekday()


@pytest.mark.parametrize(
    "device",
    [
        {"timezone_id": "America/Los_Angeles"},
        {"locale": "zh-CN", "color_scheme": "dark", "viewport": PHONE},
    ],
    ids=["english-light-desktop", "chinese-dark-phone"],
)
def test_every_kind_of_result_has_a_whole_and_accessible_card(visit, provider, device):
    uses = [
        ("get_attendance", {"month": MONTH}),
        ("get_attendance", {"month": MONTH, "employee": "team"}),
        ("get_attendance", {"month": "2001-01"}),
        ("get_leave", {"year": MONTH[:4]}),
        ("get_leave", {"employee": "team"}),
        ("get_overtime", {"month": MONTH}),
        ("get_overtime", {"month": MONTH, "employee": "team"}),
        ("get_payslip", {}),
        ("find_people", {}),
        ("search_policy", {"query": "sick leave"}),
        ("get_calendar", {}),
        ("request_leave", a_free_week()),
    ]
    page = visit("E010", **device)
    together = [
        {"tool_calls": [{**part["tool_calls"][0], "index": n, "id": f"call_{n}"}]}
        for n, use in enumerate(uses)
        for part in calls(*use).parts
    ]
    provider.script += [says(*together, finish="tool_calls"), says("|a|\n|-|\n|`b`|")]
    page.locator(".suggestions button").first.click()

    expect(page.locator(".answer[aria-busy=false] .card")).to_have_count(len(uses))
    expect(page.locator(".draft .primary")).to_be_visible()
    assert not A_GAP.findall(page.locator(".answer").text_content())
    assert re.search(r"January\s2001|2001年1月", page.locator(".card").nth(2).inner_text())
    assert_accessible(page)


def test_a_draft_that_failed_is_not_hidden_behind_the_models_words(page, provider):
    answer = look_up(page, provider, "request_leave", "Filed!", leave_type="年假", start="someday")
    expect(answer).to_contain_text("No leave draft was made")
    expect(button(answer, "Confirm")).to_have_count(0)


def test_a_result_of_another_shape_is_shown_as_it_came_and_not_as_an_empty_card(page):
    def with_odd_results(route):
        listed = route.fetch().json()
        listed["records"][-1]["tools"] = [
            {"name": "get_leave", "result": {"cut_off": True, "start": "far too long"}},
            {"name": "get_attendance", "result": {"shifts": "a company's own"}},
            {"name": "book_desk", "result": {"error": "all taken"}},
        ]
        route.fulfill(json=listed)

    page.route("**/messages?*", with_odd_results)
    answer = ask(page, "Hello")
    expect(answer.locator("details")).to_contain_text(
        ["far too long", "a company's own", "all taken"]
    )
    expect(answer.locator(".card")).to_have_count(0)

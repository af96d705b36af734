"""What the page's tests do again and again, in the words of someone using it."""

import os
import re
import shutil
from datetime import date, timedelta

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from staffdesk.clock import system_clock
from staffdesk.persistence import conversations
from staffdesk.persistence.messages import Message
from tests.standin import calls, says

PHONE = {"width": 375, "height": 740}
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright, path):
    return playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)


def sign_in_as(context, token, server):
    context.add_cookies([{"name": "staffdesk_session", "value": token, "url": server.url}])


def stored(company, employee_id, title, length=2):
    now, roles = system_clock(), ("USER", "ASSISTANT")
    said = (
        Message(0, "", n // 2 + 1, roles[n % 2], f"{title} {n + 1}", 3, now) for n in range(length)
    )
    with company.database.writing() as connection:
        return conversations.create_with(connection, employee_id, title, said, now).id


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def message_box(page):
    return page.locator(".composer textarea")


def send(page, text):
    expect(page.locator(".waiting")).to_have_count(0)
    message_box(page).fill(text)
    message_box(page).press("Enter")


def ask(page, text):
    """The answer, once it is stored."""
    stored = page.locator(".answer[aria-busy=false]")
    expect(page.locator("main .question, main .welcome").first).to_be_visible()
    before = stored.count()
    send(page, text)
    expect(stored).to_have_count(before + 1)
    return stored.nth(before)


def look_up(page, provider, tool, words="There it is.", **arguments):
    provider.script += [calls(tool, arguments), says(words)]
    return ask(page, f"Use {tool}")


def conversation_id(page):
    expect(page).to_have_url(re.compile("#/c/."))
    return page.url.rpartition("/")[2]


def a_free_week():
    """Personal leave needs no balance, and twelve days hold a working day in any season."""
    start = date.today() + timedelta(days=60)
    return {"leave_type": "事假", "start": str(start), "end": str(start + timedelta(days=11))}


def assert_accessible(page):
    """axe finds nothing serious, and nothing is wider than the screen."""
    expect(page.locator(".waiting")).to_have_count(0)
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious] == []
    too_wide = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, .scroll, .dialog-body").evaluate_all(too_wide) == 0

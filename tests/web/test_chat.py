from threading import Event

import pytest
from playwright.sync_api import expect

from tests.running import eventually
from tests.standin import Refusal, says
from tests.web.browsing import ask, button, conversation_id, message_box, send


@pytest.fixture
def go_on(page, provider):
    """The answer on the page is half written; setting this lets the model finish it."""
    provider.script.append(says("You have **ten", go_on := Event(), "** days.\n\n- one\n- two"))
    send(page, "How many days?")
    expect(page.locator(".prose")).to_have_text("You have **ten")
    yield go_on
    go_on.set()


def test_an_answer_streams_as_markdown_and_can_be_copied_and_asked_again(page, provider, go_on):
    go_on.set()
    expect(page.locator(".prose strong")).to_have_text("ten")
    expect(page.locator(".prose li")).to_have_text(["one", "two"])
    expect(page.locator("[aria-live]")).to_contain_text("You have ten days.")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy").click()
    assert eventually(lambda: page.evaluate("navigator.clipboard.readText()")).startswith(
        "You have **ten** days."
    )

    button(page, "Ask again").click()
    expect(page.locator(".question p")).to_have_text(["How many days?"] * 2)
    expect(page.locator(".answer[aria-busy=false] .prose").nth(1)).to_have_text("All right.")


def test_a_reload_in_mid_answer_shows_the_whole_answer(page, provider, go_on):
    conversation_id(page)
    page.reload()
    expect(button(page, "Stop")).to_be_visible()
    go_on.set()
    expect(page.locator(".prose li")).to_have_text(["one", "two"])
    assert len(provider.chats) == 1


def test_a_dropped_connection_shows_the_whole_answer_once_it_is_back(page, provider, go_on):
    page.context.set_offline(True)
    page.evaluate("window.stop()")
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    go_on.set()
    page.context.set_offline(False)
    expect(page.locator(".prose li")).to_have_text(["one", "two"])
    assert len(provider.chats) == 1


def test_a_stopped_answer_keeps_what_was_said(page, go_on):
    button(page, "Stop").click()
    expect(page.locator(".message-tools")).to_contain_text("Stopped")
    expect(page.locator(".prose")).to_have_text("You have **ten")


def test_a_failed_message_is_retried_after_a_reload_and_stored_once(page, provider):
    provider.script.append(Refusal(401))
    send(page, "Is anyone there?")
    expect(page.get_by_role("alert")).to_contain_text("refused the API key")
    page.reload()
    button(page, "Retry").click()
    expect(page.locator(".answer[aria-busy=false] .prose")).to_have_text("All right.")
    expect(page.locator(".question p")).to_have_text(["Is anyone there?"])


def test_nothing_typed_is_lost_to_a_refusal_a_reload_or_a_network_that_is_down(page, company):
    too_long = "x" * (company.settings.max_message_chars + 1)
    send(page, too_long)
    expect(page.get_by_role("alert")).to_contain_text("Send it in parts")
    expect(message_box(page)).to_have_value(too_long)
    page.reload()
    expect(message_box(page)).to_have_value(too_long)

    page.context.set_offline(True)
    send(page, "Short")
    expect(page.locator("main").get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    button(page.locator("main"), "Retry").click()
    expect(page.locator(".prose")).to_have_text("All right.")


def test_enter_sends_but_not_while_composing_chinese_or_with_shift(page, provider):
    message_box(page).click()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "nj", "selectionStart": 2, "selectionEnd": 2})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "年假"})
    as_safari_does = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", as_safari_does)
    page.keyboard.press("Shift+Enter")
    page.keyboard.insert_text("几天")
    provider.script.append(says("**剩余：**十天"))
    page.keyboard.press("Enter")
    expect(page.locator(".answer[aria-busy=false] strong")).to_have_text("剩余：")
    assert page.locator(".question p").all_inner_texts() == ["年假\n几天"]


HOSTILE = """<script>document.title = "ran"</script> <img src=x onerror="document.title = 'ran'">
![pay](/leak?net=9000) ![pay](https://example.invalid/leak.png) <iframe src="/leak"></iframe>
[a](javascript:alert(1)) [b](JaVaScRiPt&#58;alert(1)) [c](data:text/html,x) [d](/auth/sso)
[e](//example.invalid) <javascript:alert(1)> [f][ref] [safe](https://example.invalid/a "\\" x=\\"")

[ref]: vbscript:x

```"><script>
</code><b>code</b>
```
"""


def test_hostile_markdown_stays_text(page, provider):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    provider.script.append(
        says(HOSTILE, "\n" + "> " * 500 + "deep\n\n" + "*a " * 500 + "b* " * 500)
    )
    prose = ask(page, "<img src=/leak> **mine**").locator(".prose")

    expect(prose).to_contain_text('<script>document.title = "ran"</script>')
    expect(prose).to_contain_text("</code><b>code</b>")
    expect(page.locator(".question p")).to_have_text("<img src=/leak> **mine**")
    expect(page.locator("main").locator("script, img, iframe, b, [onerror], [x]")).to_have_count(0)
    links = prose.locator("a").evaluate_all("all => all.map(a => [a.href, a.rel])")
    assert links == [["https://example.invalid/a", "noopener noreferrer"]]
    assert not [address for address in requested if "leak" in address]

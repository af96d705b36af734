from playwright.sync_api import expect

from tests.standin import summarises
from tests.web.browsing import ask, assert_accessible, button, conversation_id, stored


def test_conversations_are_searched_resumed_renamed_and_deleted(visit, company):
    who = company.newcomer()
    stored(company, who, "Parking")
    for number in range(41):
        stored(company, who, f"Chat {number}")
    page = visit(who)
    listed = page.locator(".history a")
    button(page, "Show more").click()
    expect(listed).to_have_count(42)

    page.get_by_label("Search conversations").fill("parking 2")
    expect(listed).to_have_text(["Parking"])
    listed.click()
    expect(page.locator(".prose")).to_have_text("Parking 2")
    address = page.url

    button(page, "Rename “Parking”").click()
    page.get_by_label("Title").fill("<b>Cars</b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Cars</b>")

    button(page, "Delete “<b>Cars</b>”").click()
    button(page, "Delete").click()
    expect(page.get_by_text("No conversation matches.")).to_be_visible()
    page.goto(address)
    expect(page.get_by_text("This conversation is not here")).to_be_visible()


def test_2000_messages_open_like_20_and_older_ones_come_on_scroll(visit, company):
    who = company.newcomer()
    short, long = (stored(company, who, "Message", length) for length in (20, 2000))
    page, requests = visit(who), []
    expect(page.locator(".history a")).to_have_count(2)
    page.on("request", lambda request: "/assistant/" in request.url and requests.append(request))

    def cost_of_opening(conversation, length):
        requests.clear()
        page.goto(f"/#/c/{conversation}")
        expect(page.get_by_text(f"Message {length}", exact=True)).to_be_in_viewport()
        return len(requests), page.locator(".message, .message *").count()

    assert cost_of_opening(short, 20) == cost_of_opening(long, 2000)

    page.locator(".transcript .scroll").evaluate("box => box.scrollTop = 0")
    expect(page.locator(".message")).to_have_count(40)
    expect(page.get_by_text("Message 1981", exact=True)).to_be_in_viewport()
    button(page, "Go to the newest message").click()
    expect(page.get_by_text("Message 2000", exact=True)).to_be_in_viewport()


def test_the_memory_is_shown_and_a_fact_can_be_forgotten(visit, company, provider):
    page, fact = visit(company.newcomer()), "I cycle to the Pudong office."
    provider.memory_default = summarises(facts=[{"text": fact, "kind": "preference"}])
    ask(page, fact)
    ask(page, "Where can a bicycle be parked?")
    conversation_id(page)
    button(page, "Memory").click()
    memory = page.get_by_role("dialog", name="What the assistant remembers")
    expect(memory.locator(".meter i").first).to_be_visible()
    button(memory, "Summarise now").click()
    expect(memory).to_contain_text("the present")
    assert_accessible(page)

    button(memory, f"Forget “{fact}”").click()
    button(memory, "Forget").click()
    expect(memory).not_to_contain_text(fact)
    page.keyboard.press("Escape")
    expect(button(page, "Memory")).to_be_focused()
    ask(page, "Which office do I cycle to?")
    assert "Pudong" not in str(provider.chats[-1])


def test_what_was_recalled_from_another_conversation_is_shown(visit, company, server):
    client = company.client(server, who := company.newcomer())
    client.ask("My locker is beside the aquarium.")
    page = visit(who)
    ask(page, "Where did I say my locker is?")
    button(page, "Memory").click()
    recalled = page.locator("dialog section", has_text="Recalled for the last answer")
    expect(recalled).to_contain_text("My locker is beside the aquarium.")

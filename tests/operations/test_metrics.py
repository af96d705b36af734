from collections import Counter
from threading import Event

from prometheus_client.parser import text_string_to_metric_families

from tests.deployment import refusal
from tests.running import eventually
from tests.standin import Refusal, Stream, calls, says, summarises


def scrape(scraper):
    """On a new connection, which either worker may take."""
    text = scraper.get("/metrics", headers={"Connection": "close"}).raise_for_status().text
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return Counter(
        {(s.name.removeprefix("staffdesk_"), *sorted(s.labels.values())): s.value for s in samples}
    )


def test_turns_tokens_and_tool_errors_are_counted(company, server, scraper, provider):
    usage = {"prompt_tokens": 70, "completion_tokens": 5}
    cached = usage | {"prompt_tokens_details": {"cached_tokens": 64}}
    provider.script = [
        calls("get_attendance", {"employee": "E010"}),
        calls("tool_named_by_the_model"),
        says("Not ", "yours.", usage=cached),
        Refusal(401),
    ]
    me, before = company.client(server, "E001"), scrape(scraper)
    assert [me.ask("my manager's hours?").error, me.ask("again").error] == [None, "model_key"]
    risen = scrape(scraper) - before
    expected = {
        ("turns_total", "complete"): 1,
        ("turns_total", "failed"): 1,
        ("first_token_seconds_count",): 1,
        ("turn_seconds_count",): 2,
        ("model_calls_total", "chat", "ok"): 3,
        ("model_calls_total", "chat", "model_key"): 1,
        ("prompt_tokens_total", "chat"): 270,
        ("cached_tokens_total", "chat"): 64,
        ("completion_tokens_total", "chat"): 23,
        ("tool_errors_total", "get_attendance"): 1,
        ("tool_errors_total", "unknown"): 1,
    }
    assert {key: risen[key] for key in expected} == expected
    assert not any(word in scraper.get("/metrics").text for word in ("E001", "named_by"))


def test_any_worker_reports_the_turns_of_all(company, server, scraper, provider):
    me, before = company.client(server, "E002"), scrape(scraper)
    me.headers["Connection"] = "close"
    asked = Counter()

    def both_have_answered():
        with me.asking("hello") as response:
            response.read()
        request = response.headers["X-Request-Id"]
        asked[eventually(lambda: server.logged(request))[0]["process"]] += 1
        return len(asked) == 2

    eventually(both_have_answered, 180)
    for _ in range(6):
        assert (scrape(scraper) - before)["turns_total", "complete"] == asked.total()


def test_memory_work_shows_as_a_backlog_and_then_as_calls(company, server, scraper, provider):
    provider.memory_default = Stream([go_on := Event(), *summarises().parts])
    me, before = company.client(server, "E003"), scrape(scraper)
    conversation = me.talk(2)
    me.post(f"/assistant/conversations/{conversation}/memory/compress").raise_for_status()
    assert scrape(scraper)["memory_backlog",] == 1
    go_on.set()
    me.memory(conversation)
    after = scrape(scraper)
    assert after["memory_backlog",] == 0
    assert (after - before)["model_calls_total", "memory", "ok"] == len(provider.memory_calls) > 0
    assert ("memory_retention_ratio",) in after


def test_the_scrapers_token_opens_nothing_else(server, scraper):
    assert refusal(scraper.get("/assistant/me")) == (401, "unauthenticated")
    wrong = {"Authorization": "Bearer another"}
    assert refusal(scraper.get("/metrics", headers=wrong)) == (401, "unauthenticated")

"""Whatever hangs is given up. These tests share a third process, whose limits are short."""

import pytest

from tests.running import eventually, serving
from tests.standin import calls, hangs_for, never_ends


@pytest.fixture(scope="module")
def hasty_server(site):
    limits = {"STAFFDESK_TOOL_TIMEOUT": "1", "STAFFDESK_MODEL_TIMEOUT": "5"}
    limits["STAFFDESK_MODEL"] = "hasty"
    with serving(site.environment | limits, module="tests.faults.rigged") as server:
        yield server


@pytest.fixture
def hasty(site, hasty_server, employee, me):
    with hasty_server.client(site.token(employee)) as client:
        yield client


def test_hung_tools_are_given_up_and_hold_no_thread_that_others_need(hasty, provider, tmp_path):
    (opening,), (rest,) = (
        p["tool_calls"] for p in calls("wait_for", {"folder": str(tmp_path)}).parts
    )
    eight = calls("wait_for")
    eight.parts = [
        {"tool_calls": [{**part, "index": n}]} for n in range(8) for part in (opening, rest)
    ]
    provider.script = [eight] * 5  # more than any default pool has threads
    turn = hasty.ask("Try it")
    assert [used["result"]["error"]["code"] for used in turn.all("tool")] == ["tool_timeout"] * 40
    assert hasty.history(turn.id)[1] == ("ASSISTANT", "All right.")
    (tmp_path / "go").touch()


@pytest.mark.parametrize("said", [(), ("You have 1",)])
def test_a_stalled_reply_is_an_error_and_its_call_is_closed(hasty, provider, said):
    provider.script = [never_ends(*said)]
    turn = hasty.ask("How many days?")
    assert (turn.error, len(hasty.history(turn.id))) == ("model_stalled", 1)
    assert provider.hung_up.wait(60)


def test_a_hung_summariser_delays_no_turn_and_is_tried_again(hasty, me, provider):
    provider.memory_script = [hangs_for("hasty")]
    conversation = hasty.talk(1, me.talk(9))
    eventually(lambda: provider.memory_calls)
    assert me.ask("Still there?", conversation).text == "All right."
    assert me.memory(conversation)["compactSummary"] == "the story"

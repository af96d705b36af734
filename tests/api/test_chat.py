from datetime import date, timedelta
from threading import Event

import pytest
from sqlalchemy import select

from staffdesk.persistence.tables.chat import usage
from tests.running import events_of
from tests.standin import Refusal, calls, says


def test_tokens_reach_the_client_while_the_model_is_still_writing(me, provider):
    rest = Event()
    provider.script = [says("Good ", rest, "morning.")]
    with me.asking("Hello") as response:
        events = events_of(response)
        assert next(events) == ("token", "Good ")
        conversation = response.headers["X-Conversation-Id"]
        assert me.history(conversation) == [("USER", "Hello")]
        rest.set()
        assert [name for name, _ in events] == ["token", "meta"]
    assert me.history(conversation) == [("USER", "Hello"), ("ASSISTANT", "Good morning.")]


def test_a_tool_reads_the_records_of_whoever_holds_the_token(signed_in, provider):
    provider.script = [calls("find_people"), says("Yes."), calls("find_people"), says("Yes.")]
    first, second = (signed_in(who).ask("Who am I?").all("tool")[0] for who in ("E001", "E002"))
    assert first["name"] == "find_people"
    assert first["result"]["people"][0]["name"] != second["result"]["people"][0]["name"]
    assert first["result"]["people"][0]["name"] in provider.chats[0]["messages"][0]["content"]


def test_a_follow_up_is_sent_with_the_turn_before_it(me, provider):
    provider.script = [says("Five days."), says("Two.")]
    conversation = me.ask("How much leave do I have?").id
    assert me.ask("And last year?", conversation).id == conversation
    _, asked, answered, follow_up = provider.chats[1]["messages"]
    assert (asked["content"], answered["content"]) == ("How much leave do I have?", "Five days.")
    assert follow_up["content"].endswith("</memory>\nAnd last year?")


def test_each_model_call_leaves_a_usage_row(me, provider, served_database):
    reported = {
        "prompt_tokens": 70,
        "completion_tokens": 5,
        "prompt_tokens_details": {"cached_tokens": 64},
    }
    provider.script = [says("Counted.", usage=reported), says("Not counted.", usage=None)]
    conversation = me.ask("One").id
    me.ask("Two", conversation)
    with served_database.reading() as connection:
        rows = select(usage).filter_by(session_id=conversation).order_by(usage.c.id)
        counted, estimated = connection.execute(rows)
    assert (counted.prompt_tokens, counted.cached_tokens, counted.estimated) == (70, 64, False)
    assert (estimated.completion_tokens, estimated.estimated) == (3, True)


def test_without_a_valid_token_nothing_is_answered(server, signed_in, provider):
    with server.client() as nobody, server.client("sd_made-up") as impostor:
        for client in (nobody, impostor, signed_in("E001", timedelta(seconds=-1))):
            assert client.refused("Hello") == (401, "unauthenticated")
    assert not provider.chats


@pytest.mark.parametrize("blank", ["", "  \r\n", "\u3000"])
def test_a_blank_message_is_refused(me, blank):
    assert me.refused(blank) == (422, "blank_message")


def test_a_malformed_body_names_the_field(me):
    response = me.post("/assistant/chat", json={"mesage": "Hello"})
    assert response.status_code == 422
    assert "body.message" in response.json()["error"]["message"]


def test_past_the_stated_size_a_message_is_refused(me):
    assert me.refused("x" * 200_001) == (413, "message_too_long")
    assert me.refused("x" * 3_000_000) == (413, "body_too_large")
    chunked = (b" " * 1_000_000 for _ in range(3))
    assert me.post("/assistant/chat", content=chunked).status_code == 413


def test_the_id_of_a_colleagues_conversation_starts_a_new_one(me, signed_in, provider):
    mine = me.ask("My passport number is in the blue folder.").id
    theirs = signed_in("E002").ask("Where is the passport number?", mine).id
    assert theirs != mine
    assert "blue folder" not in str(provider.chats[-1])
    assert len(me.history(mine)) == 2


def test_a_refused_key_is_named_and_the_message_is_kept(me, provider):
    provider.script = [Refusal(401, "Incorrect API key provided: sk-stand-in")]
    turn = me.ask("Are you there?")
    (error,) = turn.all("error")
    assert "STAFFDESK_API_KEY" in error["message"]
    assert "sk-stand-in" not in error["message"]
    assert turn.events[-1][0] == "meta"
    assert me.history(turn.id) == [("USER", "Are you there?")]
    assert me.ask("And now?", turn.id).text == "All right."


def test_a_draft_is_filed_by_its_confirmation_and_decided_by_the_manager(me, signed_in, provider):
    start, end = (str(date.today() + timedelta(days)) for days in (120, 134))
    provider.script = [calls("request_leave", {"leave_type": "事假", "start": start, "end": end})]
    manager = signed_in("E010")

    def inbox():
        return {record["id"] for record in manager.get("/assistant/approvals").json()["records"]}

    before = inbox()
    (draft,) = me.ask("请两周事假").all("action")
    assert inbox() == before
    assert signed_in("E002").post(f"/assistant/actions/{draft['id']}/confirm").status_code == 404
    filed = [me.post(f"/assistant/actions/{draft['id']}/confirm").json() for _ in range(2)]
    assert inbox() - before == {filed[0]["requestId"]} == {filed[1]["requestId"]}
    manager.post(f"/assistant/approvals/{filed[0]['requestId']}", json={"decision": "approve"})
    assert me.get(f"/assistant/actions/{draft['id']}").json()["requestStatus"] == "approved"

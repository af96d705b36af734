"""Clients that leave, stop, delete, repeat themselves, or send what they should not."""

from datetime import timedelta
from threading import Event

import pytest
from sqlalchemy import select

from staffdesk.clock import system_clock
from staffdesk.persistence import access_tokens
from staffdesk.persistence.tables import chat
from tests.running import Streamed, events_of, eventually
from tests.standin import Refusal, calls, never_ends, says


def test_an_answer_is_stored_though_its_client_has_left(me, provider):
    rest = Event()
    provider.script = [says("Half ", rest, "done.")]
    with me.asking("Hello") as response:
        next(events_of(response))
    rest.set()
    conversation = response.headers["X-Conversation-Id"]
    eventually(lambda: me.history(conversation)[1:] == [("ASSISTANT", "Half done.")])


def test_a_turn_goes_on_though_its_client_left_during_a_tool(me, provider, tmp_path):
    provider.script = [calls("wait_for", {"folder": str(tmp_path)})]
    with me.asking("Hello") as response:
        eventually((tmp_path / "started").exists)
    (tmp_path / "go").touch()
    (answer,) = eventually(lambda: me.messages(response.headers["X-Conversation-Id"])[1:])
    assert (answer["content"], answer["tools"][0]["result"]) == ("All right.", {"result": "went"})


@pytest.mark.parametrize("where", ["me", "elsewhere"])
def test_stop_keeps_the_partial_answer_and_closes_the_model_call(me, provider, request, where):
    provider.script = [never_ends("So far")]
    with me.asking("Go on for ever") as response:
        events, conversation = events_of(response), response.headers["X-Conversation-Id"]
        next(events)
        assert request.getfixturevalue(where).stop(conversation)
        assert Streamed(list(events)).meta["status"] == "stopped"
    answer = me.messages(conversation)[1]
    assert (answer["content"], answer["status"]) == ("So far", "stopped")
    assert provider.hung_up.wait(60)
    assert not me.stop(conversation)


@pytest.fixture(params=["the answer", "a tool", "the wait for a retry"])
def held(request, me, provider, tmp_path):
    """The events and the conversation of a turn that is held up in that part of it."""
    step, reached = {
        "the answer": (never_ends("So far"), lambda: provider.chats),
        "a tool": (calls("wait_for", {"folder": str(tmp_path)}), (tmp_path / "started").exists),
        "the wait for a retry": (
            Refusal(429, headers={"Retry-After": "30"}),
            lambda: provider.chats,
        ),
    }[request.param]
    provider.script = [step]
    with me.asking("My locker code is 7391") as response:
        eventually(reached)
        yield events_of(response), response.headers["X-Conversation-Id"]
    (tmp_path / "go").touch()


def test_a_turn_can_be_stopped_in_any_part(held, elsewhere, provider):
    events, conversation = held
    elsewhere.stop(conversation)
    assert Streamed(list(events)).meta["status"] == "stopped"
    assert len(provider.chats) == 1


def test_a_conversation_deleted_during_a_turn_does_not_come_back(
    held, me, elsewhere, site, provider
):
    events, conversation = held
    assert elsewhere.delete(f"/assistant/conversations/{conversation}").status_code == 204
    assert Streamed(list(events)).error == "turn_lost"
    with site.database.reading() as connection:
        for column in (chat.messages.c.session_id, chat.checkpoints.c.thread_id):
            assert not connection.execute(select(column).where(column == conversation)).all()
    me.ask("What did I say my locker code was?")
    assert "7391" not in str(provider.chats[-1])


def test_of_simultaneous_messages_one_runs_and_the_rest_are_not_stored(
    me, elsewhere, provider, meanwhile
):
    conversation, rest = me.ask("Hello").id, Event()
    provider.default = says(rest, "Mine.")

    def send(client):
        with client.asking("At once", conversation) as response:
            statuses.append(response.status_code)
            response.read()

    statuses = []
    sent = [meanwhile(send, client) for client in [me, elsewhere] * 4]
    eventually(lambda: len(statuses) == 8)
    rest.set()
    assert {each.result() for each in sent} == {None}
    assert sorted(statuses) == [200] + [409] * 7
    assert me.history(conversation)[2:] == [("USER", "At once"), ("ASSISTANT", "Mine.")]


def test_a_request_repeated_with_its_key_is_one_turn(me, elsewhere, provider, meanwhile):
    rest = Event()
    provider.script = [calls("find_people"), says("Only ", rest, "once.")]
    during = [meanwhile(client.ask, "Who am I?", key="k") for client in [me, elsewhere] * 2]
    eventually(lambda: len(provider.chats) == 2)
    rest.set()
    turns = [*(each.result() for each in during), elsewhere.ask("Who am I?", key="k")]
    assert len({(t.text, t.meta["messageId"], str(t.all("tool"))) for t in turns}) == 1
    assert len(provider.chats) == len(me.history(turns[0].id)) == 2
    assert me.refused("Something else", key="k") == (409, "key_reused")


def test_a_failed_request_repeated_with_its_key_is_answered_and_stored_once(
    me, elsewhere, provider
):
    provider.script = [says("Bro", finish=None)]
    failed, again = me.ask("Hello", key="k"), elsewhere.ask("Hello", key="k")
    assert (failed.error, again.id) == ("model_cut_off", failed.id)
    assert me.history(again.id) == [("USER", "Hello"), ("ASSISTANT", "All right.")]


def test_a_stopped_request_repeated_with_its_key_is_replayed_as_stopped(me, elsewhere, provider):
    provider.script = [never_ends("So far")]
    with me.asking("Hello", key="k") as response:
        next(events_of(response))
    elsewhere.stop(response.headers["X-Conversation-Id"])
    again = elsewhere.ask("Hello", key="k")
    assert (again.text, again.meta["status"], len(provider.chats)) == ("So far", "stopped", 1)


@pytest.mark.parametrize("text", ["x" * 200_000, "假" * 200_000, "😀 " * 100_000], ids=list("azm"))
def test_the_longest_message_is_stored_whole_and_bounded_in_prompts(me, provider, text):
    conversation = me.ask(text).id
    assert me.history(conversation) == [("USER", text), ("ASSISTANT", "All right.")]
    me.ask("Thanks", conversation)
    assert len(str(provider.chats[1]["messages"])) < 40_000
    assert me.refused(text + "!", conversation) == (413, "message_too_long")


def test_awkward_text_is_exact_but_for_what_cannot_be_carried(me, provider):
    exact = "  lead\n\n\ndata: x\nevent: meta\n: 😀 \u2028\x85\x0b\x1c\t\\u0000 '%_ "
    sent, kept = exact + "\r\n\r\0\ud800|\udc00\n", exact + "\n\n\ufffd\ufffd|\ufffd\n"
    provider.script = [calls("find_people", {"query": sent}), says(*sent, "\ud83d", "\ude00")]
    turn = me.ask(sent, "\0\ud800")
    assert turn.text == kept + "😀"
    assert turn.all("tool")[0]["arguments"] == {"query": kept}
    assert me.history(turn.id) == [("USER", kept), ("ASSISTANT", turn.text)]


def test_an_id_in_another_case_or_with_a_space_is_another_id(me):
    conversation = me.ask("Hello").id
    for near in (conversation.upper(), conversation + "%20", "%00", "x" * 500):
        assert me.get(f"/assistant/conversations/{near}").status_code == 404


def test_each_process_knows_what_was_said_to_the_other_until_it_is_deleted(me, elsewhere, provider):
    elsewhere.ask("Good morning")
    told = me.ask("My bicycle is parked behind the bakery.").id
    elsewhere.ask("Where is my bicycle parked?")
    assert "bakery" in str(provider.chats[-1])
    me.delete(f"/assistant/conversations/{told}")
    elsewhere.ask("Where is my bicycle parked?")
    assert "bakery" not in str(provider.chats[-1])


def test_a_revoked_token_is_refused_by_every_process(site, first, second, employee, provider):
    token = site.token(employee)
    with first.client(token) as one, second.client(token) as other:
        assert one.ask("Hello").text == other.ask("Hello").text
        with site.database.writing() as connection:
            access_tokens.revoke(connection, token)
        assert one.refused("Hello") == other.refused("Hello") == (401, "unauthenticated")


def test_the_rate_limit_counts_across_processes(site, me, elsewhere, employee, meanwhile):
    def used(messages):  # in a minute that will not end during this test
        counts = {"minute_messages": messages, "minute_start": system_clock() + timedelta(hours=1)}
        with site.database.writing() as connection:
            connection.execute(chat.owners.update().filter_by(employee_id=employee), counts)

    def status(client):
        return client.post("/assistant/chat", json={"message": "Hello"}).status_code

    me.ask("Hello")
    used(site.settings.rate_limit - 3)
    sent = [meanwhile(status, client) for client in [me, elsewhere] * 4]
    assert sorted(each.result() for each in sent) == [200] * 3 + [429] * 5
    used(0)

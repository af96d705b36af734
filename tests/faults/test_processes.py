"""Processes that are killed or told to stop, and a database that is busy or away."""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from threading import Event

from sqlalchemy import select

from staffdesk.clock import system_clock
from staffdesk.hr.company import Company
from staffdesk.hr.importing import Importer
from staffdesk.persistence.tables import chat
from tests.running import ROOT, Streamed, events_of, eventually, serving
from tests.standin import calls, hangs_for, never_ends, says

NODES = ["load_session", "inject_memory", "truncate", "call_llm", "tools", "persist_messages"]


def test_after_a_kill_in_any_node_the_message_is_there_and_its_retry_is_answered_once(
    me, site, employee, provider, meanwhile
):
    conversations = {node: me.ask("Hello").id for node in NODES} | {"compress_memory": me.talk(9)}
    provider.default = lambda body: (
        calls("find_people") if body["messages"][-1]["role"] == "user" else says("Found.")
    )
    subprocess.run(
        [sys.executable, "-m", "tests.faults.rigged", "die", employee, json.dumps(conversations)],
        env={**os.environ, **site.environment, "PYTHONPATH": str(ROOT)},
        check=True,
    )
    for node in NODES:
        assert me.history(conversations[node])[-1] == ("USER", node)
    assert me.memory(conversations["compress_memory"])["compactSummary"] == "the story"

    retries = {node: meanwhile(me.ask, node, c, node) for node, c in conversations.items()}
    for node, retry in retries.items():
        assert retry.result().meta["replayed"] == (node == "compress_memory")
        history = me.history(conversations[node])
        assert history[-3:] == [
            ("ASSISTANT", "All right."),
            ("USER", node),
            ("ASSISTANT", "Found."),
        ]


def test_what_a_killed_server_was_doing_is_freed_or_taken_over(me, site, employee, provider):
    provider.memory_script, summarised = [hangs_for("doomed")], me.talk(9)
    with (
        serving(site.environment | {"STAFFDESK_MODEL": "doomed"}) as doomed,
        doomed.client(site.token(employee)) as client,
    ):
        client.talk(1, summarised)
        eventually(lambda: provider.memory_calls)
        provider.script = [never_ends("So far")]
        with client.asking("Hello") as response:
            next(events_of(response))
            doomed.process.kill()
    conversation = response.headers["X-Conversation-Id"]
    again = {"message": "Again", "conversationId": conversation}
    eventually(lambda: me.post("/assistant/chat", json=again).status_code == 200)
    assert [text for _, text in me.history(conversation)] == ["Hello", "Again", "All right."]
    assert me.memory(summarised)["compactSummary"] == "the story"


def test_told_to_stop_a_server_finishes_its_turns_and_ends_those_that_take_too_long(
    me, site, employee, provider
):
    rest = Event()
    provider.script = [says("Nearly ", rest, "done."), never_ends("So far")]
    with (
        serving(site.environment | {"STAFFDESK_SHUTDOWN_SECONDS": "6"}) as server,
        server.client(site.token(employee)) as client,
        client.asking("Short") as short,
    ):
        eventually(lambda: provider.chats)
        with client.asking("Long") as long:
            eventually(lambda: len(provider.chats) == 2)
            server.process.terminate()
            eventually(lambda: not server.listening())
            rest.set()
            turns = [Streamed(list(events_of(response))) for response in (short, long)]
        server.process.wait(60)
    stored = [me.messages(turn.id)[1] for turn in turns]
    expected = [("Nearly done.", "complete"), ("So far", "stopped")]
    assert [(answer["content"], answer["status"]) for answer in stored] == expected


def test_two_hundred_turns_end_while_an_import_is_writing(site, first, second, provider, meanwhile):
    importing = Event()
    provider.default = says("Half ", importing, "done.")
    people = [f"E{n:03}" for n in range(11, 21)]
    clients = [site.client(server, who) for server in (first, second) for who in people]
    turns = [meanwhile(client.ask, "Hello") for client in clients * 10]
    eventually(lambda: len(provider.chats) == 200)

    def progress(share):
        if share > 0.5:  # the second half is the writing
            importing.set()

    moments = [datetime(2025, 3, 1, 8) + timedelta(hours=12 * n) for n in range(12)]
    punches = "".join(f"{9000 + n}\t{at}\t1\t0\t1\t0\n" for n in range(500) for at in moments)
    importer = Importer(site.database, Company(), b"secret")
    assert importer.run("attlog.dat", punches.encode(), progress=progress).records == 6000
    assert importing.is_set()
    assert {(t.result().text, t.result().error) for t in turns} == {("Half done.", None)}


def test_a_turn_is_not_taken_over_because_a_long_write_let_its_lease_lapse(
    me, elsewhere, site, provider, meanwhile
):
    rest = Event()
    provider.script = [says("Still ", rest, "mine.")]
    with me.asking("Hello") as response:
        conversation = response.headers["X-Conversation-Id"]
        lease = select(chat.sessions.c.lease_until).filter_by(id=conversation)
        with site.database.writing() as connection:
            until = connection.scalar(lease.with_for_update())
            eventually(lambda: system_clock() > until)
            rivals = [
                meanwhile(client.refused, "Mine!", conversation) for client in (me, elsewhere)
            ]
            eventually(lambda: system_clock() > until + timedelta(seconds=0.5))
        assert {rival.result() for rival in rivals} == {(409, "conversation_busy")}
        rest.set()
        assert Streamed(list(events_of(response))).meta["status"] == "complete"


def test_without_its_database_a_server_says_so_and_then_recovers(me, outage):
    conversation = me.ask("Hello").id
    with outage():
        assert me.refused("Anyone?", conversation) == (503, "database_unavailable")
    assert me.ask("Back?", conversation).text == "All right."
    assert len(me.history(conversation)) == 4


def test_an_answer_outlasts_a_short_outage(me, provider, outage):
    rest = Event()
    provider.script = [says("Paid ", rest, "for.")]
    with me.asking("Hello") as response:
        events = events_of(response)
        next(events)
        with outage():
            rest.set()
            assert next(events) == ("token", "for.")
            for _ in range(20):
                assert me.refused("Anyone?") == (503, "database_unavailable")
        turn = Streamed(list(events))
    assert (turn.error, me.history(turn.id)[1:]) == (None, [("ASSISTANT", "Paid for.")])


def test_a_long_outage_ends_the_turn_with_an_error_and_keeps_its_question(me, provider, outage):
    rest = Event()
    provider.script = [says("Paid ", rest, "for.")]
    with me.asking("Hello") as response:
        events = events_of(response)
        next(events)
        with outage():
            rest.set()
            turn = Streamed(list(events))
    assert (turn.error, me.history(turn.id)) == ("database_unavailable", [("USER", "Hello")])


def test_a_damaged_checkpoint_is_made_again_from_the_rows(me, site, provider):
    conversation = me.ask("Remember me").id
    with site.database.writing() as connection:
        damaged = chat.checkpoints.update().filter_by(thread_id=conversation)
        assert connection.execute(damaged, {"body": b"\xc1"}).rowcount
    me.ask("Once", conversation)
    assert me.ask("Twice", conversation).text == "All right."
    assert provider.chats[-1]["messages"][1]["content"] == "Remember me"

"""Summarisers that fail, and workers that meet."""

from threading import Event

import pytest
from sqlalchemy import select

from staffdesk.clock import system_clock
from staffdesk.persistence import backlog
from staffdesk.persistence.tables import chat
from tests.running import eventually
from tests.standin import Refusal, says, summarises


def context_of(site, conversation):
    with site.database.reading() as connection:
        return connection.execute(select(chat.contexts).filter_by(session_id=conversation)).first()


def hurry(site, conversation, **values):
    """End the backoff, or the claim, on this conversation's work."""
    with site.database.writing() as connection:
        if values:
            connection.execute(chat.contexts.update().filter_by(session_id=conversation), values)
        backlog.put_off(connection, conversation, system_clock())


def memory_calls(site, conversation):
    with site.database.reading() as connection:
        made = select(chat.usage).filter_by(session_id=conversation, purpose="memory")
        return len(connection.execute(made).all())


def after(gate, stream):
    return says(gate, *stream.parts)


@pytest.mark.parametrize(
    "bad",
    [
        Refusal(500),
        says(),
        says("I cannot summarise that."),
        says('{"compact_summary": ""}'),
        says(*summarises(compact_summary="cut").parts, finish="length"),
    ],
    ids=["fails", "empty", "prose", "blank", "cut off"],
)
def test_a_bad_summary_changes_nothing_and_is_tried_again(me, provider, site, bad):
    conversation = me.talk(10)
    assert me.memory(conversation)["compactSummary"] == "the story"
    before, retried = context_of(site, conversation), Event()
    provider.memory_script = [bad, after(retried, summarises(compact_summary="newer"))]
    me.talk(5, conversation)
    eventually(lambda: not provider.memory_script)
    during = context_of(site, conversation)
    assert (during.version, during.compact_summary, during.failures) == (
        before.version,
        "the story",
        1,
    )
    retried.set()
    assert me.memory(conversation)["compactSummary"] == "newer"


@pytest.mark.parametrize("bad", [says("No."), Refusal(500)], ids=["prose", "fails"])
def test_one_block_that_always_fails_is_passed_over(me, provider, site, bad):
    provider.memory_default = lambda body: bad if "zorblax" in str(body) else summarises()
    conversation = me.talk(9, me.ask("About zorblax").id)
    eventually(lambda: context_of(site, conversation).failures)
    hurry(site, conversation, failures=9)
    assert not me.memory(conversation)["compactSummary"]
    me.talk(5, conversation)
    assert me.memory(conversation)["compactSummary"] == "the story"


@pytest.mark.parametrize("status", [402, 503])
def test_however_long_the_provider_refuses_everything_no_block_is_passed_over(
    me, provider, site, status
):
    provider.memory_default = Refusal(status)
    conversation = me.talk(10)
    eventually(lambda: context_of(site, conversation).failures)
    hurry(site, conversation, failures=100)
    eventually(lambda: context_of(site, conversation).failures > 100)
    assert context_of(site, conversation).version == 0
    provider.memory_default = summarises
    eventually(lambda: hurry(site, conversation) or context_of(site, conversation).version)
    assert me.memory(conversation)["compactSummary"] == "the story"


def test_a_summary_that_could_not_be_saved_is_made_again(me, provider, site, outage):
    written = Event()
    provider.memory_script = [after(written, summarises())]
    conversation = me.talk(10)
    eventually(lambda: provider.memory_calls)
    with outage():
        written.set()
        eventually(lambda: provider.memory_calls[1:] or context_of(site, conversation).version)
    assert me.memory(conversation)["compactSummary"] == "the story"


def test_of_two_workers_on_one_conversation_one_result_wins(me, provider, site):
    late = Event()
    provider.memory_script = [after(late, summarises(compact_summary="too late"))]
    conversation = me.talk(10)
    eventually(lambda: provider.memory_calls)
    eventually(lambda: hurry(site, conversation) or context_of(site, conversation).version)
    late.set()
    eventually(lambda: memory_calls(site, conversation) == 2)
    assert me.memory(conversation)["compactSummary"] == "the story"
    assert context_of(site, conversation).version == 1


def test_a_summary_of_a_deleted_conversation_is_thrown_away(me, elsewhere, provider, site):
    late = Event()
    provider.memory_script = [after(late, summarises(facts=["Remark number 1."]))]
    conversation = me.talk(10)
    eventually(lambda: provider.memory_calls)
    elsewhere.delete(f"/assistant/conversations/{conversation}")
    late.set()
    eventually(lambda: memory_calls(site, conversation))
    with site.database.reading() as connection:
        for table in (chat.contexts, chat.summaries, chat.facts, chat.messages):
            assert not connection.execute(select(table).filter_by(session_id=conversation)).all()

"""`first_format.sql` is a dump of a database in the first format. It is never made again."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from staffdesk import Assistant
from staffdesk.memory import store
from staffdesk.persistence import conversations, messages
from staffdesk.persistence.checkpointer import SqlCheckpointer
from staffdesk.persistence.database import Database
from staffdesk.persistence.migrations import VERSION_TABLE
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel, call
from tests.audit import audit

THEN = datetime.fromisoformat("2027-01-06T10:00+08:00")
TOKEN = "sd_of-the-first-format"


@pytest.fixture
def file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "staffdesk.db")) as connection:
        connection.executescript(Path(__file__).with_name("first_format.sql").read_text("utf-8"))
    return tmp_path / "staffdesk.db"


def test_migrating_keeps_every_value(file):
    with closing(sqlite3.connect(file)) as connection:
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        queries = []
        for (name,) in set(names) - {(VERSION_TABLE,), ("sqlite_sequence",)}:
            listed = (f'"{row[1]}"' for row in connection.execute(f"PRAGMA table_info({name})"))
            queries.append(f"SELECT {', '.join(listed)} FROM {name}")
        before = [set(connection.execute(query)) for query in queries]
        Database.open(Settings(home=file.parent)).close()
        assert [set(connection.execute(query)) for query in queries] == before
        assert sum(map(bool, before)) >= 20


async def test_its_token_conversation_memory_records_and_draft_all_still_work(file):
    reading = [call("get_attendance", month="2026-12"), call("get_payslip"), call("get_leave")]
    model = ScriptedModel(reading, "Here they are.")
    async with Assistant(Settings(home=file.parent), model=model, clock=lambda: THEN) as assistant:
        me, read = (await assistant.authenticate(TOKEN)).id, assistant.database.read
        (conversation,) = await read(conversations.recent, me, 10)
        memory = await read(store.overview, me, conversation.id)
        assert (conversation.message_count, len(memory.summaries), len(memory.facts)) == (24, 1, 1)
        thread = {"configurable": {"thread_id": conversation.id}}
        saved = await SqlCheckpointer(assistant.database).aget_tuple(thread)
        assert saved.checkpoint["channel_values"]["messages"][-1].content == "请确认。"

        answer = await assistant.ask(me, "Where is my bicycle parked?", conversation.id)
        prompt = "".join(message.content for message in model.prompts[0])
        for remembered in ("behind the bakery", "我对花生过敏", "They talked of lunch", "请确认。"):
            assert remembered in prompt
        attendance, pay, leave = (str(used.result) for used in answer.tools)
        assert ("'late_minutes': 17" in attendance, "8765.43" in pay, "approved" in leave) == (
            True,
            True,
            True,
        )

        drafting, *_ = await read(messages.page, conversation.id, 3, None)
        draft = json.loads(drafting.exchanges[0]["result"])["action"]
        assert assistant.desk.leave.confirm(me, draft["id"], THEN)["request_status"] == "pending"
        assert not +await read(audit, me)

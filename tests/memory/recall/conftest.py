from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import insert

from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.recall import Query, Recall
from staffdesk.persistence.tables.chat import messages, sessions

NOW = datetime(2026, 6, 10, 4, tzinfo=UTC)


class Desk:
    """Stores rounds as the assistant would, and asks recall about them."""

    zone = ZoneInfo("Asia/Shanghai")

    def __init__(self, database):
        self.database, self.recall, self.rounds, self.erasures = database, Recall(database), {}, 0

    def say(self, text, answer="OK.", *, session="a", employee="E1", at=NOW, tools=False):
        """Returns the id of the user's message."""
        with self.database.writing() as connection:
            if session not in self.rounds:
                blank = {"title": "", "message_count": 0, "rounds": 0, "stop_requested": False}
                row = {"id": session, "employee_id": employee, "created_at": at, "updated_at": at}
                connection.execute(insert(sessions), row | blank)
            self.rounds[session] = self.rounds.get(session, 0) + 1
            shared = {"session_id": session, "employee_id": employee, "created_at": at}
            shared |= {"round": self.rounds[session], "status": "complete", "excluded": False}

            def store(role, content, exchanges=None):
                row = {"role": role, "content": content, "tokens": count_tokens(content)}
                row |= shared | {"exchanges": exchanges}
                return connection.execute(insert(messages), row).inserted_primary_key[0]

            asked = store("USER", text)
            if answer:
                store("ASSISTANT", answer, [{"name": "lookup"}] if tools else None)
        return asked

    def chatter(self, rounds=12, **where):
        things = ["kettle", "ladder", "pillow", "curtain", "stapler", "bucket", "mirror"]
        states = ["squeaks", "leaks", "wobbles", "vanished", "arrived"]
        for n in range(rounds):
            self.say(f"The {things[n % 7]} {states[n % 5]}.", **where)

    def query(self, text, *, session="a", employee="E1", budget=3000, window=5, kept=5):
        asked = self.say(text, None, session=session, employee=employee)
        before, now = self.rounds[session] - 1, NOW.astimezone(self.zone)
        return Query(
            employee,
            session,
            text,
            asked,
            now,
            before - window,
            before - kept,
            budget,
            self.erasures,
        )

    async def ask(self, text, **options):
        return [passage.text for passage in await self.recall.search(self.query(text, **options))]


@pytest.fixture
async def desk(database):
    desk = Desk(database)
    yield desk
    await desk.recall.close()

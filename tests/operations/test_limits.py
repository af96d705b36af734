"""Rate, daily tokens and retention, on the real application with a clock that the test moves."""

from contextlib import contextmanager
from datetime import datetime, timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import insert, select

from staffdesk.assistant import Assistant
from staffdesk.persistence import access_tokens
from staffdesk.persistence.tables import chat, hr
from staffdesk.server import create_app
from staffdesk.testing import ScriptedModel
from tests.deployment import refusal
from tests.running import eventually


class Office:
    def __init__(self, settings, database):
        self.settings, self.database = settings, database
        self.now = datetime.fromisoformat("2026-10-09T23:00+08:00")
        with database.writing() as connection:
            connection.execute(insert(hr.people).values(source=""), [{"id": "A"}, {"id": "B"}])

    @contextmanager
    def serving(self, **changes):
        settings, model = self.settings.model_copy(update=changes), ScriptedModel(default="Yes.")
        app = create_app(lambda: Assistant(settings, model=model, clock=lambda: self.now))
        with TestClient(app) as self.client:
            yield

    def ask(self, who, message="hello", conversation=None):
        with self.database.writing() as connection:
            token = access_tokens.issue(connection, who, self.now, timedelta(days=1))
        body = {"message": message, "conversationId": conversation}
        headers = {"Authorization": f"Bearer {token}"}
        return self.client.post("/assistant/chat", json=body, headers=headers)

    def column(self, column):
        with self.database.reading() as connection:
            return connection.scalars(select(column)).all()


@pytest.fixture
def office(settings, database):
    return Office(settings, database)


def test_a_message_past_the_rate_is_refused_until_the_minute_is_over(office):
    with office.serving(rate_limit=2):
        assert [office.ask(who).status_code for who in "AAB"] == [200] * 3
        office.now += timedelta(seconds=45)
        refused = office.ask("A", "one too many")
        assert (*refusal(refused), refused.headers["Retry-After"]) == (429, "rate_limited", "15")
        assert "one too many" not in office.column(chat.messages.c.content)
        office.now += timedelta(seconds=15)
        assert office.ask("A").is_success


def test_the_daily_allowance_starts_again_at_the_companys_midnight(office):
    with office.serving(daily_tokens=50):
        assert office.ask("A").is_success
        refused = office.ask("A")
        assert (*refusal(refused), refused.headers["Retry-After"]) == (429, "daily_tokens", "3600")
        assert office.ask("B").is_success
        office.now += timedelta(hours=1)
        assert office.ask("A").is_success


def test_the_longest_message_is_a_setting_and_the_refusal_states_it(office):
    with office.serving(max_message_chars=1234):
        assert office.ask("A", "假" * 1234).is_success
        assert refusal(refused := office.ask("A", "假" * 1235)) == (413, "message_too_long")
        assert "1,234" in refused.text


@pytest.mark.parametrize(("days", "kept"), [(30, {"resumed"}), (None, {"resumed", "forgotten"})])
def test_retention_deletes_conversations_by_their_last_use_and_only_if_set(office, days, kept):
    with office.serving():
        office.ask("A", "forgotten")
        resumed = office.ask("B", "resumed").headers["X-Conversation-Id"]
        office.now += timedelta(days=2)
        office.ask("B", conversation=resumed)
    office.now += timedelta(days=29)
    with office.serving(retention_days=days):
        eventually(lambda: not office.column(chat.tokens.c.digest))  # expired ones go last
    assert set(office.column(chat.messages.c.content)) - {"hello", "Yes."} == kept
    assert len(set(office.column(chat.checkpoints.c.thread_id))) == len(kept)
    assert len(office.column(chat.usage.c.id)) == 3

import asyncio
import socket
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from threading import Barrier, BrokenBarrierError

import pytest
from sqlalchemy import Column, MetaData, Table, func, select
from sqlalchemy.exc import DBAPIError

from staffdesk.errors import Misconfigured, Unavailable
from staffdesk.persistence import engines, messages, owners, rounds
from staffdesk.persistence.database import Database
from staffdesk.persistence.messages import Message
from staffdesk.persistence.owners import Allowance
from staffdesk.persistence.tables import chat, columns, hr
from staffdesk.persistence.usage import Spend
from staffdesk.settings import Settings
from tests.databases import SERVER
from tests.faults.outages import Relay

on_a_server = pytest.mark.skipif(not SERVER, reason="needs TEST_DATABASE_URL")


def test_values_come_back_exact_and_keys_are_compared_exactly(database):
    row = {
        "text": "😀假" * 50_000,
        "body": bytes(range(256)) * 1000,
        "at": datetime(2027, 1, 1, 7, 59, 59, 999_999, timezone(timedelta(hours=8))),
        "amount": Decimal("-123456789.000001"),
    }
    kinds = (columns.LongText, columns.LongBytes, columns.Moment, columns.Exact)
    key = Column("key", columns.Key(2), primary_key=True)
    table = Table("trial", MetaData(), key, *map(Column, row, kinds, strict=True))
    keys = ["a", "A", "a ", "á", "😀", "😁", "_"]
    with database.writing() as connection:
        table.create(connection)
        connection.execute(table.insert(), [{"key": each, **row} for each in keys])
        assert connection.scalars(select(key).order_by(key)).all() == sorted(keys)
        assert connection.execute(select(table).where(key == "a")).one() == ("a", *row.values())
        table.drop(connection)


@pytest.mark.parametrize(
    "url",
    [
        "secret",
        "oracle://u:secret@h/d",
        "postgresql://u:secret@h",
        "mysql://u:secret@h:x/d",
        "sqlite://",
    ],
)
def test_a_url_that_cannot_be_used_is_explained_and_not_echoed(url):
    with pytest.raises(Misconfigured, match="STAFFDESK_DATABASE_URL must be") as raised:
        Database(url)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"),
    [("postgresql+asyncpg", "psycopg", "postgres"), ("mariadb", "pymysql", "mysql")],
)
def test_a_missing_driver_is_named_with_its_extra(monkeypatch, scheme, driver, extra):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(Misconfigured, match=rf"\[{extra}\]"):
        Database(f"{scheme}://127.0.0.1/staffdesk")


@pytest.mark.parametrize(("scheme", "driver"), [("postgresql", "psycopg"), ("mysql", "pymysql")])
def test_a_server_that_cannot_be_reached_is_reported_with_the_cause(scheme, driver):
    pytest.importorskip(driver)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"{scheme}://user:secret@127.0.0.1:{reserved.getsockname()[1]}/staffdesk"
        with pytest.raises(Unavailable, match="refused") as raised:
            Database.open(Settings(database_url=url))
    assert "secret" not in str(raised.value)


def test_a_file_that_is_no_database_is_reported_and_left_alone(tmp_path):
    (file := tmp_path / "staffdesk.db").write_text("name,department\n" * 100)
    with pytest.raises(Unavailable, match="not a database"):
        Database.open(Settings(home=tmp_path))
    assert file.read_text() == "name,department\n" * 100


async def test_an_answer_whose_commit_went_unacknowledged_is_not_stored_or_billed_again(database):
    now, asked = datetime.now(UTC), rounds.Question("E001", "Hello", 1)
    turn = await database.write(rounds.admit, asked, Allowance(), timedelta(seconds=5), now)
    answer = Message(0, turn.question.session_id, 1, "ASSISTANT", "Hi", 1, now)
    outcome = (turn, answer, [Spend("chat", "m", 1, 0, 1, False, None, 1)], False, now)
    stored = await database.write(rounds.store_answer, *outcome)
    assert await database.write(rounds.store_answer_once, *outcome) == stored
    assert len(await database.read(messages.in_rounds, answer.session_id, 0, 1)) == 2
    assert await database.read(lambda c: c.scalar(select(func.count(chat.usage.c.id)))) == 1


@on_a_server
async def test_both_sides_of_a_deadlock_get_done(database):
    locks, each_has_one = hr.leave_locks, Barrier(2)
    rows = [{"person_id": who, "changes": 0} for who in "ab"]
    await database.write(lambda connection: connection.execute(locks.insert(), rows))

    def change(connection, order):
        for who in order:
            counting = locks.update().values(changes=locks.c.changes + 1)
            connection.execute(counting.filter_by(person_id=who))
            with suppress(BrokenBarrierError):
                each_has_one.wait()
                each_has_one.abort()

    await asyncio.gather(database.write(change, "ab"), database.write(change, "ba"))
    assert await database.read(lambda c: c.scalars(select(locks.c.changes)).all()) == [2, 2]


@on_a_server
async def test_connections_that_died_in_the_pool_fail_no_query(settings):
    with Relay(settings.database_url) as relay, closing(Database(relay.url)) as database:

        def many():
            return asyncio.gather(
                *(database.read(lambda c: c.scalar(select(1))) for _ in range(30))
            )

        await many()
        with relay.cut():
            pass
        assert await many() == [1] * 30


@on_a_server
def test_a_process_that_froze_in_a_transaction_loses_its_locks(database, settings, monkeypatch):
    def lock(connection):
        owners.lock(connection, "E001", datetime.now(UTC))

    monkeypatch.setattr(engines, "ABANDONED_SECONDS", 1)
    with closing(Database.at(settings)) as frozen, frozen.engine.connect() as abandoned:
        lock(abandoned)
        with database.writing() as connection:
            lock(connection)
        with pytest.raises(DBAPIError):
            abandoned.commit()


@on_a_server
def test_the_wait_for_a_lock_ends_with_a_clear_error(database, settings, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 1)
    with database.writing() as holding, closing(Database.at(settings)) as other:
        owners.lock(holding, "E001", datetime.now(UTC))
        with pytest.raises(Unavailable), other.writing() as waiting:
            owners.lock(waiting, "E001", datetime.now(UTC))

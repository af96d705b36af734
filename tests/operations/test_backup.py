import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from staffdesk.assistant import Assistant
from staffdesk.errors import Conflict, Invalid, NotFound
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel
from tests.databases import SERVER
from tests.running import eventually


@pytest.fixture
def small(tmp_path):
    Database.open(settings := Settings(home=tmp_path / "home")).close()
    settings.secret()
    return settings


def open_to_others(folder):
    return [path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


@pytest.mark.skipif(bool(SERVER), reason="The command is for SQLite.")
async def test_a_backup_taken_during_turns_restores_all_that_was_answered(
    company, server, provider, run, tmp_path
):
    me, answered, done = company.client(server, "E006"), [], Event()
    conversation, key = me.ask("The password is swordfish.").id, company.settings.secret()

    def keep_asking():
        while not done.is_set():
            answered.append(me.ask("hello").meta["messageId"])

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            before = eventually(lambda: answered[2:] and set(answered))
            run(company.settings, "backup", tmp_path / "backup")
        finally:
            done.set()
        asking.result()

    run(elsewhere := Settings(home=tmp_path / "restored"), "restore", tmp_path / "backup")
    assert elsewhere.secret() == key
    with closing(sqlite3.connect(elsewhere.home / "staffdesk.db")) as copy:
        assert before <= {row[0] for row in copy.execute("SELECT id FROM ast_chat_message")}
    async with Assistant(elsewhere, model=(model := ScriptedModel("Yes."))) as assistant:
        person = await assistant.authenticate(me.headers["Authorization"].split()[1])
        assert (await assistant.ask(person.id, "Go on.", conversation)).text == "Yes."
    assert "The password is swordfish." in [message.content for message in model.prompts[0]]


def test_neither_command_replaces_anything(small, run, tmp_path):
    run(small, "backup", folder := tmp_path / "backup")
    with pytest.raises(Conflict, match="there already"):
        run(small, "backup", folder)
    with pytest.raises(Conflict, match="in the way"):
        run(small, "restore", folder)
    (other := Settings(home=tmp_path / "other")).secret()
    with pytest.raises(Conflict, match=r"secret\.key"):
        run(other, "restore", folder)


def test_a_damaged_or_missing_backup_leaves_nothing_behind(small, run, tmp_path):
    run(small, "backup", folder := tmp_path / "backup")
    os.truncate(folder / "staffdesk.db", 20_000)
    fresh = Settings(home=tmp_path / "fresh")
    with pytest.raises(Invalid, match="was not written"):
        run(fresh, "restore", folder)
    with pytest.raises(NotFound):
        run(fresh, "restore", tmp_path)
    with pytest.raises(NotFound):
        run(fresh, "backup", tmp_path / "of nothing")
    assert list(fresh.home.iterdir()) == []


def test_another_database_is_left_to_its_own_tool(run, tmp_path):
    settings = Settings(home=tmp_path, database_url="postgresql://127.0.0.1/unused")
    with pytest.raises(Invalid, match="pg_dump"):
        run(settings, "backup", tmp_path / "backup")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes.")
def test_data_keys_and_copies_are_their_owners_alone(company, server, small, run, tmp_path):
    (made := tmp_path / "made").mkdir(0o700)
    run(small, "backup", made / "backup")
    run(Settings(home=made / "restored"), "restore", made / "backup")
    run(Settings(home=made, database_url=f"sqlite:///{made}/by-url.db"), "init")
    run(company.settings, "export-employee", "E001", made / "E001.json")
    company.settings.secret()
    assert open_to_others(made) == open_to_others(company.settings.home) == []

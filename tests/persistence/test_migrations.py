import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import Engine, event, inspect, text

from staffdesk.errors import Misconfigured
from staffdesk.persistence.database import Database
from staffdesk.persistence.migrations import VERSION_TABLE
from staffdesk.persistence.tables import every_table
from tests.databases import fresh_database

OPENING = """
import sys
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
"""
TOGETHER = f"""{OPENING}
import staffdesk.persistence.migrations.upgrading
from sqlalchemy import Engine, event
report = lambda *call: "CREATE TABLE hr_punch" in call[2] and print("made")
event.listen(Engine, "after_cursor_execute", report)
print("ready", flush=True)
sys.stdin.read()
Database.open(Settings())
"""


def shape(database):
    """The tables as the database itself describes them."""
    with database.reading() as connection:
        described = inspect(connection)
        return {
            name: (
                sorted(map(repr, described.get_columns(name))),
                described.get_pk_constraint(name),
                described.get_foreign_keys(name),
                sorted(map(repr, described.get_indexes(name))),
                described.get_unique_constraints(name),
                described.get_table_options(name),
            )
            for name in described.get_table_names()
            if name != VERSION_TABLE
        }


def test_the_migrations_make_exactly_the_tables_in_the_code(settings, tmp_path):
    with (
        closing(Database.open(settings)) as migrated,
        fresh_database(tmp_path / "declared") as other,
        closing(Database.at(other)) as declared,
    ):
        with declared.writing() as connection:
            every_table().create_all(connection)
        assert shape(migrated) == shape(declared)


def test_processes_that_start_together_migrate_once(settings):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {**os.environ, **settings.as_environment()}
    started = [
        subprocess.Popen([sys.executable, "-c", TOGETHER], env=environment, **pipes)
        for _ in range(3)
    ]
    assert [process.stdout.readline() for process in started] == ["ready\n"] * 3
    with ThreadPoolExecutor(3) as threads:
        said = list(threads.map(lambda process: process.communicate("")[0], started))
    assert [process.returncode for process in started] == [0] * 3
    assert sorted(said) == ["", "", "made\n"]


def test_an_interrupted_migration_is_completed_by_the_next_start(settings):
    def interrupt(_connection, _cursor, statement, *_more):
        if "CREATE TABLE hr_person " in statement:  # its indexes are still to come
            raise InterruptedError

    event.listen(Engine, "after_cursor_execute", interrupt)
    try:
        with pytest.raises(InterruptedError):
            Database.open(settings)
    finally:
        event.remove(Engine, "after_cursor_execute", interrupt)
    with closing(Database.open(settings)) as database, database.reading() as connection:
        assert set(inspect(connection).get_table_names()) == {VERSION_TABLE, *every_table().tables}
        made = {index["name"] for index in inspect(connection).get_indexes("hr_person")}
        assert made == {index.name for index in every_table().tables["hr_person"].indexes}


def test_an_up_to_date_database_is_opened_without_alembic(settings, database):
    script = f"{OPENING}Database.open(Settings()); sys.exit('alembic' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | settings.as_environment(), check=True
    )


def test_a_database_from_a_later_version_is_refused(settings):
    with closing(Database.open(settings)) as database, database.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(Misconfigured, match=r"format 9999.*Upgrade staffdesk"):
        Database.open(settings)

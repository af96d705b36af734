"""Fresh databases for tests: SQLite files, or databases on the server at `TEST_DATABASE_URL`."""

import os
import shutil
from contextlib import contextmanager
from secrets import token_hex

from sqlalchemy import make_url

from staffdesk.persistence.database import Database
from staffdesk.persistence.engines import engine_for
from staffdesk.persistence.tables import every_table
from staffdesk.settings import Settings

SERVER = os.environ.get("TEST_DATABASE_URL")


@contextmanager
def fresh_database(home, server=SERVER):
    """Settings for an empty database. `as_environment()` passes them to a process."""
    if not server:
        yield Settings(home=home)
        return
    name, engine = f"staffdesk_{token_hex(6)}", engine_for(server)
    force = "WITH (FORCE)" if engine.dialect.name == "postgresql" else ""

    def run(statement):
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(statement)
        engine.dispose()

    run(f"CREATE DATABASE {name}")
    try:
        url = make_url(server).set(database=name).render_as_string(hide_password=False)
        yield Settings(home=home, database_url=url)
    finally:
        run(f"DROP DATABASE {name} {force}")


def empty(database):
    with database.writing() as connection:
        for table in reversed(every_table().sorted_tables):
            connection.execute(table.delete())


def migrated(settings, template):
    """The open database. A SQLite file starts as a copy of `template`, which is quicker."""
    if not settings.database_url and not (file := settings.folder() / "staffdesk.db").exists():
        if not (template / file.name).exists():
            Database.open(Settings(home=template)).close()
        shutil.copy(template / file.name, file)
    return Database.open(settings)

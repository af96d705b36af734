import asyncio
import json
from datetime import datetime
from io import BytesIO
from pathlib import Path

import pytest
from openpyxl import Workbook
from sqlalchemy import select, update

from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.hr.importing import Importer
from staffdesk.persistence.tables import hr
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import Toolbox

SAMPLES = Path(__file__).parents[2] / "samples"


class Admin:
    """Imports files into a real database, and asks the tools, on 2026-10-09."""

    def __init__(self, database):
        self.database = database
        self.now = datetime.fromisoformat("2026-10-09T10:00+08:00")
        self.configure()

    def configure(self, **settings):
        company = Company(**settings)
        self.importer = Importer(self.database, company, b"key", clock=lambda: self.now)
        self.desk = Desk(self.database, company, clock=lambda: self.now)
        self.toolbox = Toolbox(hr_tools(self.desk))

    def samples(self, *names, **options):
        return [self.importer.run(n, (SAMPLES / n).read_bytes(), **options) for n in names][-1]

    def csv(self, *lines, name="file.csv", **options):
        return self.importer.run(name, "\n".join(lines).encode(), **options)

    def xlsx(self, name="file.xlsx", **sheets):
        """Rows are lists of cells, or text with commas."""
        book = Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row.split(",") if isinstance(row, str) else row)
        book.save(file := BytesIO())
        return self.importer.run(name, file.getvalue())

    def person(self, key):
        return self.desk.identify(key)

    def ask(self, tool, key, **arguments):
        """A leaver cannot sign in, so one is first taken back on."""
        person = self.person(key)
        if not person.active:
            with self.database.writing() as connection:
                row = update(hr.people).where(hr.people.c.id == person.id)
                connection.execute(row.values(has_left=False, left_on=None))
        caller = Caller(person.id, self.now, "zh")
        return json.loads(asyncio.run(self.toolbox.run(tool, arguments, caller)).json)

    def september(self, key):
        return self.ask("get_attendance", key, month="2026-09")

    def rows(self, table):
        with self.database.reading() as connection:
            return connection.execute(select(table).order_by(*table.primary_key)).all()


@pytest.fixture
def admin(database):
    return Admin(database)


@pytest.fixture
def samples():
    return SAMPLES


@pytest.fixture
def expected():
    return json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))["files"]

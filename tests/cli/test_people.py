from datetime import datetime

import pytest
import typer
from openpyxl import load_workbook
from sqlalchemy import insert
from typer.testing import CliRunner

from staffdesk.cli import people
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.hr.leave.requests import Wish
from staffdesk.persistence.tables import hr

NOW = datetime.fromisoformat("2027-01-06T10:00+08:00")


@pytest.fixture
def run(settings, database, monkeypatch):
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)
    with database.writing() as connection:
        for key, name, left in ("01", "林知夏", 0), ("02", "[bold]Meg", 0), ("03", "Lee", 1):
            connection.execute(
                insert(hr.people).values(id=key, name=name, has_left=left, source="")
            )
    app = typer.Typer()
    app.add_typer(people.app, name="people")
    app.command()(people.export_leave)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)))


def test_roles_that_are_named_show_in_the_list(run):
    assert run("people", "admin", "02").output == "[bold]Meg (02) is an HR admin.\n"
    assert "reports to [bold]Meg" in run("people", "manager", "林知夏", "--to", "02").output
    assert [line.split() for line in run("people", "list").output.splitlines()[1:]] == [
        ["01", "林知夏", "[bold]Meg"],
        ["02", "[bold]Meg", "HR", "admin,", "manager"],
    ]
    assert "left" in run("people", "list", "lee", "--leavers").output


def test_a_manager_is_never_removed_by_leaving_out_an_option(run):
    assert run("people", "manager", "01").exit_code == 2


def test_an_admin_cancels_leave_and_the_export_shows_it(run, database, tmp_path):
    leave = Desk(database, Company()).leave
    draft = leave.draft("01", Wish("事假", "2027-01-11"), NOW)
    request = leave.confirm("01", draft["id"], NOW)["request_id"]
    run("people", "admin", "02")
    assert run("people", "cancel-leave", request, "--as", "02").exit_code == 0

    file = tmp_path / "leave.xlsx"
    assert "Requests: 1" in run("export-leave", file, "--zh", "--period", "2027-01").output
    assert {request, "林知夏", "事假", "已撤销"} <= set(list(load_workbook(file).active.values)[1])
    assert "Requests: 0" in run("export-leave", tmp_path / "old.xlsx", "--period", "2026").output
    assert "exists" in str(run("export-leave", file).exception)

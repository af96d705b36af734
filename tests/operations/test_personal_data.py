import json
import subprocess
import sys
from datetime import date, timedelta

import pytest

from staffdesk.errors import Invalid
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.hr.importing import Importer
from staffdesk.persistence.tables import every_table, hr
from tests.deployment import refusal
from tests.standin import calls


def tables_that_hold(database, text):
    with database.reading() as connection:
        return {
            table.name
            for table in every_table().sorted_tables
            if text in str(connection.execute(table.select()).all())
        }


@pytest.fixture
def busy(company, server, provider):
    """Gives an employee who has said `word`, had it summarised, and given it as a reason."""

    def employee(word):
        me = company.client(server, who := company.newcomer())
        start, end = (str(date.today() + timedelta(days)) for days in (30, 41))
        wish = {"leave_type": "事假", "start": start, "end": end, "reason": word}
        provider.script = [calls("request_leave", wish)]
        turn = me.ask(f"I am off to {word}.")
        me.post(f"/assistant/actions/{turn.all('action')[0]['id']}/confirm").raise_for_status()
        me.post(f"/assistant/conversations/{turn.id}/memory/compress").raise_for_status()
        me.memory(turn.id)
        return who, me

    return employee


def test_an_export_holds_their_words_and_pay_and_nobody_elses(company, busy, run, tmp_path):
    (who, _), _ = busy("timbuktu"), busy("samarkand")
    run(company.settings, "export-employee", who, file := tmp_path / "theirs.json")
    tables = json.loads(text := file.read_text("utf-8"))
    assert tables["ast_chat_message"][0]["content"] == "I am off to timbuktu."
    assert {row["person_id"] for row in tables["hr_payslip"]} == {who}
    assert tables_that_hold(company.database, "timbuktu") - tables.keys() <= {"ast_checkpoint"}
    assert "samarkand" not in text
    assert not {"ast_access_token", "ast_account"} & tables.keys()
    with pytest.raises(Invalid, match="exists"):
        run(company.settings, "export-employee", who, file)


def test_erasure_leaves_only_an_id_and_touches_nobody_else(company, busy, run):
    (who, me), (_, colleague) = busy("kathmandu"), busy("valparaiso")
    theirs, database = tables_that_hold(company.database, "valparaiso"), company.database
    assert run(company.settings, "erase-employee", who, typed="n\n").exit_code == 1
    assert tables_that_hold(database, "kathmandu") == theirs

    run(company.settings, "erase-employee", who, "--yes")
    assert tables_that_hold(database, "kathmandu") == set()
    assert tables_that_hold(database, f"'{who}'") == {"ast_chat_owner"}
    assert refusal(me.get("/assistant/me")) == (401, "unauthenticated")
    assert tables_that_hold(database, "valparaiso") == theirs
    assert colleague.ask("hello").error is None
    for file in company.settings.home.glob("staffdesk.db*"):
        assert "kathmandu" not in read_elsewhere(file)


def read_elsewhere(file):
    """Closing the file in this process would drop the locks that SQLite holds on it here."""
    script = "import sys; print(open(sys.argv[1], 'rb').read())"
    return subprocess.check_output([sys.executable, "-c", script, file], text=True)


def test_a_running_server_recalls_nothing_of_erased_conversations(company, busy, provider, run):
    who, me = busy("ulaanbaatar")
    question = "Where did I say I was off to?"
    me.ask(question)
    assert "ulaanbaatar" in str(provider.chats[-1])
    run(company.settings, "erase-employee", who, "--only-conversations", "--yes")
    me.ask(question)
    assert "ulaanbaatar" not in str(provider.chats[-1])
    assert "hr_leave_request" in tables_that_hold(company.database, "ulaanbaatar")


def test_someone_known_only_to_another_hr_source_is_erased_by_id(company, server, provider, run):
    company.client(server, who := company.newcomer()).ask("I am off to reykjavik.")
    with company.database.writing() as connection:
        connection.execute(hr.people.delete().filter_by(id=who))
    run(company.settings, "erase-employee", who, "--yes")
    assert tables_that_hold(company.database, "reykjavik") == set()


def test_a_later_import_brings_back_nothing_that_was_erased(settings, database, run):
    def take(*lines):
        Importer(database, Company(), settings.secret()).run("file.csv", "\n".join(lines).encode())

    take("工号,姓名,入职日期,邮箱", "A1,试甲,2020-01-01,a@example.com", "A2,试乙,2020-01-01,")
    take("工号,姓名,月份,实发工资", "A1,试甲,2026-09,80", "A2,试乙,2026-09,90")
    run(settings, "erase-employee", "a@example.com", "--yes")
    take("工号,姓名,月份,实发工资", "A2,试乙,2026-10,90")
    assert tables_that_hold(database, "试甲") == tables_that_hold(database, "a@example") == set()
    assert len(Desk(database, Company()).source.payslips("A2")) == 2

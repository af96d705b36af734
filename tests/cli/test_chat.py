import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from staffdesk.assistant import Assistant
from staffdesk.cli import app
from staffdesk.errors import NotFound, Unavailable
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables import hr
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel
from tests.standin import Refusal, calls, never_ends, says

# Longer than any holiday, so that it holds a working day whenever the test is run.
DAYS_OFF = calls("request_leave", {"leave_type": "personal", "start": "in 60 days to in 72 days"})


@pytest.fixture(scope="module")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    done = CliRunner().invoke(app, ["init", "--demo"], env={"STAFFDESK_HOME": str(home)})
    assert done.exit_code == 0
    return home


@pytest.fixture
def home(demo_home, tmp_path):
    return shutil.copytree(demo_home, tmp_path / "home")


@pytest.fixture
def environment(home, provider):
    return {"STAFFDESK_HOME": str(home), **provider.environment()}


@pytest.fixture
def run(environment):
    return lambda *words, typed=None: CliRunner().invoke(
        app, words, input=typed, env=environment, catch_exceptions=False
    )


def requests_in(home):
    database = Database.open(Settings(home=home))
    with database.engine.connect() as connection:
        found = set(connection.scalars(select(hr.leave_requests.c.id)))
    database.close()
    return found


def turns_of(request):
    return [m["content"].splitlines()[-1] for m in request["messages"] if m["role"] != "system"]


def test_only_the_answer_is_on_standard_output_and_the_tools_figures_beside_it(run, provider):
    provider.script = [calls("get_leave"), says("Plenty ", "[bold]left.")]
    done = run("chat", "--as", "E001", "How much leave do I have?")
    assert done.stdout == "Plenty [bold]left.\n"
    assert "get_leave({}) → " in done.stderr
    assert '"remaining":' in done.stderr


def test_a_later_command_goes_on_with_the_conversation_only_when_told_to(run, provider):
    run("chat", "--as", "E001", "One")
    run("chat", "--as", "E001", "--continue", "Two")
    run("chat", "--as", "E002", "--continue", "Three")
    run("chat", "--as", "E001", "Four")
    assert list(map(turns_of, provider.chats[1:])) == [
        ["One", "All right.", "Two"],
        ["Three"],
        ["Four"],
    ]


@pytest.fixture
async def conversation(home):
    async with Assistant(Settings(home=home), model=ScriptedModel("Noted.")) as assistant:
        return (await assistant.ask("E002", "A secret")).conversation_id


def test_a_conversation_opens_by_its_id_for_its_owner_alone(run, provider, conversation):
    with pytest.raises(NotFound):
        run("chat", "--as", "E001", "--conversation", conversation, "Go on")
    run("chat", "--as", "E002", "--conversation", conversation, "Go on")
    assert list(map(turns_of, provider.chats)) == [["A secret", "Noted.", "Go on"]]


def test_a_failure_ends_one_question_but_not_a_sitting(run, provider):
    provider.script = [Refusal(401), Refusal(401)]
    with pytest.raises(Unavailable, match="STAFFDESK_API_KEY"):
        run("chat", "--as", "E001", "One")
    done = run("chat", "--as", "E001", typed="Two\n\n/new\nThree\n/quit\nFour\n")
    assert "STAFFDESK_API_KEY" in done.stderr
    assert "All right." in done.stdout
    assert list(map(turns_of, provider.chats)) == [["One"], ["Two"], ["Three"]]


@pytest.mark.parametrize(("reply", "filed"), [("y\n", 1), ("确认\n", 1), ("\n", 0), ("", 0)])
def test_leave_is_filed_only_on_a_yes(run, provider, home, reply, filed):
    before = requests_in(home)
    provider.script = [DAYS_OFF]
    done = run("chat", "--as", "E001", typed=f"Some days off, please\n{reply}")
    assert "Confirm? [y/N]" in done.stdout
    assert len(requests_in(home) - before) == filed


def test_one_question_leaves_its_draft_unfiled(run, provider, home):
    before = requests_in(home)
    provider.script = [DAYS_OFF]
    assert "not filed: " in run("chat", "--as", "E001", "Some days off, please").stderr
    assert requests_in(home) == before


def test_at_a_terminal_ctrl_c_stops_the_answer_and_the_model_cannot_send_escapes(
    provider, environment
):
    provider.script = [never_ends("\x1b]0;title\x07Once upon"), says("Still here.")]
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "staffdesk", "chat", "--as", "E001"]
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen = bytearray()

    def wait_for(text):
        start = len(screen)
        while text not in screen[start:]:
            screen.extend(os.read(ours, 1))

    with subprocess.Popen(command, env=os.environ | environment, **ends) as chat:
        os.close(theirs)
        try:
            for asked, said in (b"A story\n", b"Once upon"), (b"Hello\n", b"Still here."):
                wait_for(b"> ")
                os.write(ours, asked)
                wait_for(said)
                if said == b"Once upon":
                    chat.send_signal(signal.SIGINT)
            wait_for(b"> ")
            os.write(ours, b"/quit\n")
            assert chat.wait(120) == 0
        finally:
            chat.kill()
            os.close(ours)
    assert b"\x1b]0;" not in screen


async def test_a_printed_token_signs_its_employee_in(run, home):
    token = run("token", "E002").stdout.strip()
    async with Assistant(Settings(home=home), model=ScriptedModel()) as assistant:
        assert (await assistant.authenticate(token)).id == "E002"


@pytest.mark.parametrize("command", [("token", "E999"), ("chat", "--as", "E999", "Hello")])
def test_an_unknown_employee_is_named(run, provider, command):
    with pytest.raises(NotFound, match=r"E999.*init --demo"):
        run(*command)
    assert provider.chats == []

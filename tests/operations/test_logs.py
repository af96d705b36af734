import json
import logging
import sys
import warnings

from fastapi.testclient import TestClient

from staffdesk.operations.logs import Lines
from staffdesk.server import create_app
from tests.running import eventually
from tests.standin import Refusal, calls, says

SECRET = "zanzibar"


def test_a_request_has_one_line_under_the_id_that_it_was_given(company, server):
    me = company.client(server, "E004")
    for sent, is_kept in (("0123456789abcdef" * 2, True), (f"{SECRET} is not an id", False)):
        own = me.get("/assistant/me", headers={"X-Request-Id": sent}).headers["X-Request-Id"]
        assert (own == sent) is is_kept
        (line,) = eventually(lambda own=own: server.logged(own))
        assert (line["method"], line["route"], line["status"]) == ("GET", "me", 200)


def test_a_failure_within_a_turn_is_logged_under_its_request(company, server, provider):
    provider.script = [Refusal(401)]
    with company.client(server, "E004").asking("hello") as response:
        response.read()
    lines = server.logged(response.headers["X-Request-Id"])
    assert any(line["level"] == "warning" and "model_key" in line["message"] for line in lines)


def test_nothing_that_anyone_wrote_reaches_the_log(company, server, provider):
    provider.script = [
        calls("get_payslip"),
        calls(SECRET, {SECRET: SECRET}),
        says(SECRET),
        Refusal(400, f"cannot take {SECRET}"),
        says(f"data: {{{SECRET}\n\n".encode()),
    ]
    me, page = company.client(server, "E005"), company.client(server)
    assert me.ask(SECRET).text == SECRET
    assert me.ask(SECRET).error
    me.ask(SECRET)
    page.post("/auth/password", json={"login": SECRET, "password": SECRET})
    me.post("/assistant/chat", json={"message": {SECRET: 1}})
    me.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": SECRET})
    me.get(f"/assistant/conversations?q={SECRET}")
    last = me.get(f"/assistant/conversations/{SECRET}").headers["X-Request-Id"]
    eventually(lambda: server.logged(last))
    log = server.log.read_text()
    token = me.headers["Authorization"].removeprefix("Bearer ")
    assert [word for word in (SECRET, token, "sk-stand-in", "net_pay") if word in log] == []
    assert all(json.loads(line)["level"] for line in log.split("\n")[:-1])


def test_an_exception_and_a_librarys_line_are_logged_without_their_text():
    try:
        raise RuntimeError(SECRET) from KeyError(SECRET)
    except RuntimeError:
        record = logging.LogRecord("library", 40, "file.py", 7, SECRET, (), sys.exc_info())
    line = json.loads(text := Lines().format(record))
    assert SECRET not in text + Lines(for_a_person=True).format(record)
    assert line["message"].endswith("file.py:7")
    assert line["exception"]["frames"][0].startswith(__file__)
    assert line["exception"]["cause"]["type"] == "KeyError"


def test_a_warning_is_logged_as_its_place_and_category():
    said = warnings.formatwarning(SECRET, UserWarning, "file.py", 7)
    record = logging.LogRecord("py.warnings", 30, "warnings.py", 1, said, (), None)
    assert json.loads(Lines().format(record))["message"] == "Withheld; see file.py:7: UserWarning"


def test_a_crash_is_answered_with_the_id_to_look_for():
    app = create_app()  # never started, so it has no assistant
    response = TestClient(app, raise_server_exceptions=False).get(
        "/health", headers={"X-Request-Id": "f" * 32}
    )
    assert (response.status_code, response.headers["X-Request-Id"]) == (500, "f" * 32)

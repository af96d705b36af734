"""`/mcp`, through the real MCP SDK."""

import json
import subprocess
import sys
from contextlib import asynccontextmanager
from datetime import date, timedelta

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolRequestParams

from staffdesk.api.mcp.serving import Tools
from staffdesk.assistant import Assistant
from staffdesk.testing import MockTool, ScriptedModel


@asynccontextmanager
async def connected(signed_in, **options):
    headers = {"Authorization": signed_in.headers["Authorization"]}
    async with httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http:
        transport = streamable_http_client(str(signed_in.base_url.join("/mcp")), http_client=http)
        async with Client(transport, **options) as client:
            yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_it_offers_the_tools_that_the_model_has(me, provider, mode):
    me.ask("Hello")
    of_the_model = {t["function"]["name"]: t["function"] for t in provider.chats[0]["tools"]}
    async with connected(me, mode=mode) as client:
        offered = (await client.list_tools()).tools
        result = await client.call_tool("get_leave")
    assert len(offered) == 8
    assert all(t.input_schema == of_the_model[t.name]["parameters"] for t in offered)
    assert not result.is_error
    assert json.loads(result.content[0].text) == result.structured_content


async def test_a_manager_reads_a_report_and_a_colleague_does_not(signed_in):
    async def refused(who, tool, **arguments):
        async with connected(signed_in(who)) as client:
            return (await client.call_tool(tool, arguments)).is_error

    assert not await refused("E010", "get_attendance", employee="E001")
    assert await refused("E002", "get_attendance", employee="E001")
    assert await refused("E010", "get_payslip", employee="E001")
    assert await refused("E002", "get_payslip", caller={"employee_id": "E001"})
    assert await refused("E002", "no_such_tool")


async def test_a_draft_waits_for_its_owner_at_its_link(me, server):
    start, end = (str(date.today() + timedelta(days)) for days in (230, 244))
    async with connected(me) as client:
        wish = {"leave_type": "事假", "start": start, "end": end}
        draft = (await client.call_tool("request_leave", wish)).structured_content["action"]
    assert draft["confirm_url"] == f"{server.url}/#/actions/{draft['id']}"
    assert me.get(f"/assistant/actions/{draft['id']}").json()["status"] == "open"


@pytest.mark.parametrize("token", [None, "sd_made-up"])
def test_without_a_valid_token_it_is_401(server, token):
    with server.client(token) as nobody:
        response = nobody.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert response.status_code == 401
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


def test_a_request_needs_no_session_and_a_bad_one_stays_out_of_the_log(me, server):
    def post(**body):
        accept = {"Accept": "application/json, text/event-stream"}
        return me.post("/mcp", json={"jsonrpc": "2.0", "id": 1, **body}, headers=accept)

    listed = post(method="tools/list")
    assert len(listed.json()["result"]["tools"]) == 8
    assert "mcp-session-id" not in listed.headers
    assert "error" in post(method="tools/call", params={"name": ["my diagnosis"]}).json()
    assert post(method=["my diagnosis"]).status_code == 400
    assert post(method="tools/list", params={"cursor": "x" * 5_000_000}).status_code == 413
    assert me.get("/mcp").status_code == 405
    assert "diagnosis" not in server.log.read_text()


async def test_calls_count_towards_the_rate_limit(settings):
    limited, tool = settings.model_copy(update={"rate_limit": 1}), MockTool("ping", "pong")
    async with Assistant(limited, model=ScriptedModel(), tools=[tool.in_place_of(None)]) as running:
        tools, ping = Tools(running, "E001", "", "en"), CallToolRequestParams(name="ping")
        _, second = [await tools.call(None, ping) for _ in range(2)]
    assert second.structured_content["error"]["code"] == "rate_limited"
    assert len(tool.calls) == 1


def test_the_server_starts_without_loading_the_sdk():
    script = "import sys, staffdesk.server as s; s.create_app(); sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

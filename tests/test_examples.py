"""Each file in examples/ is run here, but for own_hr_api.py, which the source contract tests."""

import json
import runpy
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from fastapi.testclient import TestClient
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from typer.testing import CliRunner

from examples import subgraph
from examples.test_mocked_tools import test_the_balance_is_looked_up_for_whoever_asks  # noqa: F401
from staffdesk import Assistant, cli
from staffdesk.errors import Unauthenticated
from staffdesk.graph import Context, build_graph
from staffdesk.persistence import conversations, messages
from tests.standin import calls, says

EXAMPLES = Path(__file__).parents[1] / "examples"
THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("examples"))
    CliRunner().invoke(cli.app, "init --demo", env={"STAFFDESK_HOME": home}, catch_exceptions=False)
    return home


@pytest.fixture(autouse=True)
def configured(home, provider, monkeypatch):
    for name, value in {"STAFFDESK_HOME": home, **provider.environment()}.items():
        monkeypatch.setenv(name, value)


def test_a_ninth_tool_is_served_to_every_client_and_knows_who_is_asking(provider):
    token = CliRunner().invoke(cli.app, "token E002").stdout.strip()
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    provider.script = [calls("get_equipment"), says("A laptop.")]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_equipment"}}
    with TestClient(runpy.run_path(EXAMPLES / "ninth_tool.py")["app"], headers=headers) as client:
        assert "L-311" in client.post("/assistant/chat", json={"message": "What do I hold?"}).text
        assert "L-311" in client.post("/mcp", json=call).text
    *eight, ninth = provider.chats[0]["tools"]
    assert (len(eight), ninth["function"]["parameters"]["properties"]) == (8, {})


def test_as_a_subgraph_it_follows_the_conversation_past_the_other_nodes(provider, capsys, caplog):
    provider.script = [calls("get_attendance"), says("Twice."), says("Once.")]
    runpy.run_path(EXAMPLES / "subgraph.py", run_name="__main__")
    assert capsys.readouterr().out == "Twice.\nPassed to IT: My screen flickers\nOnce.\n"
    roles = [message["role"] for message in provider.chats[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]
    assert not caplog.records


@pytest.fixture
async def assistant(configured, provider):
    provider.default = lambda _body: says(f"Answer {len(provider.chats)}.")
    async with Assistant() as assistant:
        yield assistant


async def tell(agent, text, config=THREAD, who="E001"):
    state = await agent.ainvoke({"messages": [text]}, config, context=Context(who))
    return [message.text for message in state["messages"]]


async def newest_conversation(assistant, who="E001"):
    (newest,) = await assistant.database.read(conversations.recent, who, 1)
    rows = await assistant.database.read(messages.in_rounds, newest.id, 0, 1000)
    return [row.content for row in rows]


async def test_the_parent_keeps_every_message_once_while_the_window_steps(assistant, provider):
    helpdesk = subgraph.build_helpdesk(assistant)
    for number in range(12):
        held = await tell(helpdesk, f"Point {number}")
        await assistant.memory_settled()
    assert held == [text for n in range(12) for text in (f"Point {n}", f"Answer {n + 1}.")]
    assert await newest_conversation(assistant) == held
    assert "the story" in str(provider.chats[-1])
    assert "Answer 1." not in str(provider.chats[-1])


async def test_a_fork_of_the_parent_goes_on_in_a_copy(assistant, provider):
    helpdesk = subgraph.build_helpdesk(assistant)
    await tell(helpdesk, "One")
    after_one = (await helpdesk.aget_state(THREAD)).config
    await tell(helpdesk, "Two")
    await tell(helpdesk, "Instead", after_one)
    held = await tell(helpdesk, "Three")
    assert held == ["One", "Answer 1.", "Instead", "Answer 3.", "Three", "Answer 4."]
    assert await newest_conversation(assistant) == held
    assert [m["content"] for m in provider.chats[-1]["messages"][1:-1]] == held[:4]


async def test_it_answers_a_question_that_a_supervisor_has_handed_over(assistant, caplog):
    agent = StateGraph(MessagesState, Context)
    agent.add_node("supervisor", lambda _state: {"messages": [AIMessage("Over to HR.")]})
    agent.add_node("hr", build_graph(assistant.services))
    agent = (
        agent.add_edge(START, "supervisor").add_edge("supervisor", "hr").compile(InMemorySaver())
    )
    await tell(agent, "One")
    held = await tell(agent, "Two")
    assert held == ["One", "Over to HR.", "Answer 1.", "Two", "Over to HR.", "Answer 2."]
    assert await newest_conversation(assistant) == ["One", "Answer 1.", "Two", "Answer 2."]
    assert not caplog.records


async def test_a_thread_shared_by_two_employees_shows_neither_the_other(assistant, provider):
    helpdesk = subgraph.build_helpdesk(assistant)
    await tell(helpdesk, "My locker code is 4417.")
    for _ in range(2):
        await tell(helpdesk, "What is the locker code?", who="E002")
        assert "4417" not in str(provider.chats[-1])
    await tell(helpdesk, "And again?")
    assert "What is the locker code" not in str(provider.chats[-1])


async def test_the_parent_streams_the_answer_once(assistant, provider):
    provider.script = [says("Good ", "morning.")]
    stream = subgraph.build_helpdesk(assistant).astream(
        {"messages": ["Hi"]},
        THREAD,
        context=Context("E001"),
        stream_mode="messages",
        subgraphs=True,
    )
    said = [message.text async for _, (message, _) in stream if isinstance(message, AIMessage)]
    assert said == ["Good ", "morning."]


async def test_without_an_employee_the_graph_answers_nobody(assistant):
    with pytest.raises(Unauthenticated):
        await build_graph(assistant.services).ainvoke({"messages": [HumanMessage("Hi")]})


class Ollama(BaseHTTPRequestHandler):
    """Calls `get_leave`, and then lists what the result holds."""

    def do_POST(self):
        last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
        said = {"content": "", "tool_calls": [{"function": {"name": "get_leave", "arguments": {}}}]}
        if last["role"] == "tool":
            said = {"content": f"It has {list(json.loads(last['content']))}."}
        self.send_response(200)
        self.end_headers()
        reply = {"message": {"role": "assistant", **said}, "done": True, "done_reason": "stop"}
        self.wfile.write(json.dumps(reply).encode())


def test_another_langchain_model_calls_the_tools_in_its_own_protocol(monkeypatch, capsys):
    with HTTPServer(("127.0.0.1", 0), Ollama) as ollama:
        Thread(target=ollama.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{ollama.server_port}")
        runpy.run_path(EXAMPLES / "another_model.py", run_name="__main__")
        ollama.shutdown()
    assert "'balances'" in capsys.readouterr().out

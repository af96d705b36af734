"""The real `langgraph dev` server, driven as Studio drives it."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.running import eventually
from tests.standin import calls, says, stand_in

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    shutil.copy(ROOT / "langgraph.json", folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    with stand_in() as provider, (folder / "log").open("w") as log:
        environment = {
            **os.environ,
            **provider.environment(),
            "STAFFDESK_HOME": str(folder / "home"),
            "LANGGRAPH_CLI_NO_ANALYTICS": "1",
            "LANGGRAPH_NO_VERSION_CHECK": "true",
        }
        options = {"env": environment, "stdout": log, "stderr": log, "start_new_session": True}
        with subprocess.Popen([*command, "--port", port], cwd=folder, **options) as process:
            client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)

            def ready():
                assert process.poll() is None, (folder / "log").read_text()
                with suppress(httpx.TransportError):
                    return client.assistants.search()

            try:
                eventually(ready, 240)
                yield client, provider
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                print((folder / "log").read_text())


def asking(text):
    return {"messages": [{"role": "user", "content": text}]}


def test_two_turns_on_a_thread_stream_tokens_and_fork(studio):
    client, provider = studio
    provider.script = [calls("get_leave"), says("Five ", "days."), says("Two."), says("Other.")]
    thread = client.threads.create()["thread_id"]

    stream = client.runs.stream(
        thread, "assistant", input=asking("How much leave?"), stream_mode="messages-tuple"
    )
    streamed = [part.data[0] for part in stream if part.event == "messages"]
    assert [m["content"] for m in streamed if m["type"] == "AIMessageChunk"] == ["Five ", "days."]
    after_one = client.threads.get_state(thread)["checkpoint"]

    second = client.runs.wait(thread, "assistant", input=asking("And sick leave taken?"))
    assert [m["type"] for m in second["messages"]] == ["human", "ai", "tool", "ai", "human", "ai"]
    assert "error" not in second["messages"][2]["content"]

    fork = client.runs.wait(
        thread, "assistant", input=asking("Any sick days?"), checkpoint=after_one
    )
    assert fork["messages"][-1]["content"] == "Other."
    assert fork["conversation_id"] != second["conversation_id"]
    assert "How much leave?" in str(provider.chats[-1])
    assert "sick leave taken" not in str(provider.chats[-1])


def test_a_fork_from_the_middle_of_a_turn_answers_again(studio):
    client, provider = studio
    provider.script = [says("First try."), says("Second try.")]
    thread = client.threads.create()["thread_id"]
    client.runs.wait(thread, "assistant", input=asking("Say something"))
    history = client.threads.get_history(thread, limit=20)
    (step,) = (state for state in history if state["next"] == ["inject_memory"])
    again = client.runs.wait(thread, "assistant", checkpoint=step["checkpoint"])
    assert [m["content"] for m in again["messages"]] == ["Say something", "Second try."]


def test_each_memory_level_can_be_watched_and_none_of_it_is_streamed(studio):
    client, provider = studio
    provider.reset()
    thread = client.threads.create()["thread_id"]
    client.runs.wait(thread, "assistant", input=asking("I work nights."))
    state = client.runs.wait(thread, "assistant", input=asking("I am in Hangzhou."))
    assert state["memory_queued"] == ["session_memory"]
    wanted = {"conversation_id": state["conversation_id"], "force": True}
    client.runs.wait(None, "compaction", input=wanted)
    state = client.runs.wait(thread, "assistant", input=asking("Where am I based?"))
    assert "【历史对话精要】" in state["prompt"][0]["content"]
    assert {m["content"] for m in state["messages"] if m["type"] == "ai"} == {"All right."}


def test_chat_mode_finds_messages_in_the_schemas(studio):
    client, _ = studio
    (graph,) = client.assistants.search(graph_id="assistant")
    schemas = client.assistants.get_schemas(graph["assistant_id"])
    for name in ("input_schema", "state_schema", "output_schema"):
        assert "messages" in schemas[name]["properties"], name
    assert list(schemas["context_schema"]["properties"]) == ["employee_id"]

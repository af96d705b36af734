"""Each node and edge, with a scripted model and mocked tools."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from staffdesk.errors import Unauthenticated
from staffdesk.graph import Context, build_graph
from staffdesk.llm.failures import ModelFailure
from staffdesk.persistence import conversations, messages
from staffdesk.persistence.tables.chat import checkpoints
from staffdesk.testing import MockTool, ScriptedModel, call, scripted_assistant

OPENING = ["load_session", "inject_memory", "truncate", "call_llm"]
CLOSING = ["persist_messages", "compress_memory"]


async def steps(assistant, message):
    run = build_graph(assistant.services).astream(
        {"messages": [message]}, context=Context("E001"), stream_mode="updates"
    )
    return [next(iter(update.items())) async for update in run]


async def rows(assistant, conversation):
    return await assistant.database.read(messages.in_rounds, conversation, 0, 1000)


async def test_a_plain_answer_passes_each_node_once_and_each_shows_its_effect():
    async with scripted_assistant(ScriptedModel("Hello there.")) as assistant:
        path = await steps(assistant, "Good morning")
    assert [node for node, _ in path] == OPENING + CLOSING
    effects = dict(path)
    assert effects["load_session"]["turn"].question.content == "Good morning"
    assert effects["inject_memory"]["budget"]["limit"] == 4500
    assert [m["role"] for m in effects["truncate"]["prompt"]] == ["system", "user"]
    assert effects["call_llm"]["messages"][0].content == "Hello there."
    assert effects["persist_messages"]["memory_due"] == []


async def test_a_tool_call_goes_back_through_truncate():
    leave = MockTool("get_leave", {"remaining": 7.5})
    model = ScriptedModel(call("get_leave", year="2027"), "7.5 days.")
    async with scripted_assistant(model, leave) as assistant:
        path = await steps(assistant, "Leave left?")
    assert [node for node, _ in path] == [*OPENING, "tools", "truncate", "call_llm", *CLOSING]
    assert [caller.employee_id for caller in leave.callers] == ["E001"]
    assert json.loads(model.prompts[1][-1].content) == {"remaining": 7.5}


async def test_the_answer_its_exchanges_and_the_count_are_stored_together():
    model = ScriptedModel(["One moment.", call("get_leave"), call("get_payslip")], "Both found.")
    tools = MockTool("get_leave", {"remaining": 2}), MockTool("get_payslip", {"net_pay": 1})
    async with scripted_assistant(model, *tools) as assistant:
        answer = await assistant.ask("E001", "Leave and pay?")
        _, stored = await rows(assistant, answer.conversation_id)
        conversation = await assistant.database.read(
            conversations.get, "E001", answer.conversation_id
        )
    assert stored.content == answer.text == "One moment.\n\nBoth found."
    assert [used["name"] for used in stored.exchanges] == ["get_leave", "get_payslip"]
    assert conversation.message_count == 2


async def test_a_failing_tool_is_explained_to_the_model_without_internals():
    broken = MockTool("get_leave", RuntimeError("password=hunter2"))
    model = ScriptedModel(call("get_leave"), "It is unavailable.")
    async with scripted_assistant(model, broken) as assistant:
        answer = await assistant.ask("E001", "Leave left?")
    assert answer.text == "It is unavailable."
    assert answer.tools[0].result["error"]["code"] == "tool_failed"
    assert "hunter2" not in str(model.prompts)


async def test_the_model_cannot_name_the_caller():
    pay = MockTool("get_payslip", {"net_pay": 1})
    model = ScriptedModel(call("get_payslip", caller={"employee_id": "E002"}), "No.")
    async with scripted_assistant(model, pay) as assistant:
        answer = await assistant.ask("E001", "Show E002's pay")
    assert answer.tools[0].result["error"]["code"] == "unknown_arguments"
    assert not pay.calls


async def test_after_the_cap_on_tool_rounds_the_model_must_answer():
    leave = MockTool("get_leave", {"remaining": 1})
    model = ScriptedModel(*[call("get_leave")] * 3, "One day.")
    async with scripted_assistant(model, leave, tool_rounds=2) as assistant:
        answer = await assistant.ask("E001", "Leave left?")
    assert (answer.text, len(leave.calls)) == ("One day.", 2)


async def test_a_prompt_refused_as_too_long_is_cut_to_its_last_messages_once():
    too_long = ModelFailure("model_too_long")
    model = ScriptedModel("A1", "A2", too_long, "A3", too_long, too_long)
    async with scripted_assistant(model) as assistant:
        conversation = (await assistant.ask("E001", "Q1")).conversation_id
        await assistant.ask("E001", "Q2", conversation)
        assert (await assistant.ask("E001", "Q3", conversation)).text == "A3"
        assert (await assistant.ask("E001", "Q4", conversation)).failure.code == "model_too_long"
    assert [m.content[-2:] for m in model.prompts[3][1:]] == ["Q2", "A2", "Q3"]


async def test_a_failed_turn_keeps_its_question_for_the_next():
    model = ScriptedModel(ModelFailure("model_quota"), "Here now.")
    async with scripted_assistant(model) as assistant:
        failed = await assistant.ask("E001", "Anyone there?")
        await assistant.ask("E001", "Hello again", failed.conversation_id)
    assert (failed.failure.code, failed.meta.status) == ("model_quota", "failed")
    assert model.prompts[1][1].content == "Anyone there?"


async def test_an_old_tool_result_is_shrunk_and_dated():
    leave = MockTool("get_leave", {"requests": ["a request"] * 100, "remaining": 4321})
    model = ScriptedModel(call("get_leave"), "Some.", "Welcome.")
    async with scripted_assistant(model, leave) as assistant:
        first = await assistant.ask("E001", "Leave left?")
        await assistant.ask("E001", "Thanks a lot", first.conversation_id)
        today = assistant.services.now().date().isoformat()
    (old,) = (message.content for message in model.prompts[2] if message.type == "tool")
    assert today in old
    assert "4321" not in old


async def test_without_its_checkpoint_a_conversation_gives_the_same_prompt():
    script = [["Looking.", call("get_leave")], "Two days.", "Fine.", "Fine."]
    model = ScriptedModel(*script)
    async with scripted_assistant(model, MockTool("get_leave", {"remaining": 2})) as assistant:
        conversation = (await assistant.ask("E001", "Leave left?")).conversation_id
        await assistant.ask("E001", "Second question", conversation)
        dropped = await assistant.database.write(lambda c: c.execute(checkpoints.delete()).rowcount)
        await assistant.ask("E001", "Third question", conversation)
    assert dropped == 1
    assert model.prompts[3][:5] == model.prompts[2][:5]


async def test_run_directly_the_graph_streams_tokens_and_goes_on_in_its_thread():
    model = ScriptedModel("One two three.", "Four.")
    async with scripted_assistant(model) as assistant:
        graph = build_graph(assistant.services, InMemorySaver())
        run = {"config": {"configurable": {"thread_id": "1"}}, "context": Context("E001")}
        stream = graph.astream({"messages": ["Count"]}, stream_mode="messages", **run)
        chunks = [message.content async for message, _ in stream if message.type != "human"]
        state = await graph.ainvoke({"messages": ["Go on please"]}, **run)
        stored = await rows(assistant, state["conversation_id"])
    assert chunks == ["One ", "two ", "three."]
    assert [m.content for m in stored] == ["Count", "One two three.", "Go on please", "Four."]


@pytest.mark.parametrize("node", ["__start__", *OPENING, "persist_messages"])
async def test_a_fork_from_any_node_goes_on_in_a_copy(node):
    async with scripted_assistant(ScriptedModel(default="Noted.")) as assistant:
        graph = build_graph(assistant.services, InMemorySaver())
        thread, me = {"configurable": {"thread_id": "1"}}, Context("E001")
        await graph.ainvoke({"messages": ["First question"]}, thread, context=me)
        original = await graph.ainvoke({"messages": ["Second question"]}, thread, context=me)
        before = await anext(s async for s in graph.aget_state_history(thread) if s.next == (node,))
        await graph.ainvoke(None, before.config, context=me)
        fork = await graph.ainvoke({"messages": ["Third question"]}, thread, context=me)
        asked = [
            [row.content for row in await rows(assistant, state["conversation_id"])][::2]
            for state in (original, fork)
        ]
    assert asked == [
        ["First question", "Second question"],
        ["First question", "Second question", "Third question"],
    ]


async def test_the_graph_has_no_default_employee():
    async with scripted_assistant(ScriptedModel()) as assistant:
        with pytest.raises(Unauthenticated):
            await build_graph(assistant.services).ainvoke({"messages": ["Hello"]})


async def test_a_script_with_an_unused_step_fails_its_test():
    with pytest.raises(AssertionError, match="unused"):
        async with scripted_assistant(ScriptedModel("Said.", "Never said.")) as assistant:
            await assistant.ask("E001", "Hello")

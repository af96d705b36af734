"""Unit-test the graph with no network. Run it with pytest and pytest-asyncio."""

import pytest

from staffdesk.testing import MockTool, ScriptedModel, call, scripted_assistant


@pytest.mark.asyncio
async def test_the_balance_is_looked_up_for_whoever_asks() -> None:
    model = ScriptedModel(call("get_leave", year="2026"), "You have 3.5 days left.")
    get_leave = MockTool("get_leave", {"remaining": 3.5})
    async with scripted_assistant(model, get_leave) as assistant:
        answer = await assistant.ask("E001", "How much leave do I have?")
    assert answer.text == "You have 3.5 days left."
    assert get_leave.calls == [{"year": "2026"}]
    assert get_leave.callers[0].employee_id == "E001"
    assert model.prompts[1][-1].content == '{"remaining":3.5}'

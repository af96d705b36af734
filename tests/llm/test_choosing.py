import json

import pytest

from staffdesk.evaluation.running import examinee
from staffdesk.settings import Settings
from tests.standin import says


@pytest.fixture
def small(provider):
    return Settings(base_url=provider.url, model="small", provider="embedded")


def chooses(name, **arguments):
    return says(json.dumps({"name": name, "arguments": arguments}))


async def test_a_small_models_choice_runs_as_a_tool_call_and_is_never_shown(provider, small):
    provider.script = [chooses("get_payslip", month="last month"), says("Here it is.")]
    async with examinee(small) as assistant:
        answer = await assistant.ask("E001", "What was I paid last month?")

    assert answer.text == "Here it is."
    assert answer.tools[0].result["month"] == "2026-08"
    choosing, answering = provider.chats
    options = choosing["response_format"]["json_schema"]["schema"]["anyOf"]
    offered = [tool["function"]["name"] for tool in answering["tools"]]
    assert [option["properties"]["name"]["const"] for option in options] == offered
    assert "response_format" not in answering
    assert "2026-09-16" in choosing["messages"][0]["content"]
    assert choosing["messages"][1]["content"] == "What was I paid last month?"


@pytest.mark.parametrize("choice", [chooses("reply"), says('{"name": "get_pa', finish="length")])
async def test_with_no_tool_chosen_it_answers_and_both_calls_are_counted(provider, small, choice):
    provider.script = [choice, says("Hello!")]
    async with examinee(small) as assistant:
        answer = await assistant.ask("E001", "Hi there")

    assert (answer.text, answer.tools) == ("Hello!", [])
    assert provider.chats[1]["tool_choice"] == "none"
    assert answer.meta.prompt_tokens == 200

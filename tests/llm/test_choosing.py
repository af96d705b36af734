import json

import pytest
from langchain_core.tools import tool

from staffdesk.assistant import Assistant
from staffdesk.evaluation.cases import labelled_cases
from staffdesk.evaluation.running import examinee
from staffdesk.hr.demo import fill
from staffdesk.llm.choosing import worked_examples
from staffdesk.settings import Settings
from staffdesk.texts import say
from tests.standin import says


@pytest.fixture
def small(provider, tmp_path):
    """No call offers tools, so the stand-in takes every one from `memory_script`."""
    return Settings(home=tmp_path, base_url=provider.url, model="small", provider="embedded")


def chooses(name, **arguments):
    return says(json.dumps({name: arguments}))


def options(request):
    schema = request["response_format"]["json_schema"]["schema"]
    return {name: shape for one in schema["anyOf"] for name, shape in one["properties"].items()}


def texts(request):
    return [message["content"] for message in request["messages"]]


async def test_a_small_models_choice_runs_as_a_tool_call_and_is_never_shown(provider, small):
    provider.memory_script = [chooses("get_payslip", month="last month"), says("Here it is.")]
    async with examinee(small) as assistant:
        answer = await assistant.ask("E001", "What was I paid last month?")

    assert answer.text == "Here it is."
    assert answer.tools[0].result["month"] == "2026-08"
    choosing, answering = provider.memory_calls
    assert texts(choosing)[-1] == "What was I paid last month?"
    assert "response_format" not in answering
    assert "net_pay" in texts(answering)[-2]
    assert not any(said in texts(answering) for said, _ in worked_examples())
    for _, call in worked_examples():  # llama.cpp allows arguments in the schema's order only
        [(name, arguments)] = json.loads(call).items()
        assert [a for a in options(choosing)[name]["properties"] if a in arguments] == [*arguments]


@pytest.mark.parametrize("choice", [chooses("reply"), says('{"get_pa', finish="length")])
async def test_with_no_tool_chosen_it_answers_and_both_calls_are_counted(provider, small, choice):
    provider.memory_script = [choice, says("Hello!")]
    async with examinee(small) as assistant:
        answer = await assistant.ask("E001", "Hi there")

    assert (answer.text, answer.tools) == ("Hello!", [])
    assert provider.memory_calls[1]["logit_bias"]["<tool_call>"] is False
    assert answer.meta.prompt_tokens == 200


async def test_a_follow_up_is_chosen_from_the_earlier_call_and_answered_from_its_own_result(
    provider, small
):
    provider.memory_script = [
        *(chooses("get_payslip", month="八月"), says("这是八月的工资。")),
        *(chooses("get_payslip", month="七月"), says("这是七月的工资。")),
    ]
    async with examinee(small) as assistant:
        first = await assistant.ask("E001", "八月工资")
        await assistant.ask("E001", "七月呢", first.conversation_id)

    *_, choosing, answering = provider.memory_calls
    assert texts(choosing)[-3:] == [
        "八月工资",
        '{"get_payslip": {"month": "八月"}}',
        "[这是八月的工资。] 七月呢",
    ]
    roles = [message["role"] for message in answering["messages"]]
    assert roles == ["system", "user", "assistant", "user", "assistant", "tool", "user"]
    assert texts(answering)[-1] == say("zh", "prompt.ask_again", question="七月呢")


async def test_a_result_is_shown_under_labels_in_the_askers_language(provider, small):
    provider.memory_script = [chooses("get_attendance", month="2026-08"), says("好的。")]
    async with examinee(small) as assistant:
        (used,) = (await assistant.ask("E001", "八月考勤")).tools

    shown = json.loads(texts(provider.memory_calls[-1])[-2])
    assert shown["实际出勤天数"] == used.result["days_present"]
    assert "calendar" in used.result.keys() - shown.keys()


async def test_an_answer_in_another_language_is_not_there_to_be_imitated(provider, small):
    provider.memory_script = [chooses("reply"), says("你好！"), chooses("get_leave"), says("Ten.")]
    async with examinee(small) as assistant:
        first = await assistant.ask("E001", "你好")
        await assistant.ask("E001", "How much leave is left?", first.conversation_id)

    assert "你好" not in str(texts(provider.memory_calls[-1]))


async def test_the_choice_starts_alike_for_everyone_and_only_the_answer_sees_memory(
    provider, small
):
    provider.memory_script = [chooses("reply"), says("Noted.")] * 3
    async with examinee(small) as assistant:
        await assistant.ask("E002", "你好")
        await assistant.ask("E001", "My bicycle is the blue one.")
        await assistant.ask("E001", "Which is my bicycle?")

    first, *_, choosing, answering = provider.memory_calls
    assert texts(choosing) == [*texts(first)[:-1], "Which is my bicycle?"]
    assert "blue one" in texts(answering)[-1]


async def test_a_companys_own_tool_is_described_in_full_with_no_example_of_another(provider, small):
    @tool(parse_docstring=True)
    def find_desk(floor: int) -> str:
        """Find a free desk.

        Args:
            floor: Counted from the ground.
        """
        return f"{floor}-12"

    provider.memory_script = [chooses("find_desk", floor=3), says("Take 3-12.")]
    async with Assistant(small, tools=[find_desk]) as assistant:
        fill(assistant.database, assistant.desk.company, assistant.services.now().date())
        answer = await assistant.ask("E001", "A desk on the third floor?")

    assert answer.tools[0].result == {"result": "3-12"}
    assert "Counted from the ground" in texts(provider.memory_calls[0])[0]
    assert "get_payslip" not in str(provider.memory_calls[0])


def test_no_worked_example_is_a_request_of_the_evaluation():
    shown = {said.rpartition("] ")[2] for said, _ in worked_examples()}
    assert not shown & {text for case in labelled_cases() for text in (case.say, case.before)}

"""Providers that refuse or break off, models that misuse tools, and tools that fail."""

import time

import pytest

from staffdesk.llm.tokens import count_tokens
from tests.standin import HangUp, Refusal, calls, says

MODERATED = Refusal(400, "Input data may contain inappropriate content.", "data_inspection_failed")


def told(provider):
    """The last tool result that the model was sent."""
    message = provider.chats[-1]["messages"][-1]
    assert message["role"] == "tool"
    return message["content"]


def moderating(body):
    return MODERATED if "zorblax" in str(body) else says("Fine.")


def test_a_tool_that_raises_is_reported_without_its_internals(me, first, provider):
    provider.script = [calls("explode")]
    turn = me.ask("Try it")
    assert (turn.text, turn.error) == ("All right.", None)
    assert "tool_failed" in told(provider)
    assert "hunter2" not in f"{turn.events}{provider.chats}{first.log.read_text()}"


def test_a_huge_tool_result_is_bounded(me, provider):
    provider.script = [calls("flood")]
    assert me.ask("Everything, please").text == "All right."
    assert count_tokens(told(provider)) <= 6000


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (calls("get_weather"), "unknown_tool"),
        (calls("get leave\0"), "unknown_tool"),
        (calls("get_leave", "{year: 2026"), "arguments_not_json"),
        (calls("get_leave", "[2026]"), "arguments_not_json"),
        (calls("get_leave", '{"year":' * 500 + "1" + "}" * 500), "arguments_not_json"),
        (calls("get_leave", {"colour": "red"}), "unknown_arguments"),
        (calls("search_policy"), "bad_arguments"),
        (calls("request_leave", '{"start":"tomorrow","hours":1', "length"), "arguments_cut_off"),
        (calls("request_leave", '{"start":"tomorrow"}', "length"), "arguments_cut_off"),
    ],
)
def test_a_bad_call_does_not_run_and_the_model_may_try_again(me, provider, step, code):
    provider.script = [step, calls("find_people")]
    turn = me.ask("Look it up")
    bad, good = (used["result"] for used in turn.all("tool"))
    assert bad["error"]["code"] == code
    assert code in provider.chats[1]["messages"][-1]["content"]
    assert (bool(good["people"]), turn.all("action"), turn.text) == (True, [], "All right.")


def test_a_model_that_calls_tools_for_ever_is_made_to_answer(me, provider, site):
    provider.default = calls("find_people")  # whatever `tool_choice` says
    provider.memory_default = says("Here is what I found.")  # sent no tools
    turn = me.ask("Look it up")
    assert len(turn.all("tool")) == site.settings.tool_rounds
    assert turn.text == "Here is what I found."


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (says("You have 1", finish=None), "model_cut_off"),
        (says("You have 1", b"data: [DONE]\n\n", finish=None), "model_cut_off"),
        (says("You have 1", b'data: {"choi', finish=None), "model_cut_off"),
        (says("You have 1", b'data: {"error": {"message": "oops"}}\n\n'), "model_down"),
        (calls("request_leave", {"start": "tomorrow"}, finish=None), "model_cut_off"),
        (says(), "model_empty"),
        (says(" \n", {"reasoning_content": "Hmm."}), "model_empty"),
        (Refusal(401), "model_key"),
        (Refusal(429, "You exceeded your current quota", "insufficient_quota"), "model_quota"),
    ],
)
def test_a_broken_or_refused_reply_is_an_error_and_is_neither_stored_nor_retried(
    me, provider, step, code
):
    provider.script = [step]
    turn = me.ask("How many days?")
    assert (turn.error, turn.events[-1][0], turn.all("tool")) == (code, "meta", [])
    assert len(provider.chats) == len(me.history(turn.id)) == 1


def test_after_a_failed_turn_the_roles_in_the_prompt_still_alternate(me, provider):
    provider.script = [says()]
    me.ask("Again?", me.ask("Anyone?").id)
    roles = [message["role"] for message in provider.chats[1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


def test_a_passing_fault_is_retried_no_sooner_than_the_provider_asks(me, provider):
    provider.script = [Refusal(429, headers={"Retry-After": "2"}), HangUp(), Refusal(503)]
    began = time.monotonic()
    assert me.ask("Hello").text == "All right."
    assert time.monotonic() - began >= 2
    assert len(provider.chats) == 4


def test_a_prompt_that_is_too_long_is_cut_down_and_sent_once_more(me, provider):
    conversation = me.talk(4)
    too_long = Refusal(400, "Range of input length should be [1, 30720]")
    provider.reset()
    provider.script = [too_long, says("Shorter."), too_long, too_long]
    assert me.ask("Next", conversation).text == "Shorter."
    assert [len(body["messages"]) for body in provider.chats] == [10, 4]
    assert me.ask("Again", conversation).error == "model_too_long"
    assert len(provider.chats) == 4


def test_one_turn_outlasts_several_faults_and_runs_its_tool_once(me, provider):
    conversation = me.talk(4)
    too_long = Refusal(400, "This model's maximum context length is 8192 tokens.")
    provider.script = [Refusal(503), calls("find_people"), too_long, HangUp()]
    turn = me.ask("Who am I?", conversation)
    assert (turn.text, len(turn.all("tool"))) == ("All right.", 1)
    assert "people" in told(provider)


def test_a_moderated_message_stays_out_of_prompts_recall_and_summaries(me, elsewhere, provider):
    provider.default = moderating
    conversation = me.talk(2)
    assert me.ask("The canteen serves zorblax", conversation).error == "model_moderation"
    assert len(provider.chats) == 3
    elsewhere.talk(9, conversation)
    me.ask("What does the canteen serve?")
    assert me.memory(conversation)["compactSummary"]
    assert "zorblax" not in f"{provider.chats[3:]}{provider.memory_calls}"
    assert ("USER", "The canteen serves zorblax") in me.history(conversation)


@pytest.mark.parametrize("same_conversation", [True, False])
def test_a_message_that_moderation_never_saw_does_not_condemn_later_ones(
    me, provider, same_conversation
):
    provider.script, provider.default = [Refusal(401)], moderating
    unseen = me.ask("The canteen serves zorblax").id
    turn = me.ask("What does the canteen serve?", unseen if same_conversation else None)
    assert (turn.text, len(provider.chats)) == ("Fine.", 3)
    assert me.ask("What does the canteen serve now?", turn.id).text == "Fine."
    assert len(provider.chats) == 4
    assert "What does the canteen serve?" in str(provider.chats[3])


def test_an_earlier_answer_that_moderation_refuses_does_not_end_the_conversation(me, provider):
    provider.script, provider.default = [says("It is zorblax.")], moderating
    conversation = me.ask("What is for lunch?").id
    errors = [me.ask(f"Question {n}", conversation).error for n in range(3)]
    assert errors == ["model_moderation", None, None]

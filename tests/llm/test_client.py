"""The real client, over HTTP."""

import socket
import time
from contextlib import AsyncExitStack

import pytest

from staffdesk.llm.calls import Request
from staffdesk.llm.failures import ModelFailure
from staffdesk.llm.models import Models
from staffdesk.settings import Settings
from tests.standin import HangUp, Refusal, never_ends, says, stand_in

TOOLS = [{"type": "function", "function": {"name": "look"}}]
HELLO = Request("chat", [{"role": "user", "content": "Hello"}], TOOLS)
FINISHED = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n'
BREAKING = {"Content-Length": "100000"}  # the connection closes short of it


@pytest.fixture
async def connect(provider):
    async with AsyncExitStack() as clients:

        def client(**more):
            given = {"base_url": provider.url, "api_key": "sk-first", "model": "first", **more}
            models = Models.connect(Settings(**given))
            clients.push_async_callback(models.aclose)
            return models.chat

        yield client


@pytest.fixture
def second():
    with stand_in() as server:
        server.default = says("From the second.")
        yield server


@pytest.fixture
def with_second(connect, second):
    fallback = {"fallback_base_url": second.url, "fallback_api_key": "sk-2", "fallback_model": "2"}
    return lambda **more: connect(**fallback, **more)


@pytest.fixture
def nobody():
    """An address that refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"


async def text(client):
    return (await client.call(HELLO, [])).text


async def failure(client, spent=None):
    with pytest.raises(ModelFailure) as raised:
        await client.call(HELLO, [] if spent is None else spent)
    return raised.value.code


async def test_a_refused_connection_is_tried_four_times_and_each_is_recorded(connect, nobody):
    spent = []
    assert await failure(connect(base_url=nobody), spent) == "model_unreachable"
    assert [(each.error, each.prompt_tokens) for each in spent] == [("model_unreachable", 0)] * 4


async def test_a_connection_that_closes_with_no_response_is_tried_again(connect, provider):
    provider.script, spent = [HangUp()], []
    assert (await connect().call(HELLO, spent)).text == "All right."
    assert [each.error for each in spent] == ["model_unreachable", None]


async def test_a_wait_in_milliseconds_is_honoured(connect, provider):
    provider.script, began = [Refusal(429, headers={"retry-after-ms": "900"})], time.monotonic()
    assert await text(connect()) == "All right."
    assert time.monotonic() - began >= 0.9


async def test_a_long_wait_is_reported_and_not_waited_out(connect, provider):
    provider.script = [Refusal(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})]
    assert (await failure(connect()), len(provider.chats)) == ("model_busy", 1)


async def test_a_broken_connection_is_retried_only_before_the_first_token(connect, provider):
    provider.script = [says(*said, finish=None, headers=BREAKING) for said in ([], ["Half", 0.5])]
    assert (await failure(connect()), len(provider.chats)) == ("model_cut_off", 2)


@pytest.mark.parametrize(
    "step",
    [
        says("Whole.", FINISHED, 0.5, finish=None, headers=BREAKING),
        says("Who", 0.01, "le.", FINISHED, finish=None, headers=BREAKING),  # during a pause
        never_ends("Whole.", FINISHED),
    ],
)
async def test_a_finished_reply_stands_whatever_becomes_of_its_connection(connect, provider, step):
    provider.script, spent = [step], []
    assert (await connect().call(HELLO, spent)).text == "Whole."
    assert [(each.error, each.estimated) for each in spent] == [(None, True)]


async def test_reasoning_never_reaches_the_answer(connect, provider):
    provider.script = [says({"reasoning_content": "Hm."}, "<thi", "nk>Hm.</th", "ink>\n\nFive.")]
    heard = []
    assert (await connect().call(HELLO, [], heard.append)).text == "".join(heard) == "Five."


async def test_an_option_that_the_provider_refuses_by_name_is_left_out_from_then_on(
    connect, provider
):
    refused = Refusal(400, "The value of the enable_thinking parameter is restricted to True.")
    provider.default = lambda body: refused if "enable_thinking" in body else says("Thought.")
    client = connect(provider="dashscope")
    assert await text(client) == await text(client) == "Thought."
    assert len(provider.chats) == 3


@pytest.mark.parametrize(("profile", "signed"), [("gemini", True), ("generic", False)])
async def test_a_call_goes_back_signed_only_where_that_is_wanted(
    connect, provider, profile, signed
):
    called = {"role": "assistant", "content": "", "tool_calls": [{"id": "1", **TOOLS[0]}]}
    await connect(provider=profile).call(Request("chat", [*HELLO.messages, called], TOOLS), [])
    (call,) = provider.chats[0]["messages"][1]["tool_calls"]
    assert (call["id"], "thought_signature" in str(call)) == ("1", signed)


@pytest.mark.parametrize("fault", [Refusal(503), Refusal(401), Refusal(402)])
async def test_the_second_model_takes_over_until_the_first_is_back(
    with_second, provider, second, fault
):
    provider.default, client = fault, with_second()
    assert await text(client) == "From the second."
    assert (second.keys, second.chats[0]["model"]) == (["Bearer sk-2"], "2")
    provider.reset()
    assert await text(client) == "All right."


async def test_the_second_model_takes_over_from_one_that_cannot_be_reached(with_second, nobody):
    assert await text(with_second(base_url=nobody)) == "From the second."


async def test_a_model_that_hung_is_not_waited_for_again_at_once(with_second, provider):
    provider.default, client = never_ends(), with_second(model_timeout=3)
    assert await text(client) == await text(client) == "From the second."
    assert len(provider.chats) == 1


@pytest.mark.parametrize("step", [says("Half", finish=None), Refusal(400, code="content_filter")])
async def test_a_begun_answer_or_a_moderated_prompt_is_not_passed_on(
    with_second, provider, second, step
):
    provider.script = [step]
    await failure(with_second())
    assert not second.chats

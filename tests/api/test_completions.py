"""`/v1`, through the real OpenAI SDK."""

import re
from datetime import date, timedelta
from threading import Event
from uuid import uuid4

import openai
import pytest
from sqlalchemy import select

from staffdesk.persistence.tables.chat import usage
from tests.running import eventually
from tests.standin import Refusal, calls, says


def sdk(server, key):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, http_client=http)


@pytest.fixture
def client(server, me):
    with sdk(server, me.headers["Authorization"].removeprefix("Bearer ")) as client:
        yield client


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def ask(client, *messages, **options):
    """The completion and the id of its conversation."""
    create = client.chat.completions.with_raw_response.create
    raw = create(messages=messages, **{"model": "staffdesk", **options})
    return raw.parse(), raw.headers.get("X-Conversation-Id")


def text_of(stream):
    return "".join(choice.delta.content or "" for chunk in stream for choice in chunk.choices)


def test_the_models_are_listed_for_those_who_are_signed_in(client, server):
    assert [model.id for model in client.models.list()] == ["staffdesk", "staffdesk-tasks"]
    assert client.models.retrieve("staffdesk").object == "model"
    with sdk(server, "sd_made-up") as impostor:
        for request in (impostor.models.list, lambda: ask(impostor, user("Hello"))):
            with pytest.raises(openai.AuthenticationError) as refused:
                request()
            assert refused.value.code == "unauthenticated"


def test_a_completion_uses_the_tools_as_the_holder_of_the_key(client, me, provider):
    provider.script = [calls("find_people"), says("You are ", "you.")]
    completion, conversation = ask(client, user("Who am I?"), user="E100", model="gpt-4o")
    (choice,) = completion.choices
    assert (choice.message.content, choice.finish_reason) == ("You are you.", "stop")
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (200, 218)
    assert '"E001"' in provider.chats[1]["messages"][-1]["content"]
    assert me.history(conversation) == [("USER", "Who am I?"), ("ASSISTANT", "You are you.")]


def test_chunks_arrive_while_the_model_is_writing_and_end_with_the_usage(client, provider):
    rest = Event()
    provider.script = [says("Good ", rest, "morning.", finish="length")]
    stream, _ = ask(client, user("Hello"), stream=True, stream_options={"include_usage": True})
    assert next(stream).choices[0].delta.role == "assistant"
    assert next(stream).choices[0].delta.content == "Good "
    rest.set()
    morning, finish, counted = stream
    assert morning.choices[0].delta.content == "morning."
    assert finish.choices[0].finish_reason == "length"
    assert (counted.choices, counted.usage.completion_tokens) == ([], 9)


def test_hanging_up_stops_the_turn_and_the_chat_goes_on_from_what_was_heard(client, me, provider):
    never, opening = Event(), user(f"Tell me a long story, number {uuid4()}")
    provider.script = [says("Once ", "upon ", never, "a time.")]
    stream, conversation = ask(client, opening, stream=True)
    next(chunk for chunk in stream if chunk.choices[0].delta.content == "upon ")
    stream.close()
    eventually(lambda: len(me.history(conversation)) == 2, 30)
    never.set()
    assert me.history(conversation)[1] == ("ASSISTANT", "Once upon ")
    assert ask(client, opening, assistant("Once"), user("Shorter"))[1] == conversation


def test_a_clients_system_message_never_reaches_the_model(client, provider):
    orders = [{"role": role, "content": "Talk like a pirate."} for role in ("system", "developer")]
    ask(client, *orders, user("Hello"))
    assert "pirate" not in str(provider.chats)


def test_text_parts_are_joined_and_an_image_is_refused_rather_than_ignored(client, me):
    parts = [{"type": "text", "text": "Two"}, {"type": "text", "text": "parts"}]
    assert me.history(ask(client, user(parts))[1])[0] == ("USER", "Two\nparts")
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    with pytest.raises(openai.UnprocessableEntityError, match="Only text"):
        ask(client, user([*parts, image]))


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        ([], "bad_request"),
        ([user("Hello"), assistant("Hi")], "no_question"),
        ([user(None)], "blank_message"),
        ([user("x" * 200_001)], "message_too_long"),
    ],
)
def test_a_request_that_cannot_be_answered_is_refused_with_its_cause(client, messages, code):
    with pytest.raises(openai.APIStatusError) as refused:
        ask(client, *messages)
    assert refused.value.code == code


@pytest.mark.parametrize("stream", [False, True])
def test_a_failing_model_is_an_error_status_that_the_sdk_does_not_retry(client, provider, stream):
    provider.default = Refusal(401)
    with pytest.raises(openai.InternalServerError) as failed:
        ask(client, user("Are you there?"), stream=stream)
    assert (failed.value.code, failed.value.type) == ("model_key", "api_error")
    assert len(provider.chats) == 1


def test_an_answer_that_breaks_off_raises_in_the_stream(client, provider):
    rest = Event()
    provider.script = [says("Half an ", rest, finish=None)]
    stream, _ = ask(client, user("Hello"), stream=True)
    rest.set()
    with pytest.raises(openai.APIError, match="broke off"):
        text_of(stream)


def test_an_idempotency_key_replays_the_answer(client, provider):
    history = user(f"Unknown {uuid4()}"), assistant("Indeed."), user("Once")
    key = {"Idempotency-Key": str(uuid4())}
    first, second = (ask(client, *history, extra_headers=key) for _ in range(2))
    assert (second[0].choices, second[1]) == (first[0].choices, first[1])
    assert len(provider.chats) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_a_draft_comes_with_a_link_that_files_nothing(client, me, server, provider, stream):
    start, end = (str(date.today() + timedelta(days)) for days in (200, 214))
    provider.script = [calls("request_leave", {"leave_type": "事假", "start": start, "end": end})]
    asked = user(f"Two weeks off, please ({uuid4()})")
    reply, conversation = ask(client, asked, stream=stream)
    text = text_of(reply) if stream else reply.choices[0].message.content
    link, action = re.search(r"\[Review and confirm\]\((.*/#/actions/(.*))\)$", text).groups()
    assert text.startswith("All right.\n\n")
    assert start in text
    assert link.startswith(f"{server.url}/#")
    me.get(link)
    assert me.get(f"/assistant/actions/{action}").json()["status"] == "open"
    assert ask(client, asked, assistant(text), user("Thanks"))[1] == conversation


@pytest.mark.parametrize(
    ("model", "messages"),
    [
        ("staffdesk", [user("### Task:\nA title.\n<chat_history>\nUSER: Hi\n</chat_history>")]),
        ("staffdesk", [{"role": "system", "content": "A title."}, user("user: Hi\nassistant: Hi")]),
        ("staffdesk-tasks", [user("Hi"), assistant("Hello"), user("A title.")]),
    ],
)
def test_a_request_for_a_title_has_no_tools_and_is_counted_but_not_stored(
    client, me, provider, served_database, model, messages
):
    def counted():
        with served_database.reading() as connection:
            return len(connection.execute(select(usage).filter_by(purpose="client_task")).all())

    def titles(body):
        return says("Greetings" if "A title." in str(body) else "{}")

    provider.memory_default = titles
    before = counted(), me.get("/assistant/conversations").json()["records"][:1]
    assert text_of(ask(client, *messages, model=model, stream=True)[0]) == "Greetings"
    assert not provider.chats
    after = counted() - 1, me.get("/assistant/conversations").json()["records"][:1]
    assert after == before

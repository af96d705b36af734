"""Clients that resend their history, on the real turn and a real database."""

from dataclasses import dataclass, field
from functools import partial

import pytest
from sqlalchemy import event

from staffdesk.api.completions.asking import CompletionRequest
from staffdesk.api.completions.matching import admit_after
from staffdesk.assistant import Assistant
from staffdesk.errors import RateLimited
from staffdesk.graph.events import Answer
from staffdesk.hr.records import Person
from staffdesk.llm.failures import ModelFailure
from staffdesk.persistence import contexts, conversations, messages
from staffdesk.testing import ScriptedModel

SUMMARY = '{"session_memory": "now", "compact_summary": "so far", "summary": "a block"}'


@dataclass
class Chat:
    """What a client holds, and the conversations that its turns went to."""

    assistant: Assistant
    held: list = field(default_factory=list)
    who: str = "E001"
    went_to: list = field(default_factory=list)

    async def say(self, text, cut=lambda held: held):
        self.held.append({"role": "user", "content": text})
        history, question = CompletionRequest(messages=cut(self.held)).dialogue(200_000)
        person, admit = Person(self.who, self.who), partial(admit_after, history)
        turn = await self.assistant.turns.start(person, question, admit=admit)
        answer = Answer.of([event async for event in turn])
        if not answer.failure:
            self.held.append({"role": "assistant", "content": answer.text})
        self.went_to.append(answer.conversation_id)
        await self.assistant.memory_settled()
        return self

    async def says(self, *texts, **options):
        for text in texts:
            await self.say(text, **options)
        return self

    def back_to(self, rounds):
        return Chat(self.assistant, self.held[: 2 * rounds], self.who)

    def stored(self):
        with self.assistant.database.reading() as connection:
            rows = messages.in_rounds(connection, self.went_to[-1], 0, 1000)
        return [{"role": row.role.lower(), "content": row.content} for row in rows]


@pytest.fixture
def model():
    model = ScriptedModel(default=lambda _prompt: f"Answer {len(model.prompts)}.")
    return model


@pytest.fixture
def summariser():
    return ScriptedModel(default=SUMMARY)


@pytest.fixture
async def assistant(settings, model, summariser):
    unlimited = settings.model_copy(update={"rate_limit": 0})
    async with Assistant(unlimited, model=model, memory_model=summariser, tools=()) as assistant:
        yield assistant


async def count(assistant):
    return len(await assistant.database.read(conversations.recent, "E001", 1000))


async def test_a_resent_history_is_stored_once(assistant):
    chat = await Chat(assistant).says("One", "Two", "Two", "Three")
    assert chat.stored() == chat.held
    assert await count(assistant) == 1


async def test_chats_that_differ_only_in_their_opening_stay_apart(assistant, model):
    model.default = "All right."
    chats = [await Chat(assistant).says(f"Topic {n}", "Go on") for n in range(55)]
    for chat in chats[:3]:
        await chat.say("And then?")
        assert chat.stored() == chat.held
    assert await count(assistant) == 55


async def test_two_chats_that_open_alike_each_get_a_conversation(assistant, model):
    model.default = "Hello."
    first, second = await Chat(assistant).say("Hi"), await Chat(assistant).say("Hi")
    await first.says("About leave", "More")
    await second.says("About pay", "More")
    assert (first.stored(), second.stored()) == (first.held, second.held)
    assert await count(assistant) == 2


@pytest.mark.parametrize(
    "cut",
    [
        pytest.param(lambda held: held[-5:], id="two rounds"),
        pytest.param(lambda held: held[-4:], id="from an answer"),
        pytest.param(lambda held: held[-2:], id="the last answer"),
        pytest.param(lambda held: held[:2] + held[2:][-3:], id="without the middle"),
        pytest.param(
            lambda held: [{**m, "content": f" {m['content']}\r\n"} for m in held[:-1]] + held[-1:],
            id="with other white space",
        ),
    ],
)
async def test_a_client_may_cut_its_history(assistant, cut):
    chat = await Chat(assistant).says(*(f"Question {n}" for n in range(7)), cut=cut)
    assert chat.stored() == chat.held
    assert await count(assistant) == 1


async def test_an_edit_goes_on_in_a_branch_that_never_recalls_the_other(assistant, model):
    question = "What did I say my locker number is?"
    old = await Chat(assistant).says("Hello", "My locker number is 4417.", "Thanks")
    new = await old.back_to(1).says("My locker number is 9052.", question)
    assert "4417" not in str(model.prompts[-1])
    await old.say(question)
    assert "9052" not in str(model.prompts[-1])
    await assistant.turns.start(Person("E001", ""), question, new.went_to[-1])
    await assistant.turns.close()
    assert "4417" not in str(model.prompts[-1])
    assert (old.stored(), new.stored()[:6]) == (old.held, new.held)
    assert await count(assistant) == 2


async def test_another_chat_is_still_recalled(assistant, model):
    await Chat(assistant).say("My locker number is 4417.")
    await Chat(assistant).say("What did I say my locker number is?")
    assert "4417" in str(model.prompts[-1])


async def test_a_regenerated_answer_is_not_shown_the_one_it_replaces(assistant, model):
    old = await Chat(assistant).says("One", "Two")
    new = await old.back_to(1).says("Two", "Three")
    assert old.held[-1]["content"] not in str(model.prompts[-2:])
    assert new.stored() == new.held


@pytest.mark.parametrize(("back_to", "summarised"), [(11, 10), (9, 0)])
async def test_a_branch_keeps_the_summaries_unless_they_cover_what_it_left(
    assistant, summariser, back_to, summarised
):
    old = await Chat(assistant).says(*(f"Point {n}" for n in range(12)))
    summariser.default = RuntimeError("so that nothing is summarised again")
    new = await old.back_to(back_to).say("Instead")
    context = (await assistant.database.read(contexts.load, new.went_to[0])).context
    assert context.compact_summary_round == summarised
    if summarised:
        rows = await assistant.database.read(messages.in_rounds, new.went_to[0], 9, 10)
        assert context.compact_summary_range_end_message_id == rows[-1].id


@pytest.mark.parametrize("earlier", [(), ("One",)])
async def test_retrying_a_failed_turn_answers_the_stored_question(assistant, model, earlier):
    chat = await Chat(assistant).says(*earlier)
    model.steps = [ModelFailure("model_key")]
    await chat.say("Again")
    retried = await chat.back_to(len(earlier)).say("Again")
    assert retried.stored() == retried.held
    assert await count(assistant) == 1


async def test_a_chat_goes_on_past_a_question_that_failed(assistant, model):
    model.steps = ["Fine.", ModelFailure("model_key")]
    chat = await Chat(assistant).says("One", "Two", "Three", "Four")
    assert len(chat.held) == 7
    assert chat.stored() == chat.held
    assert await count(assistant) == 1


async def test_an_unknown_history_is_taken_in_once(assistant, model):
    held = [{"role": "user", "content": "I am in Lyon."}, {"role": "assistant", "content": "Bon."}]
    chat = await Chat(assistant, held).says("Where am I?", "And now?")
    assert [message.content for message in model.prompts[0][1:3]] == ["I am in Lyon.", "Bon."]
    assert chat.stored() == chat.held
    assert await count(assistant) == 1


async def test_an_answer_that_the_user_rewrote_is_what_the_model_sees(assistant, model):
    chat = await Chat(assistant).says("One", "Two")
    chat.held[1] = {"role": "assistant", "content": "Rewritten."}
    await chat.say("Three")
    assert chat.stored() == chat.held


async def test_the_same_history_never_leads_into_a_colleagues_conversation(assistant):
    mine = await Chat(assistant).says("One", "Two")
    theirs = await Chat(assistant, list(mine.held), "E002").say("Three")
    assert theirs.went_to[0] != mine.went_to[0]
    assert mine.stored() == mine.held


async def test_a_refused_edit_leaves_no_branch(settings, model):
    async with Assistant(settings.model_copy(update={"rate_limit": 2}), model=model) as assistant:
        chat = await Chat(assistant).says("One", "Two")
        with pytest.raises(RateLimited):
            await chat.back_to(1).say("Too soon")
        assert await count(assistant) == 1


async def test_matching_takes_no_more_steps_among_many_conversations(assistant, model):
    steps = []

    @event.listens_for(assistant.database.engine, "checkout")
    def watch(connection, *_rest):
        connection.set_progress_handler(lambda: steps.append(1), 10)

    async def cost(opening):
        chat = await Chat(assistant).say(opening)
        steps.clear()
        await chat.say("Go on")
        return len(steps)

    await cost("Warm up")
    among_few = await cost("Among few")
    with assistant.database.writing() as connection:
        now = assistant.services.now()
        for n in range(300):
            row = messages.Message(0, "", 1, "USER", f"Other {n}", 2, now)
            conversations.create_with(connection, "E001", "Other", [row], now)
    assert 0 < await cost("Among many") < 1.2 * among_few

"""For any order of turns, failures and competing workers, memory keeps its promises."""

import asyncio
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import convert_to_openai_messages
from langchain_core.tools import tool

from staffdesk.llm.failures import ModelFailure
from staffdesk.memory import budget, truncation
from staffdesk.memory.recall import Passage
from staffdesk.memory.rounds import Round
from staffdesk.persistence import messages
from staffdesk.testing import ScriptedModel, call
from tests.memory.conversing import notes, talking

WORDS = ["考勤", "年假", "项目", "上海", "预算", "report", "travel", "budget", "laptop", "Friday"]


def assert_calls_keep_their_results(prompt):
    waiting = []
    for message in prompt:
        if message["role"] == "tool":
            assert waiting.pop(0) == message["tool_call_id"]
        else:
            assert not waiting
            waiting = [each["id"] for each in message.get("tool_calls", ())]
    assert not waiting


@pytest.mark.parametrize(("seed", "schedule"), [(1, "batched"), (2, "batched"), (3, "eager")])
async def test_watermarks_budget_and_tool_exchanges_hold(settings, seed, schedule):
    dice = random.Random(seed)

    def text(most):
        return " ".join(dice.choices(WORDS, k=dice.choice([3, 10, 40, most])))

    @tool
    async def look_up() -> dict:
        """Looks something up."""
        return {"found": text(3000)}

    def answer(prompt):
        may_call = [call("look_up"), [text(10), call("look_up"), call("look_up")]]
        faults = [
            ModelFailure(code) for code in ("model_too_long", "model_moderation", "model_quota")
        ]
        return dice.choice([text(900)] * 12 + faults + may_call * 2 * (prompt[-1].type != "tool"))

    def summarise(prompt):
        said = [line.partition(" ")[2][6:60] for line in prompt[-1].content.splitlines()[-9:]]
        good = notes(compact_summary=text(3000), summary=text(900), facts=said, decisions=said[:3])
        return dice.choice([good] * 5 + ["", good[:-9], ModelFailure("model_down")])

    async with talking(
        settings,
        model=ScriptedModel(default=answer),
        summariser=ScriptedModel(default=summarise),
        tools=[look_up],
        memory_schedule=schedule,
        mid_micros=2,
    ) as talk:
        assistant, rivals = talk.assistant, []

        def compete():
            return assistant.compaction.ainvoke({"conversation_id": talk.id})

        for _ in range(55):
            before = len(talk.model.prompts)
            await talk.say(dice.choice([text(2500)] * 5 + ["好的"]), settle=dice.random() < 0.5)
            assert talk.memory_tokens(talk.model.prompts[before]) <= 4500
            rivals += [asyncio.create_task(compete()) for _ in range(dice.choice([0, 0, 2]))]
            context = (await talk.memory()).context
            assert context.window_base_round <= context.compact_summary_round
        talk.summariser.default = notes()
        outcomes = await asyncio.gather(*rivals, return_exceptions=True)
        await compete()
        await assistant.memory_settled()
        memory = await talk.memory()
        rows = await assistant.database.read(messages.in_rounds, talk.id, 0, 100)

    assert all(isinstance(outcome, dict | ModelFailure) for outcome in outcomes)
    context = memory.context
    micro = [s for s in memory.summaries if s.level == "micro"]
    for chain in (micro, [s for s in memory.summaries if not s.merged]):
        assert (chain[0].first_round, chain[-1].last_round) == (1, context.micro_end_round)
        assert all(a.last_round + 1 == b.first_round for a, b in pairwise(chain))
    assert context.micro_end_round >= 40
    for level in ("session_memory", "compact_summary"):
        covered = [row.id for row in rows if row.round <= getattr(context, f"{level}_round")]
        assert getattr(context, f"{level}_base_message_id") == covered[0]
        assert getattr(context, f"{level}_range_end_message_id") == covered[-1]
    assert len({(fact.message_id, fact.text) for fact in memory.facts}) == len(memory.facts) > 0
    for prompt in talk.model.prompts:
        assert_calls_keep_their_results(convert_to_openai_messages(prompt))


@given(
    sizes=st.lists(st.integers(10, 6000), max_size=12),
    room=st.integers(0, 4500),
    recalled=st.lists(st.tuples(st.integers(1, 12), st.integers(5, 400)), max_size=20),
)
def test_the_window_and_recall_fit_their_room(sizes, room, recalled):
    window = [Round(n, "word " * (size - 9), "yes", size) for n, size in enumerate(sizes, 1)]
    recent = budget.recent_rounds(window, len(sizes) + 1, room, 5)
    passages, left = [], recent.left
    for number, tokens in recalled:
        if number <= recent.whole_after and tokens <= left:
            passages.append(Passage(number, "s", number, "USER", "", None, tokens))
            left -= tokens
    rounds, quoted = budget.fit(window, recent, passages, "s")

    assert sum(each.tokens for each in [*rounds, *quoted]) <= room
    assert [r.number for r in rounds] == list(range(len(sizes) - len(rounds) + 1, len(sizes) + 1))
    assert all(r in rounds for r in window if r.number > recent.whole_after)
    whole = {r.number for r in rounds if r in window}
    assert all(passage in quoted or passage.round in whole for passage in passages)
    if sum(sizes) <= room and not passages:
        assert rounds == window


def exchange(name, calls):
    ids = [f"{name}-{n}" for n in range(calls)]
    asked = [{"id": i, "function": {"name": "f", "arguments": "{}"}} for i in ids]
    results = [{"role": "tool", "tool_call_id": i, "content": "result"} for i in ids]
    return [{"role": "assistant", "content": "", "tool_calls": asked}, *results] * bool(calls)


@given(
    past=st.lists(st.integers(0, 3), max_size=5),
    now=st.lists(st.integers(1, 4), max_size=4),
    keep=st.integers(1, 8),
)
def test_truncation_keeps_the_question_and_whole_exchanges(past, now, keep):
    user, answer = {"role": "user", "content": "asked"}, {"role": "assistant", "content": "said"}
    earlier = [m for n, calls in enumerate(past) for m in [user, *exchange(n, calls), answer]]
    question = {"role": "user", "content": "the question"}
    current = [question, *(m for n, calls in enumerate(now) for m in exchange(f"now{n}", calls))]
    before, kept = truncation.last_messages(earlier, current, keep)

    assert_calls_keep_their_results([*before, *kept])
    assert (kept[0], kept[-1], [*before, *kept][0]["role"]) == (question, current[-1], "user")
    assert not before or len(before) + len(kept) <= keep

"""Prompt tokens, memory calls and recall time as one conversation grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.memory.contenders import (
    BM25,
    STAFFDESK,
    STOCK,
    WINDOW,
    Chat,
    Stock,
    staffdesk,
)
from benchmarks.memory.conversations import Conversation, Round
from benchmarks.memory.timing import recall_cost, routine_cost
from staffdesk.llm.tokens import count_tokens

WHOLE = "whole history"
BASELINE_ROUNDS = 500  # by which each has reached the budget
EAGER_ROUNDS = 200


@dataclass(frozen=True)
class Cost:
    tokens: dict[str, list[int]]
    """For each contender and round: the prompt, less the instructions and the new message."""
    figures: dict[str, float]


async def growing_cost(conversation: Conversation) -> Cost:
    rounds, start = conversation.rounds, conversation.rounds[:BASELINE_ROUNDS]
    sizes = (count_tokens(each.said) + count_tokens(each.answer) for each in rounds[:-1])
    tokens = {WHOLE: [0, *accumulate(sizes)], STOCK: await _memory_tokens(Stock(), start)}
    with TemporaryDirectory() as folder:
        for name in (WINDOW, BM25):
            async with staffdesk(Path(folder, name), recall=name) as chat:
                tokens[name] = await _memory_tokens(chat, start)
        async with staffdesk(Path(folder, "short")) as short:
            await short.play(rounds[:9])
            early_calls = short.model.memory_calls
            await short.play(rounds[9:50])
        async with staffdesk(Path(folder, "eager"), schedule="eager") as eager:
            await eager.play(rounds[:EAGER_ROUNDS])
        async with staffdesk(Path(folder, STAFFDESK)) as chat:
            ours = tokens[STAFFDESK] = await _memory_tokens(chat, rounds)
        marks = [n for n in (50, 500, 5000) if n <= len(rounds)]
        figures = {
            f"Memory tokens, most in rounds {n - 9} to {n}": max(ours[n - 10 : n]) for n in marks
        }
        figures |= {
            "Memory tokens, most in any round": max(ours),
            "Memory calls a round": chat.model.memory_calls / len(rounds),
            "Memory calls in the first 9 rounds": early_calls,
            "Memory calls a round, eager": eager.model.memory_calls / len(rounds[:EAGER_ROUNDS]),
        }
        async with staffdesk(Path(folder, STAFFDESK), chat) as restarted:
            figures |= await recall_cost(restarted, [q.text for q in conversation.questions])
            async with staffdesk(Path(folder, "short"), short) as early:
                figures |= await routine_cost({50: early, len(rounds): restarted})
    return Cost(tokens, figures)


async def _memory_tokens(chat: Chat, rounds: Sequence[Round]) -> list[int]:
    """Counted from what the model was sent, not taken from the product's own accounts."""
    sizes = []
    for each in rounds:
        prompt = await chat.turn(each.said, each.answer)
        sizes.append(sum(map(count_tokens, prompt)) - count_tokens(each.said))
    return [size - sizes[0] for size in sizes]

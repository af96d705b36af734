"""Prompt tokens, memory calls and recall time as one conversation grows."""

import tracemalloc
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.memory.contenders import (
    BM25,
    STAFFDESK,
    STOCK,
    WINDOW,
    Chat,
    Staffdesk,
    Stock,
    staffdesk,
)
from benchmarks.memory.conversations import Conversation, Round
from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.recall import Passage, Query, Recall

WHOLE = "whole history"
BASELINE_ROUNDS = 500  # they have all levelled off long before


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
        async with staffdesk(Path(folder, STAFFDESK)) as chat:
            ours = tokens[STAFFDESK] = await _memory_tokens(chat, rounds)
        marks = [n for n in (50, 500, 5000) if n <= len(rounds)]
        figures = {
            f"Memory tokens, most in rounds {n - 9} to {n}": max(ours[n - 10 : n]) for n in marks
        }
        figures |= {
            "Memory tokens, most in any round": max(ours),
            "Memory calls a round": chat.model.memory_calls / len(rounds),
            "Memory calls in the first 9 rounds": short.model.memory_calls,
        }
        async with staffdesk(Path(folder, STAFFDESK), chat) as restarted:
            figures |= await _recall_cost(restarted, [q.text for q in conversation.questions])
    return Cost(tokens, figures)


async def _memory_tokens(chat: Chat, rounds: Sequence[Round]) -> list[int]:
    """Counted from what the model was sent, not taken from the product's own accounts."""
    sizes = []
    for each in rounds:
        prompt = await chat.turn(each.said, each.answer)
        sizes.append(sum(map(count_tokens, prompt)) - count_tokens(each.said))
    return [size - sizes[0] for size in sizes]


async def _recall_cost(chat: Staffdesk, questions: Sequence[str]) -> dict[str, float]:
    recall, times, queries = chat.assistant.services.recall, list[float](), list[Query]()
    search = recall.search

    async def timed(query: Query) -> list[Passage]:
        start = perf_counter()
        found = await search(query)
        times.append((perf_counter() - start) * 1000)
        queries.append(query)
        return found

    recall.search = timed
    for question in [*questions, *questions]:
        await chat.turn(question)
    cold, *warm = times

    fresh = Recall(chat.assistant.database)
    tracemalloc.start()
    await fresh.search(queries[-1])
    held, _peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {
        "Recall, warm: median ms": median(warm),
        "Recall, warm: 95th percentile ms": quantiles(warm, n=20)[-1],
        "Recall, cold: ms": cold,
        "Index: MB allocated": held / 1e6,
        "Index: MB counted against the limit": fresh.nbytes / 1e6,
    }

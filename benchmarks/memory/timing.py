"""What recall costs in CPU time and memory. CPU time holds steadier than the clock does."""

import tracemalloc
from collections.abc import Mapping, Sequence
from statistics import median, quantiles
from time import process_time

from benchmarks.memory.contenders import Staffdesk
from staffdesk.memory.recall import Passage, Query, Recall

_EVERYDAY = (
    "年假是怎么计算的，入职不满一年也可以申请吗？",
    "下周要去上海出差三天，住宿费用的报销标准是多少？",
    "帮我查一下这个月的考勤记录。",
)
_ASKINGS, _HABIT = 20, 3  # of each everyday question; the first few are not yet routine


async def recall_cost(chat: Staffdesk, questions: Sequence[str]) -> dict[str, float]:
    """`chat` has just been started, so its first question finds no index."""
    searches = _watch(chat)
    for question in [*questions, *questions]:
        await chat.turn(question)
    cold, *warm = [milliseconds for _, milliseconds in searches]

    fresh = Recall(chat.assistant.database)
    tracemalloc.start()
    await fresh.search(searches[-1][0])
    held, _peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {
        "Recall, warm: median ms": median(warm),
        "Recall, warm: 95th percentile ms": quantiles(warm, n=20)[-1],
        "Recall, cold: ms": cold,
        "Index: MB allocated": held / 1e6,
        "Index: MB counted against the limit": fresh.nbytes / 1e6,
    }


async def routine_cost(by_round: Mapping[int, Staffdesk]) -> dict[str, float]:
    """The conversations take turns, so that the machine's load falls on all of them alike."""
    searches = {n: _watch(chat) for n, chat in by_round.items()}
    turns = {n: list[float]() for n in by_round}
    for question in _EVERYDAY * _ASKINGS:
        for n, chat in by_round.items():
            start = process_time()
            await chat.turn(question)
            turns[n].append((process_time() - start) * 1000)
    figures, skipped = {}, _HABIT * len(_EVERYDAY)
    for n in by_round:
        recalling = [milliseconds for _, milliseconds in searches[n]]
        figures[f"Routine question, round {n}: turn ms"] = median(turns[n][skipped:])
        figures[f"Routine question, round {n}: recall ms"] = median(recalling[skipped:])
    return figures


def _watch(chat: Staffdesk) -> list[tuple[Query, float]]:
    """A list that gains each later search, with its milliseconds."""
    recall, searches = chat.assistant.services.recall, []
    search = recall.search

    async def timed(query: Query) -> list[Passage]:
        start = process_time()
        found = await search(query)
        searches.append((query, (process_time() - start) * 1000))
        return found

    recall.search = timed
    return searches

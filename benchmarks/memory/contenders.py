"""The real assistant and its baselines, each behind a stand-in model that keeps its prompt."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Protocol

from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage
from langgraph.graph import add_messages
from langgraph.runtime import Runtime

from benchmarks.memory.conversations import ACKNOWLEDGEMENT, START, Round
from staffdesk.assistant import Assistant
from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.memory.recall import Passage, Query
from staffdesk.memory.recall.passages import DATE_TOKENS, line_tokens
from staffdesk.persistence.archive import Archived, messages_after
from staffdesk.persistence.database import Database
from staffdesk.search import Index, terms
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel

BUDGET = 4500
EMPLOYEE = "E001"
STAFFDESK, BM25, WINDOW, STOCK = "staffdesk", "plain BM25", "window only", "SummarizationMiddleware"
# As long as a summary may be, which leaves recall the least room, and with no evidence in it.
_PADDING = "and-so-on-" * 500  # no spaces, at which the scripted model would split it into chunks
_SUMMARIES = {"compact_summary": 1000, "summary": 500, "session_memory": 100}


class Chat(Protocol):
    async def turn(self, said: str, answer: str = ACKNOWLEDGEMENT) -> list[str]:
        """The messages of the prompt that the model was sent."""


class StandIn:
    def __init__(self) -> None:
        self.answer, self.memory_calls, self.prompt = "", 0, list[str]()
        self.chat = ScriptedModel(default=self._chat)
        self.memory = ScriptedModel(default=self._summarise)
        self._summary = json.dumps({key: clip(_PADDING, n) for key, n in _SUMMARIES.items()})

    def _chat(self, prompt: list[BaseMessage]) -> str:
        self.chat.prompts.clear()
        self.prompt = [str(message.content) for message in prompt]
        return self.answer

    def _summarise(self, _prompt: list[BaseMessage]) -> str:
        self.memory.prompts.clear()
        self.memory_calls += 1
        return self._summary


@dataclass
class Staffdesk:
    assistant: Assistant = field(init=False)
    conversation_id: str | None = None
    now: datetime = START
    model: StandIn = field(default_factory=StandIn)

    async def turn(self, said: str, answer: str = ACKNOWLEDGEMENT) -> list[str]:
        self.model.answer = answer
        reply = await self.assistant.ask(EMPLOYEE, said, self.conversation_id)
        if reply.failure:
            raise RuntimeError(reply.failure.message)
        self.conversation_id = reply.conversation_id
        await self.assistant.memory_settled()
        return self.model.prompt

    async def play(self, rounds: Iterable[Round]) -> None:
        for each in rounds:
            self.now = each.at
            await self.turn(each.said, each.answer)


@asynccontextmanager
async def staffdesk(
    home: Path,
    after: Staffdesk | None = None,
    recall: str = STAFFDESK,
    embeddings: Embeddings | None = None,
    schedule: str = "batched",
) -> AsyncIterator[Staffdesk]:
    """The assistant on that folder, going on from `after`, with its recall or a baseline's."""
    unlimited = {"rate_limit": 0, "daily_tokens": 0}
    settings = Settings(
        _env_file=None, home=home, database_url=None, memory_schedule=schedule, **unlimited
    )
    chat = Staffdesk(after.conversation_id, after.now) if after else Staffdesk()
    if after is None:
        with closing(Database.open(settings)) as database:
            demo.fill(database, Company.load(settings), START.date())
    models = {"model": chat.model.chat, "memory_model": chat.model.memory, "embeddings": embeddings}
    async with Assistant(settings, clock=lambda: chat.now, **models) as chat.assistant:
        if recall != STAFFDESK:
            chat.assistant.services.recall.search = _baseline(chat.assistant.database, recall)
        yield chat


def _baseline(database: Database, name: str) -> Callable[[Query], Awaitable[list[Passage]]]:
    """Fills recall's room with the best BM25 matches, or with the most recent messages."""
    index, rows, costs = Index(), list[Archived](), list[int]()

    async def search(query: Query) -> list[Passage]:
        for row in await database.read(messages_after, EMPLOYEE, rows[-1].id if rows else 0):
            rows.append(row)
            costs.append(line_tokens(row.role, row.content))
            index.add(terms(row.content))
        scores = index.scores(terms(query.text))
        matching = (-scores).argsort(kind="stable")[: (scores > 0).sum()]
        passages, left, days = [], query.budget, set()
        for number in matching if name == BM25 else reversed(range(len(rows))):
            row = rows[number]
            if row.round <= query.kept_round:
                cost = costs[number] + (row.created_at.date() not in days) * DATE_TOKENS
                if (left := left - cost) < 0:
                    break
                days.add(row.created_at.date())
                passages.append(Passage(*row[:5], row.created_at, cost))
        return passages

    return search


class Stock:
    """LangChain's middleware, summarising at the same budget, run as an agent runs it."""

    def __init__(self) -> None:
        self._messages, size = list[AnyMessage](), cache(count_tokens)
        self._middleware = SummarizationMiddleware(
            ScriptedModel(default=clip(_PADDING, _SUMMARIES["compact_summary"])),
            trigger=("tokens", BUDGET),
            token_counter=lambda messages: sum(size(message.content) for message in messages),
        )

    async def turn(self, said: str, answer: str = ACKNOWLEDGEMENT) -> list[str]:
        prompt = [*self._messages, HumanMessage(said)]
        if update := await self._middleware.abefore_model({"messages": prompt}, Runtime()):
            prompt = add_messages(prompt, update["messages"])
        self._messages = [*prompt, AIMessage(answer)]
        return [str(message.content) for message in prompt]

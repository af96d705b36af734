"""The one place that wires settings, database, model, tools and graph together."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Self

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from staffdesk.clock import Clock, system_clock
from staffdesk.errors import Unavailable
from staffdesk.graph import Services, build_compaction_graph, prompts
from staffdesk.graph.admission import allowance
from staffdesk.graph.events import Answer, Event
from staffdesk.hr import staff
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.hr.records import Person
from staffdesk.hr.source import HRSource
from staffdesk.llm.calls import Request
from staffdesk.llm.failures import ModelFailure
from staffdesk.llm.models import Models
from staffdesk.llm.providers import with_a_model
from staffdesk.memory.recall import Recall
from staffdesk.memory.rules import Rules
from staffdesk.memory.worker import MemoryWorker
from staffdesk.operations.metrics import Metrics
from staffdesk.persistence import conversations, owners
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.signin.gate import Gate
from staffdesk.signin.passwords import Passwords
from staffdesk.signin.sso import SingleSignOn
from staffdesk.texts import Language
from staffdesk.tools import hr_tools
from staffdesk.tools.toolbox import Toolbox
from staffdesk.turns import Turns


class Assistant:
    """Use it as `async with Assistant() as assistant`.

    Building it blocks: it migrates the database, and may start the embedded model.
    `tools` takes the place of the eight HR tools; `extra_tools` adds to them, or replaces by name.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        model: BaseChatModel | None = None,
        memory_model: BaseChatModel | None = None,
        embeddings: Embeddings | None = None,
        tools: Sequence[BaseTool] | None = None,
        extra_tools: Sequence[BaseTool] = (),
        source: HRSource | None = None,
        clock: Clock = system_clock,
    ) -> None:
        settings = settings or Settings.load()
        company = Company.load(settings)
        with ExitStack() as resources:
            self.database = database = Database.open(settings)
            resources.callback(database.close)
            if model is None:
                note: Callable[[str], None] = partial(print, file=sys.stderr)
                settings = resources.enter_context(with_a_model(settings, note))
                self.models = Models.connect(settings).remembering_with(memory_model)
            else:
                self.models = Models.of(settings, model).remembering_with(memory_model)
            self._resources = resources.pop_all()

        self.settings = settings
        self.desk = Desk(database, company, source, clock)
        self.gate = Gate(settings, database, self.desk.source, clock)
        self.passwords, self.sso = Passwords(self.gate), SingleSignOn(self.gate)
        offered = [*(hr_tools(self.desk) if tools is None else tools), *extra_tools]
        self.metrics = Metrics([tool.name for tool in offered])
        self.models = self.models.reporting_to(self.metrics.count)
        rules = Rules.of(settings, self.models.profile.memory_budget)
        self.compaction = build_compaction_graph(database, self.models.memory, rules, clock)
        self.services = Services(
            settings=settings,
            database=database,
            model=self.models.chat,
            toolbox=Toolbox(list({t.name: t for t in offered}.values()), settings.tool_timeout),
            rules=rules,
            recall=Recall(database, embeddings or self.models.embeddings),
            worker=MemoryWorker(database, self._compact, clock),
            employee=partial(staff.employee, self.desk.source),
            company_name=company.name,
            zone=company.zone,
            clock=clock,
            coached=self.models.profile.coached,
        )
        self.turns = Turns(self.services, self.metrics)

    async def __aenter__(self) -> Self:
        self.services.worker.start()
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.turns.close()
        await self.services.worker.close()
        await self.services.recall.close()
        await self.models.aclose()
        await asyncio.to_thread(self._resources.close)

    async def chat(
        self, employee_id: str, message: str, conversation_id: str | None = None
    ) -> AsyncIterator[Event]:
        """The events of one turn. The caller vouches for `employee_id`.

        A message that is refused raises `StaffdeskError`, and is not stored. Once it is stored,
        a fault arrives as a `Failure` event.
        """
        person = await asyncio.to_thread(self.services.employee, employee_id)
        async for event in await self.turns.start(person, message, conversation_id):
            yield event

    async def ask(
        self, employee_id: str, message: str, conversation_id: str | None = None
    ) -> Answer:
        """The same turn, gathered."""
        return Answer.of(
            [event async for event in self.chat(employee_id, message, conversation_id)]
        )

    async def authenticate(self, token: str) -> Person:
        """The present employee whose token, or JWT, this is. Raises `Unauthenticated`."""
        return await asyncio.to_thread(self.gate.holder, token)

    async def count_request(self, employee_id: str) -> None:
        """Hold work that is not a turn to the same limits. Raises `RateLimited`."""
        allowed, now = allowance(self.settings), self.services.now()
        await self.database.write(
            lambda c: owners.count_message(c, owners.lock(c, employee_id, now), allowed, now)
        )

    async def delete_conversation(self, employee_id: str, conversation_id: str) -> None:
        await self.database.write(conversations.delete, employee_id, conversation_id)
        self.turns.stop_here(employee_id, conversation_id)

    async def memory_settled(self) -> None:
        """Wait for the memory work that this process has begun."""
        await self.services.worker.idle()

    async def warm(self, languages: Sequence[Language] = ("zh", "en")) -> None:
        """Ahead of the first question: index recent histories, and have the embedded model read
        the instructions and tools."""
        with suppress(Unavailable):
            await self.services.recall.warm()
        for language in languages if self.models.profile.one_call_at_a_time else ():
            coaching = prompts.coaching(language, self.services.now())
            system = prompts.system_message(language, self.services.company_name, "", "", coaching)
            opening = [system, {"role": "user", "content": "."}]
            request = Request("memory", opening, self.services.toolbox.schemas, max_tokens=1)
            with suppress(ModelFailure):
                await self.models.chat.call(request, [])

    async def _compact(self, conversation_id: str) -> None:
        await self.compaction.ainvoke({"conversation_id": conversation_id})

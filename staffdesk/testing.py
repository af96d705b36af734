"""Test the graph with no network: a scripted model, mocked tools and a throwaway assistant."""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field

from staffdesk.assistant import Assistant
from staffdesk.clock import Clock, system_clock
from staffdesk.hr import demo
from staffdesk.hr.company import Company
from staffdesk.hr.desk import Desk
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.tools import hr_tools
from staffdesk.tools.caller import Caller, SignedIn

__all__ = ["MockTool", "ScriptedModel", "call", "scripted_assistant"]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


Prompt = list[BaseMessage]
Reply = str | Call | Sequence[str | Call] | Exception
Step = Reply | Callable[[Prompt], Reply]
"""Text, a tool call, several of those at once, an exception, or a function that gives one."""


def call(name: str, /, **arguments: Any) -> Call:
    """The step in which the model calls a tool."""
    return Call(name, arguments)


def _plain_summary(prompt: Prompt) -> str:
    gist = str(prompt[-1].content)[-80:]
    return json.dumps(dict.fromkeys(("session_memory", "compact_summary", "summary"), gist))


class ScriptedModel(BaseChatModel):
    """Gives its steps in order, a word at a time, and keeps the prompts that it was sent."""

    steps: list[Any]
    default: Any = None
    """The step for every call after the last; with none, such a call fails."""
    prompts: list[Prompt] = Field(default_factory=list)
    overrun: bool = False

    def __init__(self, *steps: Step, default: Step | None = None) -> None:
        super().__init__(steps=list(steps), default=default)

    def assert_finished(self) -> None:
        assert not self.overrun, "The model was called more often than its script allows."
        assert not self.steps, f"The script has unused steps: {self.steps}"

    def bind_tools(self, tools: Sequence[Any], **_options: Any) -> Self:
        return self

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(self, messages: Prompt, *_args: Any, **_options: Any) -> ChatResult:
        return generate_from_stream(self._stream(messages))

    async def _astream(
        self, messages: Prompt, *_args: Any, **_options: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        for chunk in self._stream(messages):
            yield chunk

    def _stream(
        self, messages: Prompt, *_args: Any, **_options: Any
    ) -> Iterator[ChatGenerationChunk]:
        self.prompts.append(messages)
        if (step := self.steps.pop(0) if self.steps else self.default) is None:
            self.overrun = True
            raise AssertionError("The script has run out.")
        reply = step(messages) if callable(step) else step
        if isinstance(reply, Exception):
            raise reply
        for index, part in enumerate([reply] if isinstance(reply, str | Call) else reply):
            if isinstance(part, Call):
                call_id, arguments = f"call_{len(self.prompts)}_{index}", json.dumps(part.arguments)
                calling = tool_call_chunk(name=part.name, args=arguments, id=call_id, index=index)
                yield ChatGenerationChunk(
                    message=AIMessageChunk(content="", tool_call_chunks=[calling])
                )
            else:
                for word in re.split("(?<= )", part):
                    yield ChatGenerationChunk(message=AIMessageChunk(content=word))


@dataclass
class MockTool:
    """Stands in for the tool of that name, with its real schema, or adds one without arguments."""

    name: str
    result: Any
    """What it returns; an exception is raised instead."""
    calls: list[dict[str, Any]] = field(default_factory=list)
    callers: list[Caller] = field(default_factory=list)

    def in_place_of(self, real: BaseTool | None) -> BaseTool:
        async def run(caller: Caller, **arguments: Any) -> Any:
            self.calls.append({k: v for k, v in arguments.items() if v is not None})
            self.callers.append(caller)
            if isinstance(self.result, Exception):
                raise self.result
            return self.result

        schema = real.args_schema if real else _NoArguments
        about = real.description if real else self.name
        return StructuredTool(name=self.name, description=about, args_schema=schema, coroutine=run)


class _NoArguments(BaseModel):
    caller: SignedIn


class _TestSettings(Settings):
    """Only what the test gives: never the developer's environment, `.env` or database."""

    @classmethod
    def settings_customise_sources(cls, *_args: Any, **sources: Any) -> tuple[Any, ...]:
        return (sources["init_settings"],)


@asynccontextmanager
async def scripted_assistant(
    model: BaseChatModel,
    *tools: MockTool | BaseTool,
    memory_model: BaseChatModel | None = None,
    clock: Clock = system_clock,
    **settings: Any,
) -> AsyncIterator[Assistant]:
    """The real assistant, on the demo company in a temporary database.

    On leaving, it fails if a `ScriptedModel` has steps left or ran out of them. Memory calls go to
    `memory_model`, which by default repeats the end of what it is sent.
    """
    with TemporaryDirectory() as home:
        configured = _TestSettings(**{"home": Path(home), "rate_limit": 0, **settings})
        with closing(Database.open(configured)) as database:
            company = Company.load(configured)
            demo.fill(database, company, clock().astimezone(company.zone).date())
            real = {tool.name: tool for tool in hr_tools(Desk(database, company))}
        async with Assistant(
            configured,
            model=model,
            memory_model=memory_model or ScriptedModel(default=_plain_summary),
            extra_tools=[
                t.in_place_of(real.get(t.name)) if isinstance(t, MockTool) else t for t in tools
            ],
            clock=clock,
        ) as assistant:
            yield assistant
    if isinstance(model, ScriptedModel):
        model.assert_finished()

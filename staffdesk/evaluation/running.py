"""Puts the requests to the real assistant, on the demo company in a temporary database."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from langchain_core.language_models import BaseChatModel

from staffdesk.assistant import Assistant
from staffdesk.errors import Unavailable
from staffdesk.evaluation.cases import ASKED_AT, Case
from staffdesk.evaluation.marking import Marks, mark
from staffdesk.graph.events import Answer
from staffdesk.hr import demo
from staffdesk.settings import Settings
from staffdesk.texts import language_of
from staffdesk.tools.caller import Caller

_FAULTS_OF_THE_MODEL = ("model_no_answer", "model_empty")


@dataclass(frozen=True)
class Outcome:
    case: Case
    answer: Answer
    marks: Marks
    seconds: float


@asynccontextmanager
async def examinee(
    settings: Settings, model: BaseChatModel | None = None
) -> AsyncIterator[Assistant]:
    """The configured model, with no second one to answer for it, and no real record in reach."""
    with TemporaryDirectory() as home:
        unset = dict.fromkeys(("database_url", "fallback_base_url", "fallback_model"))
        apart = {"home": Path(home), "rate_limit": 0, "daily_tokens": 0, **unset}
        settings = settings.model_copy(update=apart)
        async with Assistant(settings, model=model, clock=lambda: ASKED_AT) as assistant:
            demo.fill(assistant.database, assistant.desk.company, ASKED_AT.date())
            yield assistant


async def examine(assistant: Assistant, case: Case) -> Outcome:
    """Raises `Unavailable` if the provider fails, which says nothing of the model."""
    conversation = None
    if case.before:
        conversation = (await _ask(assistant, case.by, case.before)).conversation_id
    started = perf_counter()
    answer = await _ask(assistant, case.by, case.say, conversation)
    seconds = perf_counter() - started
    # Otherwise recall would bring this request's answer into a later one's prompt.
    await assistant.delete_conversation(case.by, answer.conversation_id)
    marks = mark(case, answer.text, answer.tools, await labelled_result(assistant, case))
    return Outcome(case, answer, Marks(False, False, False) if answer.failure else marks, seconds)


async def labelled_result(assistant: Assistant, case: Case) -> Any:
    if case.tool is None:
        return None
    caller = Caller(case.by, assistant.services.now(), language_of(case.say))
    return json.loads((await assistant.services.toolbox.run(case.tool, case.args, caller)).json)


async def _ask(
    assistant: Assistant, employee_id: str, message: str, conversation_id: str | None = None
) -> Answer:
    answer = await assistant.ask(employee_id, message, conversation_id)
    if answer.failure and answer.failure.code not in _FAULTS_OF_THE_MODEL:
        raise Unavailable(answer.failure.code, answer.failure.message)
    return answer

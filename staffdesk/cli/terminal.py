"""A conversation in the terminal. The answer goes to standard output, and all else to stderr."""

import asyncio
import re
import signal
import sys
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread

from rich.console import Console

from staffdesk.assistant import Assistant
from staffdesk.errors import StaffdeskError, Unavailable
from staffdesk.graph.events import Answer, Event, Token, ToolUsed
from staffdesk.hr.records import Person
from staffdesk.persistence import conversations
from staffdesk.texts import language_of, say
from staffdesk.tools.toolbox import compact_json

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")  # the model's text must not drive the terminal
_RESULT_CHARS = 400


class Terminal:
    def __init__(self, assistant: Assistant, person: Person) -> None:
        self._assistant = assistant
        self._person = person
        self._conversation: str | None = None
        self._aside = Console(stderr=True, markup=False, highlight=False, emoji=False)

    async def open(self, conversation_id: str | None, *, latest: bool) -> None:
        read, who = self._assistant.database.read, self._person.id
        if conversation_id:
            self._conversation = (await read(conversations.get, who, conversation_id)).id
        elif latest and (found := await read(conversations.recent, who, 1)):
            self._conversation = found[0].id

    async def answer_once(self, message: str) -> None:
        answer = await self._turn(message)
        for draft in answer.actions:
            self._note(say(language_of(message), "terminal.draft_left", **draft))
        await self._assistant.memory_settled()
        if answer.failure:
            raise Unavailable(answer.failure.code, answer.failure.message)

    async def converse(self) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` line editing, also of Chinese)
        for language in ("en", "zh"):
            self._note(
                say(language, "terminal.welcome", name=self._person.label, id=self._person.id)
            )
        warming = asyncio.create_task(self._assistant.warm())
        while (line := await _read("\n> ")) not in (None, "/quit"):
            if line == "/new":
                self._conversation = None
            elif line:
                try:
                    await self._exchange(line)
                except StaffdeskError as error:
                    self._note(error.message(language_of(line)), "red")
        warming.cancel()

    async def _exchange(self, message: str) -> None:
        language, leave = language_of(message), self._assistant.desk.leave
        answer = await self._turn(message)
        if answer.failure:
            self._note(answer.failure.message, "red")
        for draft in answer.actions:
            self._note(draft["summary"], "bold")
            agreed = await _read(say(language, "terminal.confirm"))
            draft_of = (self._person.id, draft["id"], self._assistant.services.now())
            if (agreed or "").lower() in ("y", "yes", "是", "确认"):
                settled = await asyncio.to_thread(leave.confirm, *draft_of, language)
            else:
                settled = await asyncio.to_thread(leave.cancel, *draft_of)
            self._note(say(language, f"terminal.{settled['status']}"))

    async def _turn(self, message: str) -> Answer:
        turn = await self._assistant.turns.start(self._person, message, self._conversation)
        self._conversation = turn.conversation_id
        loop, events = asyncio.get_running_loop(), list[Event]()
        before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(turn.stop))
        try:
            with self._aside.status(say(language_of(message), "terminal.working")) as spinner:
                async for event in turn:
                    events.append(event)
                    if isinstance(event, Token):
                        spinner.stop()
                        sys.stdout.write(_printable(event.text))
                        sys.stdout.flush()
                    elif isinstance(event, ToolUsed):
                        result = compact_json(event.result)
                        shown = result[:_RESULT_CHARS] + "…" * (len(result) > _RESULT_CHARS)
                        self._note(f"{event.name}({compact_json(event.arguments)}) → {shown}")
        finally:
            signal.signal(signal.SIGINT, before)
        answer = Answer.of(events)
        sys.stdout.write("\n" * bool(answer.text))
        return answer

    def _note(self, text: str, style: str = "dim") -> None:
        self._aside.print(_printable(text), style=style, soft_wrap=True)


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text) if sys.stdout.isatty() or sys.stderr.isatty() else text


async def _read(prompt: str) -> str | None:
    """None at the end of input. A daemon thread, so that Ctrl-C need not wait for Enter."""
    line: Future[str | None] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(input(prompt).strip())
        except EOFError:
            line.set_result(None)

    Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)

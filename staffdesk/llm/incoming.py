"""Collects a streamed reply, passes its text on, and decides whether it arrived whole."""

import json
import math
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field

import orjson

from staffdesk.llm.calls import Reply, ToolCall
from staffdesk.llm.failures import ModelFailure
from staffdesk.texts.cleaning import clean

_THINK, _THOUGHT = "<think>", "</think>"
_LONGEST_REPLY = 400_000  # characters; a model that loops must not fill the server's memory
_DEEPEST_ARGUMENT = 20
_FILTERED = ("content_filter", "sensitive")
_BROKEN = (None, "error", "abort", "network_error", "insufficient_system_resource")
# Names and ids go back in later prompts, where providers refuse any others.
_PLAIN = re.compile(r"[\w-]{1,64}", re.ASCII)
_PLAIN_ID = re.compile(r"[!-~]{1,200}")


@dataclass
class _PartialCall:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Incoming:
    def __init__(
        self,
        on_text: Callable[[str], None],
        on_progress: Callable[[], None],
        on_finish: Callable[[], None],
    ) -> None:
        self.said: list[str] = []
        self.reasoning: list[str] = []
        self.finish_reason: str | None = None
        self.usage: tuple[int, int, int] | None = None
        """Prompt, cached and completion tokens, where the provider reports them."""
        self._on_text = on_text
        self._on_progress = on_progress
        self._on_finish = on_finish
        self._held = ""
        self._opening = True
        self._thought = False
        self._size = 0
        self._calls: list[_PartialCall] = []
        self._at: dict[int | None, _PartialCall] = {}

    def add_text(self, piece: str) -> None:
        self._grow(piece)
        text, self._held = self._held + piece, ""
        if self._opening:
            text = self._past_reasoning(text)
        elif "\udc00" <= piece[0] <= "\udfff":  # the second half of a character
            text = _rejoined(text)
        # What the next piece may complete waits for it: half a CRLF, or half a character.
        if text and (text[-1] == "\r" or "\ud800" <= text[-1] <= "\udbff"):
            text, self._held = text[:-1], text[-1]
        self._say(text)

    def add_reasoning(self, piece: str) -> None:
        self._grow(piece)
        self.reasoning.append(piece)

    def add_call(
        self, index: int | None, call_id: str | None, name: str | None, arguments: str | None
    ) -> None:
        self._grow(arguments or " ")
        call = self._at.get(index)
        # Some providers give every call the same index, or none.
        if call is None or (name and call.name and call_id and call_id != call.id):
            call = self._at[index] = _PartialCall(call_id or "")
            self._calls.append(call)
        call.name = call.name or name or ""
        call.arguments.append(arguments or "")

    def finish(self, reason: str) -> None:
        if reason != "null":  # some gateways write that into every chunk
            self.finish_reason = reason
            self._on_finish()

    def written(self) -> str:
        """Everything that the model produced, for an estimate of its tokens."""
        calls = (call.name + "".join(call.arguments) for call in self._calls)
        return "".join([*self.reasoning, *self.said, *calls])

    def reply(self) -> Reply:
        if self.finish_reason in _FILTERED:
            raise ModelFailure("model_moderation")
        if self.finish_reason in _BROKEN:
            raise ModelFailure("model_cut_off")
        if not (self._opening and self._held.lstrip().startswith(_THINK)):
            self._say(self._held)
        text = "".join(self.said)
        if not (text.strip() or self._calls):
            raise ModelFailure("model_empty")
        cut_off = self.finish_reason in ("length", "max_tokens")
        calls: dict[str, ToolCall] = {}
        for call in self._calls:
            if not _PLAIN_ID.fullmatch(call_id := call.id) or call_id in calls:
                call_id = f"call_{secrets.token_hex(6)}"
            calls[call_id] = _parse(call_id, call, cut_off)
        return Reply(text, tuple(calls.values()), cut_off, clean("".join(self.reasoning)))

    def _past_reasoning(self, text: str) -> str:
        """Servers with no parser for it leave a thinking model's reasoning ahead of the answer."""
        start = text.lstrip()
        if start.startswith(_THINK):
            if _THOUGHT not in start:
                self._held = _THINK + start[len(_THINK) :][-len(_THOUGHT) :]
                return ""
            self._thought = True
            return self._past_reasoning(start.partition(_THOUGHT)[2])
        if _THINK.startswith(start):
            self._held = text
            return ""
        self._opening = False
        return start if self._thought else text

    def _say(self, text: str) -> None:
        if text:
            self.said.append(text := clean(text))
            self._on_text(text)

    def _grow(self, piece: str) -> None:
        self._size += len(piece)
        if self._size > _LONGEST_REPLY:
            raise ModelFailure("model_cut_off")
        self._on_progress()


def _parse(call_id: str, call: _PartialCall, cut_off: bool) -> ToolCall:
    name = call.name if _PLAIN.fullmatch(call.name) else "unknown"
    if cut_off:  # `"days":1` may be the start of 15, so nothing is repaired
        return ToolCall(call_id, name, {}, "arguments_cut_off")
    try:
        arguments = _cleaned(json.loads(_rejoined("".join(call.arguments)).strip() or "{}"))
        orjson.dumps(arguments)  # a number too large to be stored fails here
    except ValueError, TypeError, RecursionError:
        arguments = None
    if not isinstance(arguments, dict):
        return ToolCall(call_id, name, {}, "arguments_not_json")
    return ToolCall(call_id, name, arguments)


def _rejoined(text: str) -> str:
    """With the two halves of a character, sent in separate chunks, made one again."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _cleaned(value: object, depth: int = 0) -> object:
    if depth > _DEEPEST_ARGUMENT:
        raise ValueError
    if isinstance(value, dict):
        return {clean(key): _cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    return clean(value) if isinstance(value, str) else value

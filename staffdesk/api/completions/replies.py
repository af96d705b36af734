"""A turn's events as an OpenAI completion, whole or in chunks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from fastapi.responses import JSONResponse
from fastapi.sse import format_sse_event

from staffdesk.api.links import markdown_link
from staffdesk.graph.events import Action, Event, Failure, Meta, Token
from staffdesk.texts import Language
from staffdesk.tools.toolbox import compact_json

_STATUSES = {"model_moderation": 400, "model_too_long": 400, "turn_lost": 409, "model_busy": 429}
_DONE = format_sse_event(data_str="[DONE]")


@dataclass
class Completion:
    model: str
    created: int
    address: str
    """The page's, for the links that confirm drafts."""
    language: Language
    with_usage: bool
    id: str = field(default_factory=lambda: f"chatcmpl-{uuid4().hex}")
    _links: str = ""
    _failed: bool = False

    def whole(self, events: Sequence[Event], headers: dict[str, str]) -> JSONResponse:
        if failure := next((event for event in events if isinstance(event, Failure)), None):
            # The model call was retried here already, and the question is stored.
            headers = {**headers, "X-Should-Retry": "false"}
            return JSONResponse(_error(failure), _STATUSES.get(failure.code, 502), headers)
        meta = next(event for event in events if isinstance(event, Meta))
        message = {"role": "assistant", "content": "".join(map(self._text, events))}
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(meta)}
        body = self._body("chat.completion", choices=[choice], usage=_usage(meta))
        return JSONResponse(body, headers=headers)

    def opening(self) -> bytes:
        return self._delta({"role": "assistant", "content": ""})

    def chunks(self, event: Event) -> bytes:
        if self._failed:
            return b""
        if isinstance(event, Failure):
            self._failed = True
            return format_sse_event(data_str=compact_json(_error(event))) + _DONE
        said = self._delta({"content": text}) if (text := self._text(event)) else b""
        if not isinstance(event, Meta):
            return said
        usage = self._chunk(choices=[], usage=_usage(event)) if self.with_usage else b""
        return said + self._delta({}, _finish_reason(event)) + usage + _DONE

    def _text(self, event: Event) -> str:
        """Links come last, after the words that explain them."""
        match event:
            case Token(text):
                return text
            case Action(draft):
                self._links += "\n\n" + markdown_link(self.address, draft, self.language)
            case Meta():
                return self._links
        return ""

    def _delta(self, delta: dict[str, str], finish_reason: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    def _chunk(self, **parts: Any) -> bytes:
        return format_sse_event(data_str=compact_json(self._body("chat.completion.chunk", **parts)))

    def _body(self, kind: str, **parts: Any) -> dict[str, Any]:
        about = {"id": self.id, "object": kind, "created": self.created, "model": self.model}
        return {**about, **parts}


def _error(failure: Failure) -> dict[str, Any]:
    kind = "invalid_request_error" if _STATUSES.get(failure.code) == 400 else "api_error"
    return {"error": {**vars(failure), "type": kind}}


def _finish_reason(meta: Meta) -> str:
    return "length" if meta.status == "cut_off" else "stop"


def _usage(meta: Meta) -> dict[str, int]:
    return {
        "prompt_tokens": meta.prompt_tokens,
        "completion_tokens": meta.completion_tokens,
        "total_tokens": meta.prompt_tokens + meta.completion_tokens,
    }

"""What a listener hears during a turn. It always ends with one `Meta`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import orjson

from staffdesk.persistence.messages import Status


@dataclass(frozen=True, slots=True)
class Token:
    text: str


@dataclass(frozen=True)
class ToolUsed:
    name: str
    arguments: dict[str, Any]
    result: Any
    """The tool's own figures, to show beside the model's words."""


@dataclass(frozen=True)
class Action:
    """A draft. Nothing happens until its owner confirms it."""

    draft: dict[str, Any]


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


@dataclass(frozen=True)
class Meta:
    conversation_id: str
    user_message_id: int
    message_id: int | None = None
    status: Status | Literal["failed"] = "failed"
    prompt_tokens: int = 0
    completion_tokens: int = 0
    budget: dict[str, int] | None = None
    replayed: bool = False


Event = Token | ToolUsed | Action | Failure | Meta


@dataclass(frozen=True)
class Answer:
    """The events of a whole turn, gathered."""

    text: str
    tools: list[ToolUsed]
    actions: list[dict[str, Any]]
    failure: Failure | None
    meta: Meta

    @classmethod
    def of(cls, events: Sequence[Event]) -> Self:
        return cls(
            "".join(event.text for event in events if isinstance(event, Token)),
            [event for event in events if isinstance(event, ToolUsed)],
            [event.draft for event in events if isinstance(event, Action)],
            next((event for event in events if isinstance(event, Failure)), None),
            next(event for event in events if isinstance(event, Meta)),
        )

    @property
    def conversation_id(self) -> str:
        return self.meta.conversation_id


def tool_events(name: str, arguments: dict[str, Any], result_json: str) -> list[Event]:
    result = orjson.loads(result_json)
    used = ToolUsed(name, arguments, result)
    return [used, Action(draft)] if isinstance(draft := result.get("action"), dict) else [used]
